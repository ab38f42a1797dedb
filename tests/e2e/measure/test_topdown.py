"""stat --td-level: the tree, its verdict, and the command that locates the bottleneck."""

import random
import re
import shlex

import support
from saved import metric, table
from support import Counts

from catalog.test_import import intel_table
from measure.test_metrics import FAKE, evaluate, scale_of, vendor_metrics

COMMAND = "./a.out 'a b'"
TREE_LINE = re.compile(r"^    ( *)(\S+) +(\S+)", re.M)
# The kernel's name for Intel's event, and what stands for the ticks of a command on one core type.
ALIASES = {"topdown.slots": "slots", "tsc": "cpu_clk_unhalted.ref_tsc"}
# Arm's groups Topdown_Frontend and Topdown_Backend. Each event's name starts with STALL_.
ARM = {
    "frontend_core_bound": "FRONTEND_CPUBOUND / FRONTEND",
    "frontend_core_flush_bound": "FRONTEND_FLUSH / FRONTEND_CPUBOUND",
    "frontend_core_flow_bound": "FRONTEND_FLOW / FRONTEND_CPUBOUND",
    "frontend_mem_bound": "FRONTEND_MEMBOUND / FRONTEND",
    "frontend_mem_cache_bound": "(FRONTEND_L1I + FRONTEND_MEM) / FRONTEND_MEMBOUND",
    "frontend_cache_l1i_bound": "FRONTEND_L1I / (FRONTEND_L1I + FRONTEND_MEM)",
    "frontend_cache_l2i_bound": "FRONTEND_MEM / (FRONTEND_L1I + FRONTEND_MEM)",
    "frontend_mem_tlb_bound": "FRONTEND_TLB / FRONTEND_MEMBOUND",
    "backend_core_bound": "BACKEND_CPUBOUND / BACKEND",
    "backend_core_rename_bound": "BACKEND_RENAME / BACKEND_CPUBOUND",
    "backend_mem_bound": "BACKEND_MEMBOUND / BACKEND",
    "backend_mem_cache_bound": "(BACKEND_L1D + BACKEND_MEM) / BACKEND_MEMBOUND",
    "backend_cache_l1d_bound": "BACKEND_L1D / (BACKEND_L1D + BACKEND_MEM)",
    "backend_cache_l2d_bound": "BACKEND_MEM / (BACKEND_L1D + BACKEND_MEM)",
    "backend_mem_tlb_bound": "BACKEND_TLB / BACKEND_MEMBOUND",
    "backend_mem_store_bound": "BACKEND_ST / BACKEND_MEMBOUND",
}


def plain(name):
    return name.lower().removeprefix("tma_").replace("-", "_")


def tree_of(text):
    """The names, with two blanks for each level."""
    return [indent + name for indent, name, _ in TREE_LINE.findall(text.split("Top-down")[1].split("\n\n")[0])]


def node(name, value, parent="topdown", threshold=20, **cells):
    return metric(name, value, "", unit="%", parent=parent, threshold=threshold,
                  locate=f"-e {name}-event --", **cells)


def example(**changes):
    nodes = [("frontend-bound", 10), ("latency", 9, "frontend-bound", 5), ("backend-bound", 50),
             ("memory", 30, "backend-bound"), ("l1", 2, "memory"), ("dram", 25, "memory"),
             ("core", 20, "backend-bound"), ("divider", 19, "core", 10), ("retiring", 40, "topdown", 70)]
    return [node(*cells) | changes.get(plain(cells[0]), {}) for cells in nodes]


class Verdicts(support.TestCase):
    def setUp(self):
        support.need_analyze()

    def report(self, rows):
        self.write("c.csv", table(rows, command=COMMAND))
        return self.pmuinfo("report", "c.csv").stdout

    def words(self, **changes):
        return " ".join(self.report(example(**changes)).split())

    def test_there_is_no_verdict_from_a_part_of_the_nodes(self):
        rows = [node(f"n{i}", 0) for i in range(2000)] + [node("backend-bound", 90)]
        self.assertIn("The bottleneck is backend-bound", self.report(rows[1:]))
        self.assertIn("No bottleneck can be named, because there are more nodes than the limit of 2000",
                      " ".join(self.report(rows).split()))

    def test_only_nodes_past_their_thresholds_are_expanded(self):
        text = self.report(example())
        self.assertEqual(tree_of(text), ["frontend-bound", "backend-bound", "  memory", "    l1", "    dram",
                                         "  core", "retiring"])
        self.assertIn("The bottleneck is dram (25.0%), in memory (30.0%), in backend-bound (50.0%)", text)
        self.assertIn("pmuinfo record -e dram-event -- ./a.out 'a b'\n", text)

    def test_no_verdict_rests_on_a_doubtful_value(self):
        for change in [{"value": None, "status": "not-scheduled"}, {"value": None, "status": "denied"},
                       {"status": "scaled", "causes": "briefly-counted"}, {"value": 140}]:
            with self.subTest(change):
                text = self.words(l1=change)
                self.assertRegex(text, "The bottleneck is memory .* Level 3 is undecided, because l1 ")
                text = self.words(frontend_bound=change)
                self.assertIn("No bottleneck can be named, because frontend-bound", text)
                self.assertNotIn("pmuinfo record", text)

    def test_a_mean_must_be_clear_of_its_threshold(self):
        self.assertIn("dram varies too much", self.words(dram={"runs": 4, "stddev": 6}))
        self.assertIn("The bottleneck is dram", self.words(dram={"runs": 4, "stddev": 4}))

    def test_retiring_comes_after_any_loss(self):
        self.assertIn("The bottleneck is dram", self.words(retiring={"value": 75}))
        self.assertIn("is retiring", self.words(retiring={"value": 75}, backend_bound={"value": 15}))
        self.assertIn("no bottleneck stands out", self.words(backend_bound={"value": 15}))

    def test_a_circle_of_parents_ends(self):
        self.assertEqual(tree_of(self.report([node("topdown", 50), node("a", 50, "a")])), ["topdown"])


