"""pmuinfo report --source."""

import json
import os
import re

import profiles
import support

TEXT = "".join(f"text {number};\n" for number in range(1, 101))


class Source(support.TestCase):
    def setUp(self):
        support.need_analyze()
        self.write("a.c", TEXT)
        self.save_lines("a.c")

    def frame(self, name, line, file="a.c"):
        return name, str(self.dir / "app"), str(file), line

    def save(self, stacks, **members):
        profile = profiles.make(stacks, [("cycles", "count"), ("misses", "count")],
                                defaultSampleType="cycles")
        self.write("p", json.dumps(profile | members))
        return profile

    def save_lines(self, file, lines=(2,), **members):
        self.save([([self.frame("f", line, file)], [10, 1]) for line in lines], **members)

    def report(self, *args, **options):
        text = self.pmuinfo("report", "--source", *args, "p", **options).stdout
        return " ".join(text.split())

    def rows(self, *args):
        rows = self.pmuinfo("report", "p", "--format=csv", "-e", "cycles", "--source", *args).csv()
        return [" ".join(row[name] for name in ("function", "line", "kind", "callee", "value") if row[name])
                for row in rows]

    def test_hot_lines_have_their_events_and_a_little_context(self):
        self.save([([self.frame("ns::f", line)], values)
                   for line, values in ((10, [7000, 30]), (30, [2999, 970]), (50, [1, 0]))])
        text = self.report()
        self.assertIn("9 text 9; 70.0% 7,000 30 10 text 10; 11 text 11; 12 text 12; ... 28 text 28;", text)
        self.assertNotIn("text 50", text)
        self.assertIn("Small values are left out", text)
        self.assertEqual(re.findall(r"text (\d+)", self.report("f")), list(map(str, range(8, 53))))
        self.assertIn("did you mean 'ns::f'", self.error("report", "--source", "ns::g", "p"))

    def test_a_name_is_spelled_as_for_function_or_as_a_table_shows_it(self):
        spellings = {"ns::Box<std::string>::get": ["get", "Box::get", "ns::Box<...>::get"],
                     "<shop::Cart as core::fmt::Debug>::fmt": ["fmt", "Cart::fmt"],
                     "(anonymous namespace)::title[abi:cxx11]": ["title", "::title"],
                     "void ns::put<int>(int)": ["put", "ns::put"], "add(long)": ["add", "::add"],
                     "main.(*Tree).find": ["find", "(*Tree).find"], "ns::add": [], "get::inner": []}
        self.save([([self.frame(name, 5)], [1, 0]) for name in spellings])
        for full, names in spellings.items():
            for name in names:
                self.assertEqual(self.rows(name), [f"{full} 5 self 1"], name)
        for name in "::get", "ox::get", "Debug":
            self.assertIn("has no function", self.error("report", "--source", name, "p"))

    def test_a_javascript_function_is_found_by_its_name_in_each_tier(self):
        self.save([([self.frame(name, line)], [line, 0]) for name, line in (
            ("JS:*spin a.js:9:1", 10), ("JS:^spin a.js:9:1", 11), ("JS:*spinner a.js:29:1", 30))])
        text = self.report("spin")
        self.assertIn("JS:*spin a.js", text)
        self.assertIn("JS:^spin a.js", text)
        self.assertNotIn("spinner", text)

    def test_calls_and_inlined_code_are_apart_from_a_lines_own(self):
        main, walk, step = self.frame("main", 5), self.frame("walk", 20), self.frame("step", 40)
        profile = self.save([([main, walk, walk, walk], [60, 0]), ([main, step], [30, 0]), ([main], [10, 0])])
        outer, _, inlined = profile["location"]
        inlined["line"] += outer["line"]
        profile["sample"][1]["locationId"] = [inlined["id"]]
        self.write("p", json.dumps(profile))
        self.assertEqual(self.rows(), ["walk 20 self 60", "walk 20 call walk 60", "step 40 self 30",
                                       "main 5 self 10", "main 5 call walk 60", "main 5 inlined step 30"])
        self.assertEqual(self.rows("main", "--no-inline"), ["main 5 self 40", "main 5 call walk 60"])
        self.assertEqual(self.rows("--order=total", "--limit=1")[0], "main 5 self 10")
        self.assertIn("10.0% 10 5 text 5; (60) -> calls walk (30) -> inlined step", self.report("main"))

    def test_the_events_are_those_that_cost_the_first_function_most(self):
        self.write("p", json.dumps(profiles.make(
            [([self.frame("f", 5)], [900, 1, 50]), ([self.frame("g", 9)], [100, 1000, 0])],
            [(name, "count") for name in ("estimated-cycles", "cache-misses", "L1-dcache-load-misses")],
            defaultSampleType="estimated-cycles")))
        self.assertIn("-e shows other events: cache-misses", self.report())
        self.assertIn("-e shows other events: L1-dcache-load-misses", self.report("g"))

    def test_a_file_that_may_differ_from_what_ran_is_flagged(self):
        binary = self.write("app", "")
        self.assertNotIn("warning", self.report())
        os.utime(binary, (1, 1))
        self.assertIn("a.c is newer than the binary app", self.report())
        binary.unlink()
        self.save_lines("a.c", timeNanos=10**9)
        self.assertIn("a.c is newer than the profile", self.report())
        self.save_lines("a.c", [2, 2**31 - 1, 2**62, -1])
        self.assertIn("a.c ends at line 100, but the profile has line 2147483647", self.report())

    def test_moved_sources_are_found_by_the_longest_end_of_their_path(self):
        self.save_lines("/nonexistent/lib/a.c")
        self.assertRegex(self.report(), "^warning: /nonexistent/lib/a.c was not found.* 10 1 2$")
        self.write("moved/a.c", "\nwrong\n")
        self.write("moved/lib/a.c", "\nright\n")
        self.assertIn("2 right", self.report("--source-dir", "moved"))
        self.assertIn("not a folder", self.error("report", "p", "--source", "--source-dir", "a.c"))

    def test_files_as_people_save_them(self):
        (self.dir / "a.c").write_bytes(b"\xef\xbb\xbfa\tb\r\n\x1b[2J<b>\xff\r\n" + "é".encode() * 10**6 + b"\nend")
        self.save_lines("a.c", [1, 2, 3, 4])
        rows = self.pmuinfo("report", "--source", "p", "-e", "cycles", "--format=json").json()["rows"]
        self.assertEqual([row["text"] for row in rows],
                         ["a   b", "\\x1b[2J<b>\\xff", "é" * 200 + "...", "end"])
        self.assertNotIn("<b>", self.report("--format=markdown"))
        shown = support.on_terminal(self, support.PMUINFO, "report", "--source", "p", width=80)
        self.assertLessEqual(max(map(len, shown.splitlines())), 80)

    def test_only_source_files_are_read(self):
        (self.dir / "link.c").symlink_to(self.write("key", "secret\n" * 3))
        os.mkfifo(self.dir / "pipe.c")
        self.write("binary.c", "secret\n\0\n")
        os.truncate(self.write("huge.c", "secret\n"), 65 << 20)
        for name, why in {"key": "not named as a source", "link.c": "not named as a source",
                          "pipe.c": "not a regular file", "binary.c": "not text", "huge.c": "64 MiB"}.items():
            self.save_lines(name)
            self.assertIn(why, self.report())
            self.assertNotIn("secret", self.report())

    def test_what_is_shared_has_only_the_source_that_was_asked_for(self):
        def lines(*args):
            page = self.command("sh", "-c", 'cd project && exec "$@"', "sh", support.PMUINFO, "report",
                                "../p", "--format=html", *args).stdout
            return [int(number) for number in re.findall(r"text (\d+);", page)]

        self.write("project/b.c", TEXT)
        self.write("project/.private/c.c", TEXT)
        self.write("project2/d.c", TEXT)
        (self.dir / "project/link.c").symlink_to("../a.c")
        self.save([([self.frame("f", 10, "b.c")], [9, 0]), ([self.frame("g", 50, "b.c")], [1, 0])])
        self.assertEqual(lines(), [])
        self.assertEqual(lines("--source", "g"), [48, 49, 50, 51, 52])
        for name in ".private/c.c", "link.c", "../project2/d.c", self.dir / "a.c":
            self.save_lines(name)
            self.assertEqual(lines("--source"), [], name)
        self.assertEqual(lines("--source", "--source-dir", ".."), [1, 2, 3, 4])

    def test_options_that_do_not_go_with_it_and_profiles_without_lines(self):
        for args in ["--tree"], ["--base", "p"], ["--by", "module"]:
            self.assertIn("--source", self.error("report", "p", "--source", *args))
        self.write("p", "main;f 3\n")
        self.assertIn("has no source lines", self.report())

    def test_the_recipe_finds_the_unpredictable_branch(self):
        support.need_simulator()
        self.command(support.need_program("g++"), "-O2", "-g", "-pthread", "-o", "shop",
                     support.SOURCE / "examples/shop.cpp")
        self.pmuinfo("record", "--simulate", "--format=pprof", "-o", "p", "--", "./shop", "branch")
        # A coin's toss for each of 20 * 2^20 scores is mispredicted half of the time.
        self.assertRegex(self.report(), r"estimated- branch- .* 10\.[45]M \d+ if \(s < 128\)")
