"""stat --simulate. Expected values follow from the workloads' sizes and the caches' geometry."""

import csv
import os
import re
import shlex
import shutil
import signal

import support
from support import WORK

SWEEP = support.workload("sweep")
FLOW = support.workload("control-flow")
MARKED = support.BUILD / "tests/lib/marked"
STATIC_WORK = support.workload("work-static")
ROUNDS = 1_000_000  # of two instructions
START_UP = 400_000  # more instructions than it takes to load and end a small program
LINES_PER_KIB = 16


class SimulationTest(support.TestCase):
    def setUp(self):
        support.need_simulator()
        self.env["TMPDIR"] = self.dir / "tmp"
        (self.dir / "tmp").mkdir()
        (self.dir / "tmp").chmod(0o777)

    def simulate(self, events, *command, caches="standard", flags=(), **options):
        return self.stat("--simulate", "--caches", caches, *flags, "-e", events, "--", *command,
                         **options)

    def assertLoops(self, counts, loops, programs, status="simulated"):
        """Checks for the instructions of that many loops, and of loading that many programs."""
        self.assertEqual(counts.row("instructions")["status"], status, counts)
        self.assertIn(counts.value("instructions") - 2 * ROUNDS * loops, range(START_UP * programs))


class Values(SimulationTest):
    def test_a_loop_adds_exactly_its_instructions_and_branches(self):
        less, more = (self.simulate("instructions,branches:u", STATIC_WORK, "loop", rounds)
                      for rounds in (ROUNDS, 3 * ROUNDS))
        self.assertEqual(more.value("instructions") - less.value("instructions"), 4 * ROUNDS)
        self.assertEqual(more.value("branches:u") - less.value("branches:u"), 2 * ROUNDS)
        self.assertEqual(more.row("instructions")["status"], "simulated")
        self.assertEqual(more.row("instructions")["enabled_ns"], "")
        self.assertEqual(os.listdir(self.dir / "tmp"), [])

    def test_memory_that_fits_the_last_level_misses_there_once(self):
        lines, passes = 4096 * LINES_PER_KIB, 8
        counts = self.simulate(
            "l1d-misses,L1-dcache-load-misses,L1-dcache-store-misses,cache-references,"
            "cache-misses,llc-misses", SWEEP, "read", 4096, passes)
        for event, expected in [("l1d-misses", lines * passes), ("cache-references", lines * passes),
                                ("L1-dcache-load-misses", lines * passes),
                                ("L1-dcache-store-misses", 0), ("cache-misses", lines)]:
            self.assertIn(counts.value(event) - expected, range(5000), event)
        self.assertEqual(counts.value("llc-misses"), counts.value("cache-misses"))

    def test_a_smaller_last_level_misses_on_every_pass(self):
        counts = self.simulate("LLC-store-misses,LLC-load-misses", SWEEP, "write", 4096, 8,
                               caches="llc=1M")
        self.assertIn(counts.value("LLC-store-misses") - 8 * 4096 * LINES_PER_KIB, range(5000))
        self.assertLess(counts.value("LLC-load-misses"), 5000)
        self.assertIn("llc=1M:16:64", counts.row("LLC-store-misses")["note"])

    def test_a_share_of_loads_is_called_so_but_in_perfs_format(self):
        stat = "stat", "--simulate", "-e", "L1-dcache-loads,L1-dcache-load-misses"
        self.assertRegex(self.pmuinfo(*stat, STATIC_WORK).stderr, "% +of all L1-dcache loads")
        self.assertIn(",of all L1-dcache accesses\n", self.pmuinfo(*stat, "-x,", STATIC_WORK).stderr)

    def test_runs_after_one_that_read_a_pipe_are_partial(self):
        counts = self.simulate("instructions", "cat", flags=["-r", 2], input="x")
        self.assertEqual([(row["status"], "input-consumed" in row["causes"]) for row in counts.where(event="instructions")],
                         [("partial", True), ("simulated", False), ("partial", True)])

    def test_topdown_is_refused_by_name(self):
        result = self.command(support.BUILD / "tests/fake/pmuinfo-fake", "stat", "--simulate", "--topdown",
                              "true", env={"FAKE_MACHINE": "zen5"}, status=125)
        self.assertIn("cannot simulate --topdown", result.stderr)

    def test_what_the_simulator_cannot_know_has_no_value(self):
        counts = self.simulate("instructions,instructions:uk,instructions:k,cycles,task-clock,"
                               "page-faults,duration_time,iTLB-loads", STATIC_WORK)
        self.assertEqual(counts.row("instructions:uk")["status"], "partial")
        for event, cause in [("instructions:k", "user mode"), ("cycles", "models only"),
                             ("cycles", "estimated-cycles"), ("iTLB-loads", "kind of access"),
                             ("task-clock", "measure the simulator"),
                             ("page-faults", "measure the simulator"),
                             ("duration_time", "measure the simulator")]:
            row = counts.row(event)
            self.assertEqual((row["status"], row["value"]), ("unsupported", ""))
            self.assertIn(cause, row["note"])

    def test_the_portable_names_that_it_knows_are_in_the_database(self):
        names = ["loads", "stores", "split-loads", "atomic-operations", "l1d-accesses", "l1d-misses",
                 "l1d-read-misses", "l1i-accesses", "l1i-misses", "l2-accesses", "l2-misses",
                 "l2-read-misses", "l2-code-misses", "llc-accesses", "llc-misses", "llc-read-misses",
                 "dtlb-misses", "dtlb-write-misses", "itlb-misses", "retired-branches",
                 "mispredicted-branches", "conditional-branches", "taken-branches", "returns"]
        with open(support.SOURCE / "pmu-db/portable.csv") as table:
            self.assertLessEqual(set(names), {row["name"] for row in csv.DictReader(table)})
        counts = self.simulate(",".join(names), STATIC_WORK, caches="zen4")
        self.assertEqual({counts.row(name)["status"] for name in names}, {"simulated"})
        self.assertEqual(counts.value("l1d-accesses"), counts.value("loads") + counts.value("stores"))

    def forget_this_cpu(self):
        shutil.copytree(support.SOURCE / "pmu-db", self.dir / "data", copy_function=shutil.copyfile)
        with open(support.SOURCE / "pmu-db/models.csv") as table:
            names = [row["name"] for row in csv.DictReader(table)]
        (self.dir / "data").chmod(0o755)
        (self.dir / "data/analyses").chmod(0o755)
        self.write("data/models.csv", "\n".join(["name", *names, ""]))
        self.env["PMUINFO_DATADIR"] = self.dir / "data"

    def test_portable_names_keep_their_modifiers_on_an_unknown_cpu(self):
        self.forget_this_cpu()
        counts = self.simulate("loads,stores:u,l1d-misses,l1d-misses:k", STATIC_WORK)
        self.assertEqual([row["status"] for row in counts], 3 * ["simulated"] + ["unsupported"])
        self.assertIn("unknown modifier 'bogus'", self.error("encode", "l1d-misses:bogus"))

    def test_the_event_decides_what_is_counted_and_not_its_label(self):
        self.forget_this_cpu()
        counts = self.simulate("loads,loads/name=x/,loads:c=4:i=1,loads/cmask=4/,"
                               "cycles/name=stores/,instructions:G", STATIC_WORK)
        self.assertEqual([row["status"] for row in counts], 2 * ["simulated"] + 4 * ["unsupported"])
        self.assertEqual(counts.value("x"), counts.value("loads"))
        self.assertIn("thresholds", counts.row("loads:c=4:i=1")["note"])

    def test_metrics_over_simulated_counts_are_simulated(self):
        counts = self.stat("--simulate", "-M", "per_branch=instructions/branches", "--",
                           STATIC_WORK, "loop", ROUNDS)
        self.assertNear(counts.value("per_branch"), 2, 0.05)
        self.assertEqual(counts.row("per_branch")["status"], "simulated")

    def test_the_default_report_shows_no_time(self):
        text = self.pmuinfo("stat", "--simulate", "--", STATIC_WORK).stderr
        self.assertIn("of all cache refs", text)
        self.assertIn("simulated", text)
        self.assertIn("record --simulate", text)
        self.assertNotRegex(text, r"task-clock|elapsed|\d (m?s|ns)\b")

    def test_pprof_has_each_function_and_line(self):
        support.need_analyze()
        lines = 4096 * LINES_PER_KIB
        command = [SWEEP, "read", 4096, 8]
        self.pmuinfo("stat", "--simulate", "--caches", "standard", "-o", "x.pb.gz",
                     "-e", "instructions,l1d-misses,page-faults", "--", *command)
        total, flat = self.pprof_top("x.pb.gz", "l1d-misses")
        self.assertEqual(total, self.simulate("l1d-misses", *command).value("l1d-misses"))
        self.assertNear(flat["read_lines"], 8 * lines, 20)

        source = (support.SOURCE / "tests/workloads/sweep.c").read_text().splitlines()
        load = source.index("\t\t(void)memory[i];") + 1
        _, flat = self.pprof_top("x.pb.gz", "l1d-misses", "-lines")
        self.assertEqual([flat[row] for row in flat if row.endswith(f"sweep.c:{load}")], [8 * lines])


