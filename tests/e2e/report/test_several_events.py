"""pmuinfo report, on profiles with several events."""

import json

import profiles
import support

NAMES = ["estimated-cycles", "branches", "L1-dcache-loads", "L1-dcache-stores", "cache-references",
         "L1-dcache-load-misses", "cache-misses", "branch-misses", "dtlb-misses"]
STACKS = [(["main", "check"], [209_018_952, 9, 9, 9, 9, 327_702, 0, 10_421_484, 0]),
          (["main", "clear"], [1, 0, 0, 0, 0, 0, 99_999, 0, 0]),
          *((["main", f"f{i}"], [1000 + i, 1, 1, 1, 1, 1, 1, 1, 0]) for i in range(100))]


class SeveralEvents(support.TestCase):
    def setUp(self):
        support.need_analyze()
        self.save(STACKS)

    def save(self, stacks, names=NAMES, unit="count", **texts):
        self.write("p", json.dumps(profiles.make(stacks, [(name, unit) for name in names],
                                                 defaultSampleType=names[0], **texts)))

    def report(self, *args):
        return self.pmuinfo("report", "p", *args).stdout

    def screen(self, *args):
        text = support.on_terminal(self, support.PMUINFO, "report", "p", *args, width=80,
                                   env={"NO_COLOR": "1"})
        lines = text.splitlines()
        self.assertLess(len(lines), 24, text)
        self.assertLessEqual(max(map(len, lines)), 80, text)
        return [" ".join(line.split()) for line in lines]

    def test_one_table_fits_the_screen_with_the_costliest_events(self):
        self.save(STACKS, comment=["warning: caches " + "l1d=48K:12:64," * 9])
        lines = self.screen()
        self.assertEqual(lines[:4], ["estimated- branch- cache- L1-dcache-",
                                     "self% cycles misses misses load-misses function",
                                     "209M 10.4M 100K 328K (all)", "99.9% 209M 10.4M 0 328K check"])
        self.assertIn("0.0% 1 0 99,999 0 clear", lines)
        self.assertIn("-e shows other events: branches, L1-dcache-loads, L1-dcache-stores and 2 more", lines)

    def test_misses_that_a_prefetcher_covered_make_way_for_those_that_cost(self):
        names = ["estimated-cycles", "cache-misses", "llc-stalling-misses", "L1-dcache-load-misses"]
        for stalling, second in (594, "L1-dcache-load-misses"), (380_000, "llc-stalling-misses"):
            self.save([(["find"], [93_700_000, 387_000, stalling, 4_240_000], {"data": "nodes"})], names)
            upper, lower = (line.split() for line in self.screen("--by", "data")[:2])
            self.assertEqual(upper[1] + lower[2], second)

    def test_an_event_is_found_by_its_other_names(self):
        self.save([(["f"], [1, 2, 3])], ["page-faults:u", "L1-dcache-stores", "branches"])
        self.assertRegex(self.report("-e", "faults"), "^page-faults:u: 1")
        self.assertRegex(self.report("-e", "branch-instructions"), "^branches: 3")
        for other in "stores", "faults:k":
            self.assertIn("has no event", self.pmuinfo("report", "p", "-e", other, status=2).stderr)
        self.save(STACKS, comment=["warning: the counts are simulated in user mode"])
        self.assertRegex(self.report("-e", "stores"), "^L1-dcache-stores: 109")
        self.assertRegex(self.report("-e", "llc-misses"), "^cache-misses: 100,099")

    def test_a_pipe_gets_the_warnings_first_and_little_about_the_simulation(self):
        self.save(STACKS, comment=["warning: the counts are simulated in user mode",
                                   "warning: simulated with caches llc=8M", "warning: 5 samples were lost"])
        for args in [], ["--tree"], ["--source"], ["--format", "markdown"]:
            text = self.report(*args)
            self.assertRegex(text, r"^\**warning: 5 samples were lost")
            self.assertEqual(text.count("were lost"), 1)
            self.assertIn("\nthe counts are simulated in user mode\n", text)
            self.assertEqual("llc=8M" in text, args == ["--tree"])

    def test_several_files_say_once_how_they_were_simulated(self):
        for name, llc in ("old", "8M"), ("same", "8M"), ("small", "1M"):
            self.save(STACKS, comment=[
                "warning: the counts are simulated in user mode", "warning: 5 samples were lost",
                f"warning: simulated with caches llc={llc}",
                "warning: estimated-cycles: from fixed weights, for comparing versions of a program"])
            (self.dir / "p").rename(self.dir / name)
        for flags in [], ["--base"]:
            text = self.pmuinfo("report", "--tree", "old", *flags, "same").stdout
            self.assertEqual([text.count(words) for words in ("in user mode", "llc=8M", "were lost")], [1, 1, 2])
            self.assertIn("\nestimated-cycles: from fixed weights", text)
            self.assertIn("\nsmall: simulated with caches llc=1M",
                          self.pmuinfo("report", "--tree", "old", *flags, "small").stdout)

    def test_source_takes_a_name_without_namespaces_unless_it_is_ambiguous(self):
        self.save([([(name, "/a", "a.rs", 1)], [1]) for name in ("rs::total", "a::add", "b::add")], ["x"])
        self.assertIn("rs::total", self.report("--source=total"))
        self.assertRegex(self.pmuinfo("report", "p", "--source=add", status=2).stderr,
                         "(?s)several functions are called 'add'.*'[ab]::add' or '[ab]::add'")

    def test_named_events_are_all_shown_and_scripts_get_every_event(self):
        self.assertRegex(self.report("-e", ",".join(NAMES)), r"209M( +9){4} +328K +0 +10.4M +0 +check")
        self.assertIn("209,018,952", self.report("-e", NAMES[0]))
        self.assertRegex(self.report("--order", "total"), r"100.0% +209M .* main\n")
        rows = self.pmuinfo("report", "p", "--format", "csv").csv()
        self.assertEqual({row["event"] for row in rows}, set(NAMES[:-1]))

    def test_a_tree_is_of_the_first_event(self):
        text = self.report("--tree")
        self.assertEqual(text.count("SELF%"), 1)
        self.assertIn("-e shows other events: branch-misses", text)

    def test_a_caveat_is_said_once_and_only_for_events_that_are_shown(self):
        self.save(STACKS, comment=["warning: branch-misses: modelled", "warning: branches: odd",
                                   "warning: cache-misses: modelled", "warning: a.csv: branches: odd",
                                   "warning: 5 samples were lost", "host: box"])
        self.assertEqual(self.screen()[-2:], ["warning: branch-misses, cache-misses: modelled",
                                              "warning: 5 samples were lost"])
        self.assertNotIn("odd", self.report())
        self.assertNotIn("modelled", self.report("-e", "branches"))
        self.assertIn("branches: odd", self.report("-e", "branches"))

    def test_the_parts_of_wall_time_are_ranked_by_their_sum(self):
        self.save([(["spin"], [0, 600_000_000, 600_000_000]), (["sleep"], [200_000_000, 200_000_000, 0])],
                  ["off-cpu", "wall", "on-cpu"], "nanoseconds")
        self.assertEqual(self.screen()[2:4], ["75.0% 0 600 ms 600 ms spin", "25.0% 200 ms 0 200 ms sleep"])
        self.assertIn("--tree shows the call that blocked", self.report())
        self.assertRegex(self.report("-e", "wall,off-cpu"), r"75.0% +600 ms +0 ")

    def test_a_wait_belongs_to_the_programs_function_and_running_to_the_leaf(self):
        frames = [("main", "/shop", "a.c", 1), ("flush", "/shop", "a.c", 2),
                  ("std::mutex::lock", "/shop", "mutex.h", 3), ("futex_wait", "/lib/libc.so.6", "f.c", 4)]
        self.save([(frames + [("schedule", "[kernel.kallsyms]", "core.c", 5)], [300_000_000, 0]),
                   (frames, [0, 100_000_000])], ["off-cpu", "on-cpu"], "nanoseconds")
        self.assertRegex(self.report(), r"75.0% +300 ms +0 .*flush\n *25.0% +0 +100 ms .*futex_wait\n")
        rows = support.parse_csv(self.report("-e", "off-cpu", "--format=csv"))
        self.assertEqual({row["name"] for row in rows if row["self"] == "300000000"}, {"flush"})

    def test_waits_and_shared_lines_look_past_the_same_library_code(self):
        library = [("lock", "/opt/lib/libc.so.6", "lock.c"), ("std::mutex::lock", "/shop", "mutex"),
                   ("__lll_lock_wait", "/shop", "lll.c"), ("read", "/shop", "/usr/include/bits/unistd.h"),
                   ("fetch_add", "/shop", "/opt/gcc/include/c++/13/atomic"), ("park", "/shop", "/rustc/1f/a.rs")]
        own = [("Pool::allocate", "/shop", "pool.h"), ("__solver_MOD_step", "/shop", "solver.f90"),
               ("serve", "/usr/lib/shop/shop", "/library/serve.c")]
        for leaf in library + own:
            frames = [("main", "/shop", "a.c", 1), (*leaf, 2)]
            self.save([(frames, [5, 5], {"sharing": "false", "cache_line": "0x40"})],
                      ["off-cpu", "shared-accesses"])
            waits = support.parse_csv(self.report("-e", "off-cpu", "--format=csv"))
            shared = support.parse_csv(self.report("--sharing", "--format=csv"))
            self.assertEqual([row["name"] for row in waits if row["self"] == "5"] +
                             [row["function"] for row in shared], [leaf[0] if leaf in own else "main"] * 2)

    def test_long_labels_stay_whole_and_events_without_the_label_make_way(self):
        name = "heap block from make_orders at orders.cpp:171, of 51 MB, field Order::price"
        self.save([(["main"], [0, 5 + i, 7], {"data": f"{name}{i}"}) for i in range(40)] +
                  [(["main"], [9, 0, 0])], ["instructions", "loads", "misses"])
        text = " ".join(self.screen("--by", "data"))
        self.assertIn(f"44 7 {name}39", text)
        self.assertIn("-e shows other events: instructions", text)

    def test_the_row_of_samples_without_a_label_can_be_filtered_by_its_name(self):
        self.save([(["reads"], [5], {"data": "table"}), (["adds"], [9])], ["instructions"])
        self.assertIn("[no address]", self.report("--by", "data"))
        rows = self.pmuinfo("report", "p", "--label", "data=[no address]", "--format", "csv").csv()
        self.assertEqual([(row["name"], row["self"]) for row in rows], [("adds", "9")])

    def test_namesakes_are_told_apart(self):
        self.save([([("init", module, "a.c", 1)], [value] * 9)
                   for module, value in (("/a.so", 2), ("/b.so", 1))])
        self.assertRegex(self.report(), r"init\n.*init \(b.so\)\n")
