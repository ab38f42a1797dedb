"""The longer jobs when an allocation fails: they give up and say why, or their result is whole.

Each job fails at a few of the places that allocate, or with SWEEP_PLACES=all at each in turn.
The sanitizers, where they are built in, find the leaks.
"""

import os
import random
import re
import sys

import support
from measure import test_symbol_index
from measure.test_runtimes import RUNTIME
from support import BUILD, SOURCE, WORK, workload

PMUINFO, ANALYZE = BUILD / "failing-pmuinfo", BUILD / "failing-analyze"
CASES = SOURCE / "tests/fuzz/cases"
PLACES = os.environ.get("SWEEP_PLACES", "4")
OLD = "precious"
NO_MEMORY = "(?i)out of memory|allocate memory|memory ran out"
FAULTS = ("-e", "page-faults:u")
HERE = ("--remote", "sh -c")


def cells(*names):
    return lambda text: [[row[name] for name in names] for row in support.parse_csv(text)]


class Allocations(support.TestCase):
    def setUp(self):
        support.need_analyze()

    def attempt(self, place, argv, output, **options):
        self.write(output, OLD)
        # The size of the environment moves the command's stack, and so its simulated misses.
        return self.command(*argv[:2], "-o", output, *argv[2:], status=None,
                            env={"FAKE_FAIL_PLACE": place, "PAD": "x" * (10 - len(str(place)))}, **options)

    def sweep(self, *argv, output="out.csv", facts=str, before=lambda: None, **options):
        """`facts` gives what must not vary, from the text of the output."""
        before()
        whole = self.attempt(10**9, argv, output, **options)
        self.assertEqual(whole.status, 0, whole.stderr)
        truth = facts(self.read(output))
        self.assertTrue(truth)
        places = range(1, int(re.search(r"places that allocate: (\d+)", whole.stderr)[1]) + 1)
        for place in places if PLACES == "all" else random.Random(1).sample(
                places, min(int(PLACES), len(places))):
            with self.subTest(argv[1], place=place):
                before()
                result = self.attempt(place, argv, output, **options)
                if result.status == 0 and not re.search(NO_MEMORY, result.stderr + self.read(output)):
                    self.assertEqual(facts(self.read(output)), truth, result.stderr)
                elif result.status:
                    self.assertIn(result.status, (2, 125), result.stderr)
                    self.assertRegex(result.stderr, NO_MEMORY)
                    if self.read(output) != OLD and " is partial" not in result.stderr:
                        self.assertEqual(facts(self.read(output)), truth, result.stderr)

    def leaves(self, *names):
        """For a recording, whose numbers vary: those of the names that it has."""
        return lambda text: [name for name in names if name in text]

    def test_simulated_counts(self):
        support.need_simulator()
        self.sweep(PMUINFO, "stat", "--simulate", "--", workload("bare"), facts=cells("event", "value"))

    def test_simulated_profile(self):
        support.need_simulator()
        self.sweep(ANALYZE, "record", "--simulate", "--mem", "--", workload("bare"),
                   output="out.folded")

    def test_reports_of_data_sharing_and_source(self):
        support.need_simulator()
        self.pmuinfo("record", "--simulate", "--mem", "-o", "p.pb.gz", "--", workload("objects"), "false")
        for view in ("--by", "data"), ("--sharing",), ("--source", "write_to"):
            self.sweep(ANALYZE, "report", *view, "p.pb.gz", output="out.txt")

    def test_sampled_data(self):
        support.need_counting()
        self.pmuinfo("record", "--mem", *FAULTS, "-c", 8, "--", workload("addresses"), "faults", "mapped")
        self.sweep(ANALYZE, "report", "--by", "field", "--no-lines", "perf.data")

    def test_function(self):
        support.need_counting()
        self.sweep(ANALYZE, "stat", *FAULTS, "--function", "main", "--", WORK, "touch", 10,
                   facts=cells("event", "region", "status"))

    def test_off_cpu(self):
        support.need_counting()
        self.sweep(ANALYZE, "record", "--off-cpu", "--no-lines", "--", "sleep", 0.05,
                   output="out.folded", facts=self.leaves("off-cpu", "nanosleep"))

    def test_jitdump(self):
        support.need_counting()
        support.need(os.uname().machine == "x86_64", "the generated code is x86-64")
        self.pmuinfo("record", "-e", "cpu-clock:u", "-F", 100, "--", sys.executable, "-S", "-c", RUNTIME)
        self.sweep(ANALYZE, "report", "--no-lines", "perf.data")

    def test_top_down(self):
        self.env["FAKE_MACHINE"] = "neoverse-v3"
        self.sweep(BUILD / "tests/fake/pmuinfo-fake", "stat", "--td-level", 2, "--", "true",
                   facts=cells("event", "parent", "status"))

    def test_system_traces(self):
        self.sweep(ANALYZE, "query", "select * from thread_state", CASES / "ftrace/good-system")
        self.sweep(ANALYZE, "convert", CASES / "ftrace/good-system", output="out.pftrace")
        self.sweep(ANALYZE, "query", "--analysis", "android_mem", CASES / "ftrace/good-android")

    def test_callgrinds_format(self):
        self.sweep(ANALYZE, "convert", CASES / "callgrind-profile/good-calls", output="out.callgrind")

    def test_index(self):
        self.env["PMUINFO_INDEX"] = index = self.dir / "index"
        search = PMUINFO, "list", "--model", "neoverse-n1", "refill"
        self.sweep(*search, before=lambda: [path.unlink() for path in index.glob("*")])
        self.sweep(*search, before=lambda: list(index.glob("*")) or self.pmuinfo(*search[1:]))

    def test_index_of_symbols(self):
        support.need_counting()
        self.env["PMUINFO_INDEX"] = index = self.dir / "index"
        test_symbol_index.build(self, "inner")
        record = ANALYZE, "record", "-e", "page-faults", "-c", 1, "--", "./a.out"
        options = {"output": "out.folded", "facts": self.leaves("main;inner", "execve")}
        self.attempt(10**9, record, "out.folded")
        whole = {path: path.read_bytes() for path in index.glob("symbols-*")}
        self.assertTrue(whole)

        def check_and_remove():
            for path in index.glob("symbols-*"):
                self.assertTrue(path.read_bytes() == whole[path], path)
                path.unlink()

        self.sweep(*record, **options)
        self.sweep(*record, before=check_and_remove, **options)

    def test_another_machine(self):
        support.need_counting()
        support.need((BUILD / f"pmuinfo-agent-{os.uname().machine}").exists(), "no agent was built")
        self.env["TMPDIR"] = self.env["XDG_RUNTIME_DIR"] = self.dir
        self.sweep(PMUINFO, "stat", *HERE, *FAULTS, "--", "true", facts=cells("event", "status"))
        self.sweep(ANALYZE, "record", *HERE, *FAULTS, "-c", 1, "--no-lines", "--", WORK, "touch", 10,
                   output="out.folded", facts=self.leaves("touch"))