class Model(SimulationTest):
    def test_instructions_equal_single_stepping(self):
        bare = support.workload("bare")
        stepped = self.command(support.workload("single-step"), bare, status=None).stdout
        support.need(int(stepped) > 0, "ptrace is not allowed here")
        for events in "instructions", "instructions,l1d-misses":
            self.assertEqual(self.simulate(events, bare).value("instructions"), int(stepped))

    def test_data_misses_are_within_a_thousandth_of_cachegrinds(self):
        self.write("text", "".join(f"{n * n * 7919 % 1000003}\n" for n in range(40_000)))
        command = [support.need_program("gzip"), "-kf", "text"]
        self.command(support.need_program("valgrind"), "--tool=cachegrind", "--cache-sim=yes",
                     "--vex-guest-chase=no", "--cachegrind-out-file=peer", "--I1=32768,8,64",
                     "--D1=32768,8,64", "--LL=8388608,16,64", *command)
        names, values = (re.search(f"^{key}: (.*)", self.read("peer"), re.M)[1].split()
                         for key in ("events", "summary"))
        peer = dict(zip(names, map(int, values)))
        expected = peer["D1mr"] + peer["D1mw"]
        self.assertNear(self.simulate("l1d-misses", *command).value("l1d-misses"), expected,
                        expected / 1000)

    def test_each_level_misses_as_its_size_says(self):
        events, passes = "l1d-misses,l2-misses,llc-misses,l1-dtlb-misses,dtlb-misses", 8
        for kib, in_l2, in_dtlb in (512, True, True), (2048, False, True), (16384, False, False):
            less, more = (self.simulate(events, SWEEP, "read", kib, n, caches="zen4")
                          for n in (1, 1 + passes))
            lines, pages = passes * kib * LINES_PER_KIB, passes * kib // 4
            for event, expected in zip(events.split(","), [lines, 0 if in_l2 else lines, 0, pages,
                                                           0 if in_dtlb else pages]):
                # Each pass also evicts the few lines that main() uses.
                self.assertNear(more.value(event) - less.value(event), expected, 10 * passes)

    def test_the_prefetcher_covers_a_stream(self):
        names = [f"{level}-{kind}-misses" for level in ("l1d", "l2", "llc")
                 for kind in ("covered", "stalling")]
        on, off = (self.simulate(",".join(["estimated-cycles", "l1d-misses", *names]), SWEEP, "read",
                                 16384, 1, caches=caches) for caches in ("zen4", "zen4,prefetch=off"))
        lines = 16384 * LINES_PER_KIB
        for level in "l1d", "l2", "llc":
            self.assertNear(on.value(f"{level}-covered-misses"), lines, lines / 10)
            self.assertEqual(off.value(f"{level}-covered-misses"), 0)
        self.assertEqual(on.value("l1d-covered-misses") + on.value("l1d-stalling-misses"),
                         on.value("l1d-misses"))
        self.assertGreater(off.value("estimated-cycles"), 2 * on.value("estimated-cycles"))

    def test_every_named_cpu_has_its_caches(self):
        with open(support.SOURCE / "pmu-db/caches.csv") as table:
            for row in csv.DictReader(table):
                for model in row["models"].split():
                    counts = self.simulate("l2-misses", support.workload("bare"), caches=model)
                    self.assertIn(re.search("l2=[^,]*", row["caches"])[0], counts[0]["note"])

    def test_the_estimate_sees_a_gain_that_is_all_in_the_tlb(self):
        self.write("a.c", """
            static volatile char memory[STRIDE * 8192];
            int main(void) {
                for (int i = 0; i < 8192 * 100; i++)
                    (void)memory[i % 8192 * 7919 % 8192 * STRIDE];
            }""")
        found = []
        for stride in 4096 + 64, 64:
            self.command(support.need_program("cc"), "-O1", f"-DSTRIDE={stride}", "a.c")
            found.append(self.simulate("estimated-cycles,dtlb-misses", "./a.out", caches="zen4"))
        self.assertNear(found[0].value("dtlb-misses"), 8192 * 100, 1000)
        self.assertLess(found[1].value("dtlb-misses"), 1000)
        self.assertGreater(found[0].value("estimated-cycles"), 1.6 * found[1].value("estimated-cycles"))

    def test_regions_nest_in_each_thread(self):
        support.need(not support.is_sanitized(), "a program with a sanitizer cannot run in Valgrind")
        counts = self.simulate("dtlb-write-misses,page-faults", MARKED, "threads=2", "+a", "touch=3000",
                               "+b", "touch=2000", "-b", "-a", flags=["--regions", "--per-thread"])
        for region, part, pages in ("a", "", 5000), ("a", "self", 3000), ("a/b", "", 2000):
            rows = counts.where(event="dtlb-write-misses", region=region, part=part, scope="thread")
            self.assertEqual([row["status"] for row in rows], 2 * ["simulated"])
            for row in rows:
                self.assertNear(int(row["value"]), pages, 10)
        self.assertEqual(counts.value("calls", region="a/b", scope="total"), 2)
        self.assertEqual({row["value"] for row in counts.where(event="page-faults")}, {""})

    def test_a_region_has_its_own_misses(self):
        counts = self.simulate("l1d-read-misses", FLOW, "regions", flags=["--regions"])
        self.assertNear(counts.value("l1d-read-misses", region="loads", part=""), 1000, 2)


