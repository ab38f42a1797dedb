"""The page of counts, in Chromium."""

import math
import random

import browser
import support
from measure import test_topdown
from saved import event, metric, table

TOP_DOWN = ["retiring", "bad-speculation", "frontend-bound", "backend-bound"]


def top_down(shares, **cells):
    return [metric(name, share, f"{share}", unit="%", **cells) for name, share in zip(TOP_DOWN, shares)]


def example():
    """A program on 8 CPUs that loads, solves and writes; one event has to share its counter."""
    noise, rows, sums = random.Random(1), [], {}
    for tick in range(1, 61):
        solving = 12 < tick <= 50
        whole = {"cycles": 0, "instructions": 0, "cache-misses": 0}
        parts = []
        for cpu in range(8):
            busy = (1 - 0.08 * cpu * (tick > 34)) if solving else 0.9 if cpu == 0 else 0.05
            cycles = 3e8 * busy * noise.uniform(0.94, 1)
            values = [cycles, cycles * (1.9 + 0.3 * math.sin(tick / 2) if solving else 0.7),
                      cycles * noise.uniform(0.8, 1.2) / (900 if solving else 120)]
            for name, value in zip(whole, map(int, values)):
                whole[name] += value
                sums[name, cpu] = sums.get((name, cpu), 0) + value
                parts.append(event(name, value, scope="cpu", id=cpu))
        totals = [event(name, value) for name, value in whole.items()]
        for row in totals + parts:
            if row["event"] == "cache-misses":
                row |= {"value": None, "status": "not-scheduled"} if 28 < tick < 33 else {"status": "scaled"}
        totals.append(metric("ipc", whole["instructions"] / whole["cycles"], "instructions / cycles"))
        rows += [row | {"time_s": tick / 10} for row in totals + parts]
    marks = {"cycles": {}, "instructions": {}, "cache-misses": {"status": "scaled"}}
    total = {name: sum(sums[name, cpu] for cpu in range(8)) for name in marks}
    return [*rows, event("duration_time", 6 * 10**9, unit="ns"),
            *(event(name, total[name], **marks[name]) for name in marks),
            *(event(name, value, scope="cpu", id=cpu, **marks[name]) for (name, cpu), value in sums.items()),
            metric("ipc", total["instructions"] / total["cycles"], "instructions / cycles"),
            *top_down([42, 7, 13, 38])]