class Machines(support.TestCase):
    def fake(self, machine, *args, varied=None, **options):
        return self.command(FAKE, *args, env={"FAKE_MACHINE": machine, "FAKE_VARIED": varied}, **options)

    def vendor(self, folder, model, pmu=""):
        path = support.need_data(f"vendor-events/linux/arch/x86/{folder}")
        self.pmuinfo("import", path, "--model", model)
        return vendor_metrics(path, pmu)

    def nodes(self, machine, level, *args):
        result = self.fake(machine, "stat", "--td-level", level, "--passes", "-o", "-", "--format=csv", *args,
                           "--", "true", varied="1")
        return Counts(result.csv()), result.stderr

    def test_a_saved_result_has_the_same_tree_and_command(self):
        support.need_analyze()
        command = ["sh", "-c", "true 'a b' $HOME"]
        self.fake("alder-lake", "stat", "--td-level", 2, "-C", 0, "-o", "c.csv", "-o", "c.json",
                  "-o", "c.txt", "--", *command)
        text = (self.dir / "c.txt").read_text()
        self.assertIn("  memory-bound", tree_of(text))
        self.assertRegex(text, "Top-down on cpu_core, from .* of CPU time")
        [line] = re.findall("To locate it: pmuinfo (.*)", text)
        self.assertEqual(shlex.split(line)[3:], ["--cpu", "0", "--", *command])
        for name in "c.csv", "c.json":
            saved = self.pmuinfo("report", name).stdout
            self.assertEqual(tree_of(saved), tree_of(text))
            self.assertIn(line, saved)
        [row] = self.pmuinfo("query", "--format=json", "select parent, threshold, locate from counts "
                             "where event = 'memory-bound'", "c.csv").json()
        self.assertEqual((row["parent"], row["threshold"], row["locate"][:3]), ("backend-bound", 20, "-e "))
        self.fake("alder-lake", "stat", "--strict", *shlex.split(line)[1:])

    def test_ranks_have_one_tree_of_their_sums(self):
        support.need_analyze()
        for rank in range(2):
            self.command(FAKE, "stat", "--topdown", "-o", "r.csv", "--", "true",
                         env={"FAKE_MACHINE": "zen5", "PMI_RANK": str(rank), "PMI_SIZE": "2"})
        text = self.pmuinfo("report", *self.dir.glob("r*.csv")).stdout
        self.assertEqual(sorted(tree_of(text)),
                         ["backend-bound", "bad-speculation", "frontend-bound", "retiring", "smt-contention"])

    def test_intels_own_files_give_the_tree(self):
        self.write("alderlake_metrics.json", intel_table({
            "MetricName": "Deep", "UnitOfMeasure": "percent", "Formula": "7", "ParentCategory": "Upper",
            "LocateWith": " NO_SUCH_EVENT_PS;INT_MISC.UOP_DROPPING_PS",
            "Threshold": {"Formula": "a > 5", "ThresholdMetrics": [{"Alias": "a", "Value": "metric_TMA_....Deep(%)"}]},
        }, {"MetricName": "Upper", "UnitOfMeasure": "percent", "Formula": "30", "ParentCategory": "Backend_Bound"},
            key="Metrics"))
        self.pmuinfo("import", "alderlake_metrics.json", "--model", "alderlake")
        row = self.nodes("alder-lake", 3)[0].where(event="Deep")[0]
        self.assertEqual((row["parent"], row["threshold"]), ("Upper", "5"))
        self.assertIn("INT_MISC.UOP_DROPPING", row["locate"])

    def test_it_says_where_the_tables_end(self):
        said = self.nodes("alder-lake", 4)[1]
        self.assertRegex(said, "(?s)cpu_core ends at level 2.*cpu_atom ends at level 1")
        self.assertNotIn("ends at", self.nodes("neoverse-v3", 4)[1])

    def test_without_a_pmu_it_says_briefly_what_works(self):
        said = self.fake("cloud", "stat", "--td-level", 2, "--", "true", status=125).stderr
        self.assertRegex(said, "^pmuinfo: cannot count the top-down tree: .* no hardware counters\n"
                               ".*stat --simulate.*record --simulate.*\n$")

    def test_heavy_multiplexing_limits_the_verdict(self):
        others = ",".join(f"r{code:x}" for code in range(0x100, 0x150))
        text = self.fake("neoverse-v3", "stat", "--td-level", 4, "-e", others, "--", "true").stderr
        self.assertRegex(" ".join(text.split()), r"was multiplexed too much \(--passes")

    def test_an_event_that_was_named_stays_in_the_text(self):
        text = self.fake("neoverse-v3", "stat", "--td-level", 2, "--passes", "-e", "OP_SPEC", "--", "true").stderr
        self.assertIn("OP_SPEC", text)
        self.assertNotIn("OP_RETIRED", text)

    def assert_is_the_vendors(self, counts, vendor, pmu, level_group):
        """Each node's place, threshold and value."""
        rows = {plain(row["event"]): row for row in counts if row["parent"] and row["pmu"] == pmu}
        theirs = {plain(name): entry for name, entry in vendor.items()
                  if re.search(level_group, entry.get("MetricGroup", ""))}
        self.assertEqual(set(rows), set(theirs))
        events = {re.sub(r"^cpu\w*/(.*)/$", r"\1", row["event"]).lower(): float(row["value"])
                  for row in counts if row["kind"] == "event" and row["value"] and row["pmu"] in (pmu, "")}
        events |= {"#smt_on": 1, "duration_time": events.get("duration_time", 0) / 1e9}
        self.assertGreater(len(set(events.values())), 0.7 * len(events))
        n_checked = 0

        def value_of(name):
            if name not in vendor:
                return events[ALIASES.get(name, name)]
            return evaluate(re.sub("msr@tsc[^@]*@", "tsc", vendor[name]["MetricExpr"]), value_of)

        for name, entry in theirs.items():
            parents = re.findall(r"(?!tma_L\d)\b(\w+)_group", entry["MetricGroup"]) or ["topdown"]
            self.assertEqual(plain(rows[name]["parent"]), plain(parents[0]))
            if limit := re.match(r"\w+ > ([\d.]+)", entry.get("MetricThreshold", "")):
                self.assertNear(float(rows[name]["threshold"]), 100 * float(limit[1]), 1e-9)
            try:
                expected = value_of(entry["MetricName"].lower()) * scale_of(entry)
            except ZeroDivisionError:
                self.assertEqual(rows[name]["status"], "undefined")
                continue
            self.assertNear(float(rows[name]["value"]), expected, 1e-6)
            n_checked += 1
        return n_checked

    def test_intels_tree_to_level_4(self):
        self.vendor("alderlake", "alderlake")
        counts, _ = self.nodes("alder-lake", 4)
        for pmu, n_values in ("cpu_core", 85), ("cpu_atom", 26):
            vendor = vendor_metrics(support.need_data("vendor-events/linux/arch/x86/alderlake"), pmu)
            self.assertEqual(self.assert_is_the_vendors(counts, vendor, pmu, "TopdownL[1-4]"), n_values)
        self.assertEqual(counts.row("tma_dram_bound", pmu="cpu_core")["locate"],
                         "-e cpu_core/MEM_LOAD_RETIRED.L3_MISS/P --")
        events = {row["locate"].split()[1] for row in counts if row["locate"]}
        self.fake("alder-lake", "encode", *events)

    def test_amds_tree(self):
        vendor = self.vendor("amdzen5", "zen5")
        counts, said = self.nodes("zen5", 4)
        self.assertEqual(self.assert_is_the_vendors(counts, vendor, "", "PipelineL[12]"), 13)
        self.assertIn("ends at level 2", said)
        # Useful work is not flagged as soon as a loss is.
        self.assertEqual([counts.row(f"retiring_from_{name}")["threshold"] for name in ("fastpath", "microcode")],
                         ["60", "10"])
        self.assertEqual(counts.row("backend_bound_by_memory")["locate"], "-e cache-misses --")

    def test_arms_tree_has_arms_formulas(self):
        listed = self.pmuinfo("list", "--metrics", "--model", "neoverse-v3", "--format=csv").csv()
        ours = {plain(row["metric"]): row["formula"] for row in listed}
        counts, _ = self.nodes("neoverse-v3", 4)
        self.assertEqual({plain(row["event"]) for row in counts if row["parent"] not in ("", "topdown")}, set(ARM))
        for name, formula in ARM.items():
            def value_of(event):
                return random.Random(event.removeprefix("stall_")).uniform(1e3, 1e4)

            self.assertNear(evaluate(ours[name], value_of), evaluate(formula, value_of), 1e-12)
            self.assertNear(counts.value(name.replace("_", "-")),
                            100 * evaluate(formula, lambda event: counts.value(f"STALL_{event.upper()}")), 1e-9)