class Repeatable(SimulationTest):
    MORE = {f"EXTRA{n}": "value" for n in range(20)}

    def gate(self, *flags, status):
        for name, env in ("a.csv", {}), ("b.csv", self.MORE):
            self.pmuinfo("stat", "--simulate", *flags, "-o", name, "--", WORK, env=env)
        return self.pmuinfo("compare", "--results", "--fail-if", "instructions>0.1%", "a.csv", "b.csv",
                            status=status).stdout

    def test_a_gate_across_environments_is_undecided_and_says_why(self):
        self.assertRegex(self.gate(status=2), r"undecided: .*environment_variables=\d+ against.*--fixed-env")
        self.assertRegex(self.read("a.csv"), r"simulator_model=\d+ .*digest=[0-9a-f]{16}")

    def test_the_settings_of_compared_commands_leave_a_gate_decided(self):
        done = self.pmuinfo("compare", "--simulate", "--fail-if", "instructions>2%",
                            f"MODE=old '{WORK}'", f"MODE=fast '{WORK}'")
        self.assertIn("Gate instructions>2% passed", done.stdout)

    def test_a_fixed_environment_gives_the_same_counts(self):
        self.gate("--fixed-env", status=0)
        a, b = ([row["value"] for row in support.parse_csv(self.read(name))]
                for name in ("a.csv", "b.csv"))
        self.assertEqual(a, b)


