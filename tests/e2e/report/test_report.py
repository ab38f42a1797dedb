"""pmuinfo report, on profiles."""

import json
import os

import profiles
import support

MAIN = "main", "/bin/app", "src/main.c", 10
SORT = "sort", "/lib/libc.so.6", "sort.c", 20
COMPARE = "compare", "/bin/app", "src/main.c", 30
COMPARE_TAIL = "compare", "/bin/app", "src/main.c", 31
ONE = {"pid": 7, "tid": 7, "process": "app", "thread": "app", "phase": "warm"}
TWO = {"pid": 7, "tid": 8, "process": "app", "thread": "worker"}
TYPES = [("samples", "count"), ("cycles", "count")]
STACKS = [
    ([MAIN, SORT, SORT, COMPARE], [5, 500], ONE),
    ([MAIN, SORT, COMPARE_TAIL], [2, 200], TWO),
    ([MAIN, SORT], [2, 200], TWO),
    ([MAIN], [1, 100], ONE),
]


class Report(support.TestCase):
    def setUp(self):
        support.need_analyze()
        self.save("new", STACKS)

    def save(self, name, stacks, types=TYPES, **texts):
        self.write(name, json.dumps(profiles.make(stacks, types, **texts)))

    def report(self, *args, **options):
        return self.pmuinfo("report", "new", *args, **options)

    def rows(self, *args, columns="name self total"):
        return [" ".join(row[name] for name in columns.split())
                for row in self.report("--format", "csv", *args).csv()]

    def test_recursion_counts_once_in_a_total(self):
        self.assertEqual(self.rows(columns="name self total self_percent samples"),
                         ["compare 700 700 70 7", "sort 200 900 20 2", "main 100 1000 10 1"])

    def test_with_no_file_it_reads_what_record_wrote_last(self):
        self.assertIn("needs a file", self.error("report"))
        for name, function, modified_s, expected in [("simulated.pb.gz", "first", 200, "first"),
                                                     ("perf.data", "older", 100, "first"),
                                                     ("perf.data", "newer", 300, "newer")]:
            self.save(name, [([function], [1, 100])])
            os.utime(self.dir / name, (modified_s, modified_s))
            self.assertEqual({row["name"] for row in self.pmuinfo("report", "--format", "csv").csv()},
                             {expected})

    def test_each_grouping(self):
        for key, rows in {
            "file": ["src/main.c 800 1000", "sort.c 200 900"],
            "module": ["app 800 1000", "libc.so.6 200 900"],
            "thread": ["app (7) 600 600", "worker (8) 400 400"],
            "process": ["app (7) 1000 1000"],
            "phase": ["warm 600 600", "[no phase] 400 400"],
        }.items():
            self.assertEqual(self.rows("--by", key), rows)
        self.assertEqual(self.rows("--by", "line", columns="name line self"),
                         ["compare 30 500", "sort 20 200", "compare 31 200", "main 10 100"])
        self.assertIn("did you mean 'function'", self.report("--by", "funtcion", status=2).stderr)

    def test_a_terminal_gets_the_ends_of_long_names(self):
        arguments = "<std::basic_string<char, std::char_traits<char> >, int (*)(long), a->b>"
        names = {f"std::map{arguments}::find": "std::map<...>::find",
                 f"std::operator<< {arguments}": "std::operator<< <...>",
                 f"pair<T>::each{arguments}::operator->": "pair<T>::each<...>::operator->",
                 f"<Vec{arguments} as Drop>::drop": "<Vec<...> as Drop>::drop",
                 "list<unsigned long>::size": "list<unsigned long>::size"}
        self.save("new", [([(name, "/bin/app", "a.h", 7)], [1, 1]) for name in names])
        shown = support.on_terminal(self, support.PMUINFO, "report", "new")
        for name, brief in names.items():
            self.assertIn(f"  {brief}\r\n", shown)
            self.assertIn(f"  {name}\n", self.report().stdout)
        self.assertIn("  a.h:7 std::map<...>::find\r\n",
                      support.on_terminal(self, support.PMUINFO, "report", "new", "--by", "line"))

    def test_precision_does_not_make_another_event(self):
        def save(name, *events):
            self.save(name, [([MAIN], [1, 10] * len(events))],
                      [(event + end, "count") for event in events for end in ("_samples", "")])

        for new, old in ("cycles:P", "cycles"), ("cpu-clock", "cpu-clock:pppH"), ("a:up", "a:Pu"):
            save("new", new)
            save("old", old)
            self.assertEqual(self.rows("--base", "old", columns="self base_self"), ["10 10"])
            self.assertEqual(self.rows("old", columns="event self samples"), [f"{new} 20 2"])
        for new, old in ("cycles:P", "cycles:uP"), ("sched:wakeup", "sched:wakeu"), ("ap", "a"):
            save("new", new)
            save("old", old)
            self.assertIn("cannot be combined", self.report("--base", "old", status=2).stderr)
        save("new", "cycles")
        save("old", "cycles", "cycles:p")
        self.assertCountEqual(self.rows("old", columns="event self"), ["cycles 20", "cycles:p 10"])

    def test_samples_are_added_whatever_else_was_recorded(self):
        self.save("one", [([MAIN], [1, 10])], [("samples", "count"), ("cycles", "count")])
        self.save("two", [([MAIN], [4, 40, 2, 20])],
                  [(event + end, "count") for event in ("faults", "cycles") for end in ("_samples", "")])
        for names in ("one", "two"), ("two", "one"):
            rows = self.pmuinfo("report", "--format", "csv", *names).csv()
            self.assertCountEqual([(row["event"], row["self"], row["samples"]) for row in rows],
                                  [("cycles", "30", "3"), ("faults", "40", "4")])

    def test_order_and_limits(self):
        self.assertEqual(self.rows("--order", "total", "--limit", 2, columns="name"), ["main", "sort"])
        self.assertEqual(self.rows("--percent-limit", 15, columns="name"), ["compare", "sort"])
        self.assertIn("left out: 2", self.report("--limit", 1).stdout)

    def test_trees(self):
        columns = "depth name self total"
        self.assertEqual(self.rows("--tree", columns=columns),
                         ["1 main 100 1000", "2 sort 200 900", "3 sort 0 500", "4 compare 500 500",
                          "3 compare 200 200"])
        self.assertEqual(self.rows("--callers", "--percent-limit", 30, columns=columns),
                         ["1 compare 700 700", "2 sort 0 700", "3 sort 0 500", "4 main 0 500"])
        self.assertEqual(self.rows("--callers", "--limit", 5, columns="depth name"),
                         ["1 compare", "2 sort", "3 sort", "4 main", "3 main"])
        drawn = self.report("--tree", env={"LC_ALL": "C"}).stdout
        self.assertRegex(drawn, r"  main\n.*  `-sort\n.*    \|-sort\n.*    \| `-compare\n.*    `-compare\n")

    def test_filters(self):
        for args, rows in [
            (["--focus", "^comp"], ["compare 700", "main 0", "sort 0"]),
            (["--ignore", "^comp"], ["sort 200", "main 100"]),
            (["--ignore", "nothing", "--ignore", "libc"], ["main 100"]),
            (["--hide", "libc"], ["compare 700", "main 300"]),
            (["--tid", "8,9"], ["sort 200", "compare 200", "main 0"]),
            (["--pid", 7, "--comms", "app"], ["compare 500", "main 100", "sort 0"]),
            (["--label", "phase=warm"], ["compare 500", "main 100", "sort 0"]),
            (["--dsos", "libc.so.6"], ["sort 200", "main 0"]),
        ]:
            self.assertEqual(self.rows(*args, columns="name self"), rows, args)
        self.assertIn("filters keep 70.00% of cycles", self.report("--focus", "compare").stdout)
        self.assertIn("no sample passes", self.report("--pid", 1, status=1).stderr)
        self.assertIn("--focus: '('", self.report("--focus", "(", status=2).stderr)

    def test_frames_that_the_profile_asks_to_drop(self):
        self.save("new", STACKS, dropFrames="so.*")
        self.assertEqual(self.rows(), ["main 1000 1000"])
        self.save("new", STACKS, dropFrames="so.*|compare", keepFrames="sort")
        self.assertEqual(self.rows(), ["sort 900 900", "main 100 1000"])
        self.save("new", STACKS, dropFrames="((a{1,999}){1,999}){1,999}")
        self.assertIn("too complex", self.report().stdout)

    def test_a_difference_pairs_functions_of_renamed_binaries(self):
        old_main = "main", "/bin/old", "src/main.c", 9
        self.save("old", [([old_main], [1, 100]), ([old_main, SORT], [9, 900]),
                          ([old_main, "gone"], [1, 50])])
        self.assertEqual(self.rows("--base", "old", columns="name base_self self self_change"),
                         ["compare 0 700 700", "sort 900 200 -700", "gone 50 0 -50", "main 100 100 0"])
        text = self.report("--base", "old").stdout
        self.assertIn("against 1,050 in old (-4.8%)", text)
        self.assertRegex(text, r"900 +200 +-700 +-77.8% +libc.so.6 +sort")

    def test_an_event_that_the_base_lacks_is_named(self):
        self.save("new", [([MAIN], [1, 2])], [("faults", "count"), ("cycles", "count")])
        self.save("old", [([MAIN], [3])], [("cycles", "count")])
        self.assertIn("warning: old has no event 'faults'", self.report("--base", "old").stdout)
        self.assertNotIn("faults", self.report("--base", "old", "-e", "cycles").stdout)

    def test_a_base_of_another_event_is_refused(self):
        self.save("old", [([MAIN], [1, 100])], [("samples", "count"), ("faults", "count")])
        self.assertIn("old: it measures 'faults'", self.report("--base", "old", status=2).stderr)

    def test_choosing_events(self):
        self.save("new", [([MAIN], [3, 2048])], [("cycles:u", "count"), ("space", "bytes")])
        self.assertEqual(self.rows(columns="event self"), ["space 2048", "cycles:u 3"])
        self.assertEqual(self.rows("-e", "cycles", columns="event self"), ["cycles:u 3"])
        self.assertIn("space: 2.00 KiB", self.report("-e", "space").stdout)
        self.assertIn("it has: cycles:u, space", self.report("-e", "x", status=2).stderr)

    def test_events_are_listed_with_commas_which_a_name_may_hold_too(self):
        self.save("new", [([MAIN], [1, 2, 3])],
                  [("a", "count"), ("cpu/event=1,umask=2/", "count"), ("b", "count")])
        self.assertEqual(self.rows("-e", "b,cpu/event=1,umask=2/,a", columns="self"), ["3", "2", "1"])
        self.assertIn("no event 'x'", self.report("-e", "a,x,b", status=2).stderr)
        self.assertIn("only one event",
                      self.pmuinfo("convert", "new", "-e", "a,b", "-o", "a.folded", status=2).stderr)

    def test_an_empty_file_among_others_is_named_in_the_result(self):
        self.write("empty", "")
        result = self.report("empty", "--format", "json")
        self.assertEqual(json.loads(result.stdout)["notes"], ["'empty' is empty, and was left out"])

    def test_the_way_to_all_rows_names_each_limit(self):
        self.assertIn("--limit 0 --percent-limit 0 shows all", self.report("--tree", "--limit", 1).stdout)

    def test_a_comparison_converts_and_takes_no_options_for_profiles(self):
        saved = support.SOURCE / "tests/stored/comparison-1.csv"
        self.assertIn("work write 150", self.pmuinfo("convert", saved, "--format", "json").stdout)
        for option in "--tree", "--focus=x":
            self.assertIn("does not apply", self.pmuinfo("report", saved, option, status=2).stderr)

    def test_a_total_that_overflows_names_the_input(self):
        result = self.pmuinfo("report", "-", input=f"a {2**62}\nb {2**62}\n", status=2)
        self.assertIn("standard input: the total of 'samples'", result.stderr)

    def test_json_has_the_same_rows(self):
        document = self.report("--format", "json").json()
        self.assertEqual((document["format"], document["version"]), ("pmuinfo-report", 1))
        self.assertEqual([(row["name"], row["self"], row["base_self"]) for row in document["rows"]],
                         [("compare", 700, None), ("sort", 200, None), ("main", 100, None)])

    def test_hostile_text_stays_text(self):
        evil = "\x1b]0;x\x07<b>|"
        self.save("new", [([evil], [1])], [(evil, evil)], comment=[evil])
        self.assertNotIn("\x1b", self.report().stdout)
        self.assertNotIn("<b>", self.report("--format", "markdown").stdout)

    def test_rows_add_up_without_a_stack_or_any_sample(self):
        self.save("new", [([], [1, 5])])
        self.assertEqual(self.rows(), ["[no stack] 5 5"])
        self.save("new", [])
        self.assertIn("cycles: 0 in 0 samples", self.report().stdout)

    def test_the_real_pprof_agrees_on_real_profiles(self):
        for name, event in ("sample.cpu", "cpu"), ("go_allocs.pb.gz", "alloc_objects"):
            path = support.need_data("pprof") / name
            for ours, theirs in ([], []), (["--no-inline"], ["-noinlines"]):
                flat = self.pprof_top(path, event, *theirs)[1]
                rows = self.pmuinfo("report", path, "-e", event, "--format", "csv", *ours).csv()
                self.assertEqual({row["name"]: int(row["self"]) for row in rows},
                                 {name.split(" (")[0]: value for name, value in flat.items()})
