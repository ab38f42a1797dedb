"""The flame graph, in Chromium."""

import json

import browser
import profiles
import support

ROW = 21
STACKS = [(["main", "sort", "compare"], [600, 1]), (["main", "sort", "sort"], [150, 0]),
          (["main", "parse", "compare"], [250, 9])]
TYPES = [("cycles", "count"), ("misses", "count")]


class FlameGraph(support.TestCase):
    def setUp(self):
        support.need_analyze()

    def open(self, stacks=STACKS, *args, types=TYPES, comment=(), **options):
        profile = profiles.make(stacks, types, defaultSampleType=types[0][0], comment=list(comment))
        self.pmuinfo("report", self.write("p", json.dumps(profile)).name, "-o", "p.html", *args)
        return browser.open_page(self, self.dir / "p.html", **options)

    def place(self, tab, share, depth):
        box = tab.box("#graph")
        return box["x"] + share * box["width"], box["y"] + (depth + 0.5) * ROW

    def tooltip(self, tab, share, depth):
        tab.hover_at(*self.place(tab, share, depth))
        return " ".join(tab.text("#tooltip:not([hidden])").split())

    def table(self, tab):
        return [" ".join(text.split()) for text in tab.texts("#top tbody tr")]

    def test_boxes_zoom_and_the_table_follows(self):
        tab = self.open()
        self.assertEqual(self.table(tab)[:2], ["850 85.00% 850 85.00% compare app",
                                               "150 15.00% 750 75.00% sort app"])
        self.assertRegex(self.tooltip(tab, 0.74, 2), "^sort .*Total 750 75.00% Self 0")
        self.assertRegex(self.tooltip(tab, 0.76, 2), "^parse .*Total 250 25.00%")

        tab.click_at(*self.place(tab, 0.9, 2))
        self.assertEqual(self.table(tab)[0], "250 25.00% 250 25.00% compare app")
        self.wait_until(lambda: self.tooltip(tab, 0.02, 2).startswith("parse"), "the zoom")
        tab.press("Escape")
        self.assertIn("850", self.table(tab)[0])

    def test_a_long_name_gives_up_its_template_arguments(self):
        name = f"std::map<{'std::string, ' * 30}int>::find"
        tab = self.open([(["main", name], [1, 1])])
        self.assertIn(" std::map<...>::find ", self.table(tab)[0])
        self.assertIn(name, self.tooltip(tab, 0.5, 2))

    def test_the_keyboard_moves_and_zooms(self):
        tab = self.open()
        tab.evaluate("document.querySelector('#graph').focus()")
        for key in "ArrowDown", "ArrowDown", "ArrowRight", "Enter":
            tab.press(key)
        self.assertEqual(tab.text("#status"), "parse: 250, 25.00% of all")

    def test_search_events_and_callers(self):
        tab = self.open()
        tab.type("#search", "^s.rt|[")
        self.assertEqual(self.table(tab), [])
        tab.type("#search", "^S.rt")
        self.assertIn("75.00%", tab.text("#status"))
        self.assertEqual(len(self.table(tab)), 1)
        tab.choose("#event", "misses")
        self.assertIn("10.00%", tab.text("#status"))

        tab.click("#reset")
        tab.click("#callers")
        self.assertRegex(self.tooltip(tab, 0.5, 1), "^compare .*Total 10 100.00%")
        self.assertRegex(self.tooltip(tab, 0.5, 2), "^parse .*Total 9 90.00%")
        self.assertEqual(tab.evaluate("location.hash"), "#event=misses&view=callers")

    def test_a_row_merges_all_its_calls(self):
        tab = self.open(fragment="view=callers")
        tab.click("#top tbody .name button")
        self.assertRegex(self.tooltip(tab, 0.5, 0), "^compare .*Total 850")
        self.assertRegex(self.tooltip(tab, 0.9, 1), "^parse .*Total 250")

    def test_a_difference_shows_what_has_gone(self):
        self.write("old", json.dumps(profiles.make([(["main", "bubble"], [3000])])))
        tab = self.open(STACKS, "--base", "old", dark=True)
        self.assertIn("-2,000 (-66.7%)", tab.text("#figures"))
        self.assertRegex(self.tooltip(tab, 0.5, 2), "^bubble .*Base 3,000 Change -3,000 gone")
        self.assertEqual(self.table(tab)[0], "-3,000 3,000 → 0 -3,000 3,000 → 0 bubble app")

    def test_hostile_names_stay_text(self):
        names = ["</script><script>window.owned=1</script>", "<img src=x onerror='window.owned=1'>",
                 "<!--<script>", "__proto__", "\"'&amp;\\`${x}`", "constructor"]
        tab = self.open([([(name, name.replace("/", ""), name, 1)], [10 - i])
                         for i, name in enumerate(names)],
                        types=[(names[0], "constructor")], comment=["warning: " + names[1], names[0]])
        self.assertEqual(tab.texts("#top tbody .name"), names)
        self.assertIn(names[0], self.tooltip(tab, 0.1, 1))
        self.assertEqual(tab.text(".notice"), names[1])
        self.assertEqual(tab.evaluate("[window.owned, document.images.length]"), [None, 0])

    def test_a_hundred_thousand_nodes_and_a_deep_stack(self):
        lines = [";".join(f"f{digit}_{level}" for level, digit in enumerate(f"{i:05}")) + " 1"
                 for i in range(100_000)]
        self.write("big", "\n".join([*lines, ";".join(["deep"] * 20_000) + " 25000"]))
        self.pmuinfo("report", "big", "-o", "big.html")
        tab = browser.open_page(self, self.dir / "big.html")
        self.assertIn("125,000", tab.text("#figures"))
        self.assertLessEqual(tab.box("#graph")["height"], 800)
        tab.type("#search", "f3_4")
        self.assertIn("8.00%", tab.text("#status"))
        tab.click("#callers")
        self.assertRegex(self.tooltip(tab, 0.1, 1), "^deep .*Total 25,000 20.00%")

    def test_straight_from_a_running_program(self):
        support.need_counting()
        self.pmuinfo("record", "-e", "page-faults", "-c", 1, "--call-graph", "fp", "-o", "r.html",
                     support.WORK, "touch", 500)
        self.assertRegex(self.table(browser.open_page(self, self.dir / "r.html"))[0], "^500 .* work$")

    def test_no_samples(self):
        self.assertIn("No samples", self.open([]).text("#status"))

    def reload(self, tab):
        again = browser.open_page(self, self.dir / "p.html", tab.evaluate("location.hash")[1:])
        # A tab in the background draws no frames, and input waits for one.
        tab.call("Page.bringToFront")
        return again

    def test_a_name_is_searched_as_text_whatever_signs_it_has(self):
        tab = self.open([(["main", ("", "/lib/libz.so.1.2.13", "", 0)], [1, 0]),
                         (["main", "f(a|b)"], [2, 0]), (["main", "fa"], [7, 0])])
        for query, share in {"[libz.so.1.2.13]": 10, " libz ": 10, "f(a|b)": 20, "[libm.so]": 0,
                             "^fa$|libz": 80}.items():
            tab.type("#search", query)
            self.assertIn(f" {share}.00%", tab.text("#status"), query)

    def test_a_reload_keeps_the_whole_view(self):
        inits = [("init", module, "a.c", 1) for module in ("/a.so", "/b.so", "/old/b.so")]
        tab = self.open([([init, "x"], [value, 0]) for init, value in zip(inits, (10, 20, 70))],
                        comment=["command: TOKEN=secret ./app 1"])
        self.assertEqual(tab.texts("header h1, header p"), ["TOKEN=... ./app 1", "p"])
        tab.click("#by-total")
        tab.click("#top tbody tr:nth-child(2) button")
        self.assertEqual(self.reload(tab).text("#status"), "init: 70, 70.00% of all")
        tab.click_at(*self.place(tab, 0.5, 1))
        tab.click("#theme")
        again = self.reload(tab)
        self.assertEqual(again.text("#status"), "x: 70, 70.00% of all")
        self.assertEqual((again.text("#theme"), again.text("[aria-sort]")), ("Light", "Total"))

    def test_the_focus_is_never_lost(self):
        tab = self.open([(["main", f"f{i}"], [100 - i, 0]) for i in range(60)])
        for selector, then in [("#by-total", "#by-total"), ("#more", "tr:nth-child(51) button"),
                               ("#top td button", "#graph"), ("#reset", "#graph")]:
            tab.evaluate(f"document.querySelector('{selector}').focus()")
            tab.press("Enter")
            self.assertTrue(tab.evaluate(f"document.activeElement.matches('{then}')"), selector)
        tab.press("ArrowDown")
        tab.press("Enter")
        self.assertRegex(tab.text("#tooltip:not([hidden])"), "^main")

    def test_a_leaving_mouse_keeps_what_the_keyboard_chose(self):
        tab = self.open()
        self.assertRegex(self.tooltip(tab, 0.74, 2), "^sort")
        tab.hover_at(1, 1)
        self.assertEqual(tab.texts("#tooltip:not([hidden])"), [])
        tab.evaluate("document.querySelector('#graph').focus()")
        self.assertRegex(self.tooltip(tab, 0.74, 2), "^sort")
        tab.press("ArrowRight")
        tab.hover_at(1, 1)
        self.assertRegex(tab.text("#tooltip:not([hidden])"), "^parse")

    def test_the_tooltip_scrolls_with_its_graph(self):
        tab = self.open([(["main", f"f{i}"], [100 - i, 0]) for i in range(60)])
        below_graph = ("['#tooltip:not([hidden])', '#graph'].map(selector => document"
                       ".querySelector(selector).getBoundingClientRect().y).reduce((a, b) => a - b)")
        tab.evaluate("document.querySelector('#graph').focus(); scrollTo(0, 30)")
        tab.press("ArrowDown")
        self.assertNear(tab.evaluate(below_graph), 1.5 * ROW + 20, 1)
        self.assertEqual(tab.evaluate("scrollTo(0, 500); scrollY"), 500)
        self.assertNear(tab.evaluate(below_graph), 1.5 * ROW + 20, 1)

    def test_lines_are_shown_and_their_text_only_if_asked_for(self):
        evil = "</script><img src=x onerror='window.owned=1'>"
        self.write("a.c", f"one\n{evil}\n")
        stacks = [([("main", "/app", "a.c", 9), ("f", "/app", "a.c", line)], values)
                  for line, values in ((1, [25, 1]), (2, [75, 3]))]
        tab = self.open(stacks)
        self.assertIn("Hottest line a.c:2", self.tooltip(tab, 0.5, 2))
        tab.click_at(*self.place(tab, 0.5, 1))
        self.assertIn("(100) (4) ↳ calls f", " ".join(tab.text("#source").split()))
        tab = self.open(stacks, "--source")
        self.assertEqual([" ".join(text.split()) for text in tab.texts("#source tbody tr")],
                         ["25.0% 25 1 1 one", f"75.0% 75 3 2 {evil}"])
        self.assertEqual(tab.evaluate("document.images.length"), 0)

    def test_lines_have_no_share_of_another_event_and_keep_each_columns_warning(self):
        tab = self.open([([("f", "/app", "a.c", 1)], [900, 30, 3])], "--source",
                        types=[*TYPES, ("shared-accesses", "count")], comment=["warning: misses: rough"])
        self.assertIn("misses: rough", tab.text("#source"))
        tab.choose("#event", "shared-accesses")
        self.assertEqual(tab.text("#source"), "report --source -e shared-accesses shows that event by line.")

    def test_a_wait_is_the_self_of_the_programs_function(self):
        frames = ["main", "flush", ("futex_wait", "/lib/libc.so.6", "f.c", 4)]
        types = [("wall", "count"), ("off-cpu", "count"), ("on-cpu", "count")]
        stacks = [(frames, [300, 300, 0], {"thread": "a"}), (frames, [100, 0, 100], {"thread": "b"})]
        tab = self.open(stacks, types=types)
        rows = ["300 75.00% 400 100.00% flush app", "100 25.00% 400 100.00% futex_wait libc.so.6"]
        self.assertEqual(self.table(tab)[:2], rows)
        self.assertRegex(self.tooltip(tab, 0.5, 2), "^flush .*Self 300 ")
        self.assertRegex(self.tooltip(tab, 0.5, 3), "^futex_wait .*Self 100 ")
        tab.click("#callers")
        self.assertEqual(self.table(tab)[:2], rows)
        self.assertNotIn("Self", self.tooltip(tab, 0.5, 1))
        tab.choose("#by", "thread")
        tab.click("#top td button")
        tab.click("#callees")
        self.assertEqual(self.table(tab)[0], "300 75.00% 300 75.00% flush app")

        self.write("old", json.dumps(profiles.make([(frames, [250, 250, 0])], types)))
        tab = self.open(stacks, "--base", "old", types=types)
        self.assertEqual(self.table(tab)[:2], ["+100 0 → 100 +150 250 → 400 futex_wait libc.so.6",
                                               "+50 250 → 300 +150 250 → 400 flush app"])
        rows = self.pmuinfo("report", "p", "--base", "old", "-e", "off-cpu", "--format=csv").csv()
        self.assertEqual({(row["name"], row["self"], row["base_self"]) for row in rows},
                         {("flush", "300", "250"), ("futex_wait", "0", "0"), ("main", "0", "0")})

    def test_only_real_warnings_get_a_box(self):
        notes = ["the counts are simulated in user mode", "simulated with caches llc=8M"]
        warnings = ["coherence misses between threads are not simulated", "b", "c", "d"]
        tab = self.open(comment=[f"warning: {text}" for text in notes + warnings])
        tab.choose("#event", "misses")
        self.assertEqual(tab.texts("#notes"), [" · ".join(notes)])
        self.assertEqual((tab.texts(".notice"), tab.texts("summary.warn")), (warnings, []))
        tab = self.open(comment=[f"warning: {text}" for text in "abcde"])
        self.assertEqual((tab.texts("#notes"), tab.texts("summary.warn")), ([], ["2 more warnings"]))

    def test_grouping_by_a_label(self):
        tab = self.open([(["main", "f"], [30, 9], {"data": "orders", "host": "a"}),
                         (["main", "f"], [70, 1], {"data": "nodes", "host": "a"})],
                        comment=["warning: misses: rough"])
        self.assertEqual((tab.texts("#by option"), tab.texts(".notice")), (["by function", "by data"], []))
        tab.choose("#by", "data")
        tab.choose("#event", "misses")
        self.assertEqual(tab.texts(".notice"), ["misses: rough"])
        self.assertEqual(self.table(self.reload(tab)), ["9 90.00% 9 90.00% orders", "1 10.00% 1 10.00% nodes"])
        tab.type("#search", "orders")
        self.assertEqual(self.table(tab), ["9 90.00% 9 90.00% orders"])
        tab.click("#reset")
        tab.click("#top td button")
        self.assertEqual(self.table(tab)[0], "9 90.00% 9 90.00% f app")

    def test_on_a_phone(self):
        name = "OrderBook::match_against_resting_orders"
        tab = self.open([(["main", name], [123_456_789_000, 1])])
        tab.use_phone()
        self.assertTrue(tab.evaluate("[...document.querySelectorAll('#top td button')]"
                                     ".every(node => node.scrollWidth <= node.clientWidth)"))
        tab.touch("#graph", (0.5, 0.6))
        self.wait_until(lambda: tab.text("#status").startswith(name), "the zoom")
        tab.type("#search", "resting")
        self.assertIn("Matches are in 100.00% of all", tab.text("#status"))
        self.assertTrue(tab.evaluate("{ const node = document.querySelector('#status');"
                                     "node.scrollWidth <= node.clientWidth }"))
        self.assertEqual(tab.cut_off(), [])