class Profiles(SimulationTest):
    def setUp(self):
        super().setUp()
        support.need_analyze()

    def spins(self, *command):
        """How often spin() ran under each stack from main() on."""
        self.pmuinfo("record", "--simulate", "-e", "instructions", "-o", "x.folded", "--", *command)
        found = re.findall(r"^.*?;(main;.*spin) (\d+)$", self.read("x.folded"), re.M)
        return {stack: round(int(value) / (2 * ROUNDS)) for stack, value in found}

    def test_stacks_survive_longjmp_signals_and_coroutines(self):
        spins = self.spins(FLOW, "stacks")
        self.assertEqual(spins["main;stacks;spin"], 3)
        self.assertEqual([n for stack, n in spins.items() if stack.endswith(";handler;spin")], [1])
        self.assertRegex(self.read("x.folded"), r"coroutine_body;yielder;spin 20000\d\d\n")

    def test_clangs_dwarf_5_gives_lines_and_inlined_functions(self):
        self.write("a.c", "volatile int v;\nstatic inline void inner(void) { v++; }\n"
                          "int main(void) { for (int i = 0; i < 1000; i++) inner(); }\n")
        self.command(support.need_program("clang"), "-O1", "-gdwarf-5", "a.c")
        self.pmuinfo("record", "--simulate", "-e", "stores", "--", "./a.out")
        _, flat = self.pprof_top("simulated.pb.gz", "stores", "-lines")
        self.assertEqual([flat[row] for row in flat if re.search(r"^inner .*a\.c:2", row)], [1000])

    def test_every_event_adds_up_to_its_total_over_all_processes(self):
        flags = ["--simulate", "--fixed-env", "-e", "estimated-cycles,instructions,dtlb-misses"]
        command = ["--", FLOW, "forks"]
        counts = self.stat(*flags, *command)
        self.pmuinfo("record", *flags, "-o", "x.pb.gz", *command)
        for event in "estimated-cycles", "instructions", "dtlb-misses":
            self.assertEqual(self.pprof_top("x.pb.gz", event)[0], counts.value(event), event)
        self.assertEqual(len(set(re.findall(r"\bpid:\[(\d+)", self.pprof("-raw", "x.pb.gz")))), 5)

    def test_the_flame_graph_says_that_it_is_simulated(self):
        self.pmuinfo("record", "--simulate", "-o", "x.html", "--", FLOW, "spin")
        self.assertIn("spin", self.read("x.html"))
        self.assertIn("simulated in user mode", self.read("x.html"))

    def test_a_report_marks_each_total_and_gives_the_caches_once(self):
        self.pmuinfo("record", "--simulate", "-e", "l1d-misses,cache-misses", "--", STATIC_WORK)
        said = self.pmuinfo("report", "simulated.pb.gz").stdout
        self.assertRegex(said, r"l1d- +cache-\n.*\n( +[\d,]+){2} +\(all, simulated\)\n")
        said = self.pmuinfo("report", "simulated.pb.gz", "-e", "l1d-misses").stdout
        self.assertRegex(said, r"^l1d-misses: [\d,]+ \(simulated\)\n")
        self.assertEqual((said.count("simulated in user mode"), said.count("l1d=")), (1, 1))
        self.assertRegex(said, r"(?s)simulator_model=\d+.*digest=[0-9a-f]{16}")

    def test_unlike_profiles_are_not_combined_silently(self):
        for name, caches, env in [("a", "standard", {}), ("b", "llc=1M", {}),
                                  ("c", "standard", {"EXTRA": "1"})]:
            self.pmuinfo("record", "--simulate", "--caches", caches, "-e", "cache-misses",
                         "-o", f"{name}.pb.gz", "-o", f"{name}.folded", "--", STATIC_WORK, env=env)
        self.write("measured.csv", "event,value,unit,status\ncache-misses,5,,counted\n")
        self.pmuinfo("convert", "measured.csv", "-o", "measured.pb.gz")
        for other, expected in [("a.pb.gz", []), ("a.folded", []), ("b.pb.gz", ["caches differ"]),
                                ("b.folded", ["caches differ"]), ("measured.pb.gz", ["only some"]),
                                ("c.pb.gz", ["differ: environment_variables"])]:
            for flags in ["--base"], []:
                said = " ".join(self.pmuinfo("report", "a.pb.gz", *flags, other).stdout.split())
                self.assertEqual(re.findall(r"caches differ|only some|differ: \w+", said), expected,
                                 (other, flags))

    def test_regions_are_the_stacks_of_their_profile(self):
        support.need(not support.is_sanitized(), "a program with a sanitizer cannot run in Valgrind")
        self.pmuinfo("stat", "--simulate", "--regions", "-e", "dtlb-write-misses", "-o", "x.pb.gz",
                     "--", MARKED, "+a", "touch=3000", "+b", "touch=2000", "-b", "-a")
        _, flat = self.pprof_top("x.pb.gz", "dtlb-write-misses")
        self.assertNear(flat["a"], 3000, 10)
        self.assertNear(flat["b"], 2000, 10)
        self.assertRegex(self.pmuinfo("report", "x.pb.gz").stdout, r"[\d,]+ +2 +\(all, simulated\)")

    def test_one_run_gives_several_formats_with_the_same_values(self):
        names = "x.folded", "x.callgrind", "x.pb.gz"
        self.pmuinfo("record", "--simulate", "-e", "instructions,loads",
                     *(f"--output={name}" for name in names), "--", FLOW, "spin")
        total, flat = self.pprof_top("x.pb.gz", "instructions")
        self.assertRegex(self.read("x.folded"), rf"main;spin {flat['spin']}\n")
        self.assertRegex(self.read("x.callgrind"), rf"(summary|totals): {total}\b")
        self.assertIn("spin", self.read("x.callgrind"))

    def test_omitted_callers_are_reported(self):
        self.write("a.c", """
            void spin(void) { for (volatile int i = 0; i < 1000000; i++) {} }
            void odd(int depth);
            void even(int depth) { depth ? odd(depth - 1) : spin(); }
            void odd(int depth) { even(depth - 1); }
            int main(void) { even(1200); spin(); spin(); spin(); spin(); }""")
        self.command(support.need_program("cc"), "a.c")
        said = self.pmuinfo("record", "--simulate", "-e", "instructions", "--", "./a.out").stderr
        share = re.search(r"([\d.]+)% of instructions.*callers omitted", said)
        self.assertNear(float(share[1]), 20, 1)  # one spin of five is deeper than 1,000 frames
        self.assertIn(share[0], self.pmuinfo("report", "simulated.pb.gz").stdout.replace("\n", " "))

    def test_a_partial_profile_gives_its_cause_once(self):
        self.pmuinfo("record", "--simulate", "--", support.workload("wide-vector"),
                     status=128 + signal.SIGILL)
        said = " ".join(self.pmuinfo("report", "simulated.pb.gz").stdout.split())
        self.assertEqual((said.count("partial"), said.count("does not know the instruction")), (1, 1))

    def test_a_go_program_has_the_stacks_of_its_goroutines(self):
        self.write("a.go", """
            package main
            var cell int
            //go:noinline
            func store(n int) { cell = n }
            //go:noinline
            func work(done chan bool) {
                for i := 0; i < 1000000; i++ { store(i) }
                done <- true
            }
            func main() {
                done := make(chan bool)
                for i := 0; i < 4; i++ { go work(done) }
                for i := 0; i < 4; i++ { <-done }
            }""")
        self.command(support.need_program("go"), "build", "-o", "a", "a.go",
                     env={"GOCACHE": self.dir / "cache", "GOTOOLCHAIN": "local", "HOME": self.dir})
        said = self.pmuinfo("record", "--simulate", "-e", "stores", "-o", "x.folded", "--", "./a")
        self.assertNotRegex(said.stderr, "omitted|partial")
        stores = re.findall(r"^(.*);main\.store (\d+)$", self.read("x.folded"), re.M)
        self.assertEqual(sum(int(value) for _, value in stores), 4_000_000)
        self.assertNear(sum(int(value) for stack, value in stores if stack.endswith(";main.work")),
                        4_000_000, 1000)

    def test_the_start_of_a_coroutine_is_no_omission(self):
        said = self.pmuinfo("record", "--simulate", "-o", "x.folded", "--", FLOW, "stacks").stderr
        self.assertNotIn("omitted", said + self.read("x.folded"))
        self.assertRegex(self.read("x.folded"), r"\[switched stack\];.*coroutine_body;yielder;spin")

    def test_threads_past_the_limit_are_merged_and_keep_their_counts(self):
        said = self.pmuinfo("record", "--simulate", "-e", "instructions", "-o", "x.folded",
                            "-o", "x.pb.gz", "--", FLOW, "short-threads", env={"N_THREADS": "8000"})
        kept = int(re.search(r"only ([\d,]+) threads have ids", said.stderr)[1].replace(",", ""))
        self.assertIn(kept, range(2001, 8000))
        self.assertIn("[other threads]", self.pmuinfo("report", "--by", "thread", "x.pb.gz").stdout)
        calls = re.findall(r";do_nothing (\d+)$", self.read("x.folded"), re.M)
        self.assertEqual(sum(map(int, calls)) % 8000, 0)
        self.assertTrue(calls)
        self.assertRegex(self.read("x.folded"), r"main;short_threads;spin 20000\d\d\n")

    def test_refusals(self):
        for args, words in [(["-o", "x.data"], "perf.data"), (["-a"], "--all-cpus"),
                            (["-o", "callgrind.out.1"], "give --format"),
                            (["-e", "instructions,cycles"], "cycles")]:
            result = self.pmuinfo("record", "--simulate", *args, "--", WORK, "say", "ran", status=125)
            self.assertIn(words, result.stderr)
            self.assertEqual((result.stdout, os.listdir(self.dir)), ("", ["tmp"]))

    def test_a_machine_without_a_pmu_points_to_the_simulator(self):
        result = self.pmuinfo("record", "-e", "cache-misses", "--", STATIC_WORK, status=None)
        support.need(result.status, "this machine has a PMU")
        self.assertIn("pmuinfo record --simulate -e cache-misses", result.stderr)
        self.pmuinfo("record", "--simulate=auto", "-e", "cache-misses", "--", STATIC_WORK)
        self.assertGreater(self.pprof_top("simulated.pb.gz", "cache-misses")[0], 0)