class Page(support.TestCase):
    def setUp(self):
        support.need_analyze()

    def open(self, *tables, **options):
        names = [self.write(f"counts{i or ''}.csv", text).name for i, text in enumerate(tables)]
        self.pmuinfo("report", *names, "-o", "p.html")
        tab = browser.open_page(self, self.dir / "p.html", **options)
        tab.settle()
        return tab

    def tooltip(self, tab, selector, x, y):
        box = tab.box(selector)
        tab.hover_at(box["x"] + x * box["width"], box["y"] + y * box["height"])
        return self.shown(tab)

    def shown(self, tab):
        return " ".join("".join(tab.texts("#tooltip:not([hidden])")).split())

    def lines(self, tab, section):
        return [" ".join(text.split()) for text in tab.texts(f"#{section} tbody tr")]

    def test_every_picture_in_light_dark_and_narrow(self):
        for name, options in {"counts": {"height": 720}, "counts-dark": {"dark": True},
                              "counts-narrow": {"width": 400}}.items():
            tab = self.open(table(example(), host="example"), fragment="heat=instructions", **options)
            tab.screenshot(name)
            self.assertEqual(tab.texts("h2"), ["Top-down", "Over time", "By CPU", "Totals"])
            self.assertEqual(tab.texts(".card b"), ["cycles", "instructions", "cache-misses", "ipc"])
            self.assertTrue(tab.evaluate("document.documentElement.scrollWidth <= innerWidth"))

    def test_steps_are_rates_and_show_their_trust(self):
        tab = self.open(table([event("x", 100, time_s=1), event("x", None, time_s=2, status="not-scheduled"),
                               event("x", 200, time_s=4, status="scaled", enabled_ns=10, running_ns=6),
                               event("x", 300, status="partial", note="a gap")]))
        self.assertEqual([len(tab.texts(f"#time {kind}")) for kind in
                          (".line.counted", ".missing", ".line.estimated")], [1, 1, 1])
        self.assertEqual(tab.box("#time .line.counted")["y"], tab.box("#time .line.estimated")["y"])
        self.assertEqual(self.tooltip(tab, "#time .missing", 0.5, 0.5), "x 1.000 to 2.000 s not-scheduled")
        self.assertEqual(self.tooltip(tab, "#time .area.estimated", 0.5, 0.5),
                         "x 2.000 to 4.000 s ~100 per second ~200 in this interval "
                         "scaled from 60% of the time")
        self.assertEqual(self.lines(tab, "totals"), ["x ≥300 partial: a gap"])

    def two_cpus(self):
        """x runs at 40 and then 80 a second, and has 8 more in a last interval of 0.1 ms."""
        rows = []
        for time, values in (0.5, [5, 15]), (1, [10, 30]), (1.0001, [8, 0]), (None, [23, 45]):
            rows += [event("x", value, scope="cpu", id=cpu, time_s=time) for cpu, value in enumerate(values)]
            rows.append(event("x", sum(values), time_s=time))
        return table(rows)

    def test_a_brief_interval_sets_no_scale(self):
        tab = self.open(self.two_cpus(), fragment="heat=x")
        self.assertEqual(tab.texts("#time text[text-anchor=end]"), ["0", "50", "100"])
        self.assertEqual(len(tab.texts("#time .beyond")), 1)
        self.assertEqual(tab.texts("#heat .key text"), ["0", "60 per second"])
        self.assertEqual(self.tooltip(tab, "#heat .surface", 0.5, 0.75),
                         "x CPU 1, 0.500 to 1.000 s 60 per second 30 in this interval")
        tab.screenshot("counts-brief")
        tab.choose("#choose-heat", "")
        self.assertEqual(tab.texts("#heat .most"), ["45"])

    def test_the_keyboard_reaches_every_value(self):
        tab = self.open(self.two_cpus())
        tab.tab_to("#time .surface")
        self.assertEqual(self.shown(tab), "x 0.000 to 0.500 s 40 per second 20 in this interval")
        tab.press("ArrowRight")
        self.assertIn("80 per second", self.shown(tab))
        tab.press("End")
        self.assertEqual(self.shown(tab), "x 1.0000 to 1.0001 s 80,000 per second 8 in this interval "
                                          "past the scale, in a brief interval")
        tab.screenshot("counts-keyboard")
        tab.tab_to("#heat .surface")
        tab.press("ArrowRight")
        self.assertEqual(self.shown(tab), "x CPU 1 45")
        tab.press("Escape")
        self.assertEqual(self.shown(tab), "")

    def test_a_chart_keeps_the_focus_when_it_is_drawn_again(self):
        tab = self.open(self.two_cpus())
        tab.tab_to("#time .surface")
        tab.evaluate("window.first = document.activeElement; 0")
        tab.resize(300, 800)
        self.wait_until(lambda: not tab.evaluate("first.isConnected"), "the new drawing")
        self.assertTrue(tab.evaluate("document.activeElement.matches('#time .surface')"))

    def test_a_finger_reaches_every_value(self):
        tab = self.open(self.two_cpus())
        tab.use_phone()
        tab.touch("#time .surface", (0.2, 0.5))
        self.assertIn("40 per second", self.shown(tab))
        tab.touch("#time .surface", (0.2, 0.5), (0.4, 0.5), (0.7, 0.5))
        self.assertIn("80 per second", self.shown(tab))
        tab.touch("#time .surface", (0.99, 0.5))
        self.assertIn("80,000 per second", self.shown(tab))
        self.assertEqual(tab.cut_off(), [])
        tab.screenshot("counts-touch")
        tab.touch("#heat .surface", (0.2, 0.5))
        self.assertEqual(self.shown(tab), "x CPU 0 23")
        tab.touch("h1")
        self.assertEqual(self.shown(tab), "")

    def test_a_leaving_mouse_hides_only_the_value_that_it_showed(self):
        tab = self.open(self.two_cpus())

        def shown_after(action):
            self.assertIn("80 per second", self.tooltip(tab, "#time .surface", 0.7, 0.5))
            action()
            tab.hover_at(1, 1)
            return self.shown(tab)

        self.assertEqual(shown_after(lambda: None), "")
        self.assertIn("40 per second", shown_after(lambda: tab.touch("#time .surface", (0.2, 0.5))))
        self.assertIn("40 per second", shown_after(lambda: tab.press("Home")))

    def test_nothing_is_cut_off_on_a_phone(self):
        name = "OFFCORE_RESPONSE.DEMAND_DATA_RD.L3_MISS_REMOTE_HOP1_DRAM.SNOOP_MISS_OR_NO_FWD"
        tab = self.open(*(table([event(name, 10**13 * rank, status="scaled"), event("cycles", 10**12 + rank),
                                 event("task-clock", 10**11, unit="ns"), event("calls", 2, region="solve"),
                                 event("cycles", 10**11 * rank, region="solve")], rank=rank, ranks=3)
                          for rank in range(3)))
        tab.use_phone()
        tab.screenshot("counts-phone")
        self.assertEqual(tab.cut_off(), [])

    def test_top_down_bars_have_their_shares(self):
        tab = self.open(table(top_down([50, 10, 15, 25])))
        widths = tab.evaluate("[...document.querySelectorAll('#top-down g .mark')]"
                              ".map(node => node.width.baseVal.value)")
        self.assertEqual([round(100 * width / sum(widths)) for width in widths], [50, 10, 15, 25])

    def test_the_bottleneck_is_the_headline_and_its_tree_opens(self):
        tab = self.open(table([event("slots", 1000), *test_topdown.example()], command=test_topdown.COMMAND), width=390)
        tab.screenshot("counts-top-down")
        self.assertRegex(tab.texts("main section p")[0], "^The bottleneck is dram")
        self.assertEqual(tab.text(".tree code"), "pmuinfo record -e dram-event -- ./a.out 'a b'")
        self.assertNotIn("slots", tab.text("#summary"))
        self.assertEqual(tab.texts("#top-down g text"), ["retiring 40%", "FE", "backend-bound 50%"])
        self.assertTrue(tab.evaluate("document.documentElement.scrollWidth <= innerWidth"))

        def opened():
            return tab.texts(".tree details[open] > summary .name")

        self.assertEqual(opened(), ["backend-bound", "memory"])
        tab.click(".tree summary")
        self.assertEqual(opened(), ["frontend-bound", "backend-bound", "memory"])
        tab.evaluate("document.activeElement.blur()")
        tab.tab_to(".tree details[open] > summary:has(.node:not(.bottleneck))")
        tab.press("Enter")
        self.assertEqual(opened(), ["backend-bound", "memory"])
        tab.use_phone()
        self.assertEqual(tab.cut_off(), [])
        tab.touch(".tree summary")
        self.assertIn("frontend-bound", opened())

    def test_ranks_have_a_heat_map_and_regions(self):
        def rows(rank):
            return [event("x", [10, 30, None][rank], status=["counted", "scaled", "denied"][rank]),
                    event("calls", 2, region="a"), event("x", 8, region="a"),
                    event("x", 8 - 2 * rank, region="a", part="self"), event("x", 2 * rank, region="a/b"),
                    event("big", 2**60 + 1)]

        tab = self.open(*(table(rows(rank), rank=rank, ranks=4, host="n") for rank in range(3)))
        tab.screenshot("counts-ranks")
        self.assertEqual(tab.texts(".notice"), ["1 of 4 ranks is missing: 3"])
        self.assertEqual(self.tooltip(tab, "#heat .hatch", 0.5, 0.5), "x rank 1 on n ~30 scaled")
        self.assertEqual(self.tooltip(tab, "#heat .missing", 0.5, 0.5), "x rank 2 on n denied")
        self.assertEqual(self.lines(tab, "regions"), ["a ≥6 ≥24 ≥18 8 8 8 0.0%", "b ≥6 0 2 4 2 100.0%"])
        self.assertIn(f"{3 * 2**60 + 3:,}", self.lines(tab, "totals")[1])

    def test_results_are_chosen_from_a_menu(self):
        tab = self.open(table([event("x", 1)]), table([event("x", 2)]))
        tab.choose("#choose-result", "1")
        self.assertEqual((tab.text("h1"), self.lines(tab, "totals")), ("counts1.csv", ["x 2"]))

    def test_hostile_names_stay_text(self):
        name = "</script><img src=x onerror=alert(1)><!--"
        tab = self.open(table([event(name, 1, time_s=1), event(name, 1, unit=name), event("__proto__", 2),
                               event(name, 1, scope="thread", id=1, comm=name), event(name, 1, region=name)],
                              note=name, host=name))
        self.assertEqual(tab.texts("#totals .name"), [name, "__proto__"])
        self.assertIn(name, self.tooltip(tab, "#heat .mark", 0.5, 0.5))
        self.assertEqual(tab.texts("img"), [])