class Processes(SimulationTest):
    def test_a_fork_does_not_copy_its_parents_counts(self):
        counts = self.simulate("instructions", WORK, "loop", ROUNDS, "children", 2, "loop", ROUNDS,
                               "children", 2, "threads", 2, "loop", ROUNDS)
        self.assertLoops(counts, 1 + 2 + 2 * 2 * 2, 1)

    def test_a_chain_of_execs_keeps_every_link(self):
        link = [WORK, "loop", ROUNDS, "exec"]
        counts = self.simulate("instructions", *link, *link, WORK, "loop", ROUNDS)
        self.assertLoops(counts, 3, 3)

    def test_a_program_that_runs_itself_again_through_proc(self):
        counts = self.simulate("instructions", WORK, "loop", ROUNDS, "exec", "/proc/self/exe",
                               "loop", ROUNDS)
        self.assertLoops(counts, 2, 2)

    def test_a_shell_in_another_folder_and_environment(self):
        loop = shlex.join(map(str, [STATIC_WORK, "loop", ROUNDS]))
        counts = self.simulate("instructions", "env", "-i", "/bin/sh", "-c",
                               f"cd /\n{loop} | {loop}\n# \ntotals: 1 2>&-\n{loop}")
        self.assertLoops(counts, 3, 3)

    def test_posix_spawn(self):
        awk = support.need_program("awk")
        loop = shlex.join(map(str, ["exec", STATIC_WORK, "loop", 5 * ROUNDS]))
        counts = self.simulate("instructions", awk, f'BEGIN {{ system("{loop}") }}')
        self.assertLoops(counts, 5, 6)

    def test_every_way_to_make_a_process_counts_it_once(self):
        for program in FLOW, support.workload("control-flow-static"):
            counts = self.simulate("instructions", program, "forks", flags=["--per-process"])
            values = [int(row["value"]) for row in counts.where(scope="process")]
            self.assertEqual(sorted(value // (2 * ROUNDS) for value in values), [1, 1, 1, 1, 2])
            self.assertEqual(sum(values), counts.value("instructions", scope="total"))
            self.assertEqual({row["status"] for row in counts}, {"simulated"})

    def test_two_thousand_threads_have_a_row_each(self):
        counts = self.simulate("instructions", FLOW, "threads", flags=["--per-thread"])
        rows = counts.where(scope="thread")
        self.assertEqual(len({row["id"] for row in rows}), 2001)
        self.assertEqual(sum(int(row["value"]) for row in rows),
                         counts.value("instructions", scope="total"))

    def test_threads_take_the_places_of_others_after_a_signal_and_a_fork(self):
        counts = self.simulate("instructions", FLOW, "thread-rounds", flags=["--per-thread"])
        self.assertEqual(len(counts.where(scope="thread")), 1 + 10 + 20 + 1 + 1 + 40)
        self.assertEqual({row["status"] for row in counts}, {"simulated"})
        self.assertEqual(counts.value("instructions", scope="total") // (2 * ROUNDS), 2)

    def test_a_thread_past_the_limit_is_named_as_the_cause(self):
        counts = self.simulate("instructions", FLOW, "threads", env={"N_THREADS": "4096"},
                               status=None)
        self.assertEqual(counts.row("instructions")["status"], "partial")
        self.assertIn("more than 4,096 threads", counts.row("instructions")["note"])

    def test_too_many_mappings_are_named_as_the_cause(self):
        counts = self.simulate("instructions", FLOW, "mappings", status=1)
        self.assertEqual(counts.row("instructions")["status"], "partial")
        self.assertIn("too many mappings", counts.row("instructions")["note"])

    def test_running_out_of_memory_is_not_taken_for_a_crash_of_the_command(self):
        def run(mib):
            return self.pmuinfo("stat", "--simulate", "-e", "instructions", "--", "sh", "-c",
                                f'ulimit -v {mib * 1024}; exec "$0"', STATIC_WORK, status=None)

        failures = [result.stderr for mib in range(40, 120, 10) if (result := run(mib)).status]
        self.assertIn("ended by Valgrind: out of memory", "".join(failures))
        for said in failures:
            self.assertIn("partial", said)

    def test_a_process_that_is_killed_keeps_its_counts(self):
        for events in "instructions", "instructions,l1d-misses":
            counts = self.simulate(events, FLOW, "killed", flags=["--wait-children"],
                                   status=128 + signal.SIGKILL)
            self.assertLoops(counts, 1, 1)

    def test_a_program_that_writes_to_valgrinds_log_is_counted_to_its_end(self):
        self.write("a.c", """
            #include <unistd.h>
            #include <valgrind.h>
            int main(int argc, char **argv) {
                VALGRIND_PRINTF("a whole line\\n");
                return execv(argv[1], argv + 1);
            }""")
        flags = self.command(support.need_program("pkg-config"), "--cflags", "valgrind", status=None)
        support.need(flags.status == 0, "pkg-config does not find Valgrind's headers")
        self.command(support.need_program("cc"), *flags.stdout.split(), "a.c")
        self.assertLoops(self.simulate("instructions", "./a.out", STATIC_WORK, "loop", ROUNDS), 1, 2)

    def test_a_program_goes_on_after_a_fault(self):
        self.assertLoops(self.simulate("instructions,l1d-misses", FLOW, "fault"), 0, 1)

    def test_the_command_outlives_pmuinfo(self):
        os.mkfifo(self.dir / "go")
        stat = self.start(support.PMUINFO, "stat", "--simulate", "--", "sh", "-c",
                          "exec 3<>go; echo ready; read x <&3; /bin/echo >done")
        stat.stdout.readline()
        stat.kill()
        self.write("go", "\n")
        self.wait_until(lambda: (self.dir / "done").exists())
        self.finish(stat, None)
        self.assertEqual(os.listdir(self.dir / "tmp"), [])

    def test_a_background_job_lives_on(self):
        os.mkfifo(self.dir / "go")
        counts = self.simulate("instructions", "sh", "-c",
                               "(read x <go; /bin/echo >done; :) >/dev/null 2>&1 &")
        self.assertIn("still running", counts.row("instructions")["note"])
        self.write("go", "\n")
        self.wait_until(lambda: (self.dir / "done").exists() and self.read("done") == "\n")

    def test_a_process_that_cannot_send_its_counts_is_partial(self):
        row = self.simulate("l1d-misses", support.workload("no-sendto")).row("l1d-misses")
        self.assertEqual(row["status"], "partial")
        self.assertIn("1 process lost the connection", row["note"])

    def test_an_unknown_instruction_is_named_as_the_cause(self):
        counts = self.simulate("instructions", support.workload("wide-vector"),
                               status=128 + signal.SIGILL)
        self.assertEqual(counts.row("instructions")["status"], "partial")
        self.assertRegex(counts.row("instructions")["note"], "does not know the instruction .*wide-vector")

    def test_the_command_keeps_its_streams_and_status(self):
        self.write(".valgrindrc", "--no-such-option\n")
        counts = self.simulate("instructions", STATIC_WORK, "say", "hello", "exit", 3, status=3,
                               env={"VALGRIND_OPTS": "-v"}, unprivileged=True)
        self.assertEqual((counts.result.stdout, counts.result.stderr), ("hello\n", ""))

    def test_progress_neither_erases_nor_joins_the_commands_output(self):
        shown = support.on_terminal(self, support.PMUINFO, "stat", "--simulate", "--", "sh", "-c",
                                    "echo before; head -c1 >/dev/null; echo after",
                                    env={"TERM": "xterm"}, cue="running")
        self.assertRegex(shown, r"^before\r\n(pmuinfo: simulated [^\r\033]* running\r\n)+after\r\n")

    def test_sigterm_is_passed_on_and_the_counts_are_kept(self):
        stat = self.start(support.PMUINFO, "stat", "--simulate", "-e", "instructions", "-o", "x.csv",
                          "--", STATIC_WORK, "loop", ROUNDS, "say", "ready", "sleep", 100_000)
        stat.stdout.readline()
        stat.terminate()
        self.finish(stat, 128 + signal.SIGTERM)
        self.assertLoops(support.Counts(support.parse_csv(self.read("x.csv"))), 1, 1)


class Refusals(SimulationTest):
    def refusal(self, *args, status=125, **options):
        result = self.pmuinfo("stat", *args, status=status, **options)
        self.assertEqual(result.stdout, "")
        self.assertEqual(os.listdir(self.dir / "tmp"), [])
        return result.stderr

    def test_a_command_that_cannot_be_run(self):
        self.write("plain", "")
        self.write("script", "#!/no/such/shell\n", 0o755)
        self.assertIn("'no-such'", self.refusal("--simulate", "no-such", status=127))
        self.assertIn("'./plain'", self.refusal("--simulate", "./plain", status=126))
        self.assertIn("bad interpreter", self.refusal("--simulate", "./script", status=126))

    def test_a_build_without_valgrind_says_what_to_install(self):
        shutil.copy(support.PMUINFO, self.dir / "alone")
        result = self.command(self.dir / "alone", "stat", "--simulate", WORK, "say", "ran", status=None)
        support.need(result.stdout == "", "the tracer of an installed pmuinfo was found")
        self.assertEqual(result.status, 125)
        self.assertIn("install them (valgrind on Debian", result.stderr)

    def test_a_low_limit_on_the_size_of_files_is_named(self):
        result = self.command("sh", "-c", 'ulimit -f 1000; exec "$@"', "sh", support.PMUINFO, "stat",
                              "--simulate", WORK, status=125)
        self.assertIn("raise 'ulimit -f'", result.stderr)

    def test_a_full_disk_is_named(self):
        self.assertIn("No space left", self.refusal("--simulate", "-o", "/dev/full", "--format",
                                                    "csv", STATIC_WORK))

    def test_bad_options(self):
        for args, words in [
            (["--simulate=maybe"], "auto"),
            (["--simulate", "--caches", "l1d=32K:12"], "ways cannot be of equal size"),
            (["--simulate", "--caches", "zen9"], "zen4"),
            (["--simulate", "--caches", "zen4,l9=1M"], "l9=1M"),
            (["--simulate", "--caches", "standard", "-e", "l2-misses"], "no L2"),
            (["--simulate", "--region-calls"], "--region-calls"),
            (["--fixed-env"], "--simulate"),
            (["-e", "estimated-cycles"], "--simulate"),
            (["--caches", "standard"], "--simulate"),
            (["--simulate", "-I", "10"], "--interval"),
            (["--simulate", "-a"], "--all-cpus"),
            (["--simulate", "-e", "cycles"], "cycles"),
            (["--simulate", "--strict", "-e", "instructions,page-faults"], "page-faults"),
        ]:
            self.assertIn(words, self.refusal(*args, "--", WORK, "say", "ran"), args)


class Automatic(SimulationTest):
    def has_pmu(self):
        return self.pmuinfo("stat", "-e", "instructions", "true", status=None).status == 0

    def test_events_that_can_be_counted_are(self):
        support.need_counting()
        counts = self.stat("--simulate=auto", "-e", "page-faults:u", "--", WORK, "touch", 1000)
        self.assertEqual(counts.row("page-faults:u")["status"], "counted")

    def test_it_simulates_only_for_want_of_a_pmu(self):
        counts = self.stat("--simulate=auto", "-e", "instructions:u", "--", STATIC_WORK)
        self.assertEqual(counts.row("instructions:u")["status"],
                         "counted" if self.has_pmu() else "simulated")

    def test_the_command_that_a_refusal_prints_works(self):
        support.need(not self.has_pmu(), "this machine has a PMU")
        refusal = self.pmuinfo("stat", "-e", "cache-misses", "--", STATIC_WORK, "say", "it's on",
                               status=125).stderr
        advice = refusal[refusal.index("pmuinfo stat --simulate"):].splitlines()[0]
        result = self.command("sh", "-c", advice, env={"PATH": f"{support.BUILD}:{self.env['PATH']}"})
        self.assertEqual(result.stdout, "it's on\n")
        self.assertIn("simulated", result.stderr)
