"""Saved results are paired with their like, and the order of their rows does not matter."""

import csv
import io
import json
import random

import browser
import support
from saved import COLUMNS, event, metric, table
from support import WORK, Counts

FAKE = support.BUILD / "tests/fake/pmuinfo-fake"
GATE = "--fail-if", "x>2%"


def result(command, value, start=1, **cells):
    """Three runs, 0.1% apart."""
    return [event("x", value + value // 1000 * (run - 2), run=run, command=command,
                  start=f"20270102T0930{start:02}.000000000Z", **cells) for run in (1, 2, 3)]


def reordered(text, reorder):
    header, *rows = csv.reader(io.StringIO(text))
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([header, *reorder(rows)])
    return out.getvalue()


def by_value(rows):
    return sorted(rows, key=lambda row: float(row[1] or 0))


class Saved(support.TestCase):
    def compare(self, old, new, *args, **options):
        self.write("old.csv", table(old))
        self.write("new.csv", table(new))
        return self.pmuinfo("compare", "--results", "old.csv", "new.csv", *args, **options)

    def gates(self, old, new, status):
        rows = Counts(self.compare(old, new, *GATE, "--format=csv", status=status).csv())
        return {row["benchmark"]: row["gate"] for row in rows.where(run="", position=2)}


class Pairs(Saved):
    OLD = result("./a", 1000) + result("./b", 100000, 2)
    NEW = result("./b", 100000, 3) + result("./a", 1049, 4)

    def test_appended_benchmarks_are_not_averaged(self):
        support.need_counting()
        for form in "csv", "json":
            for name, pages in ("old", 4000), ("new", 4204):
                for words in ["env", WORK, "touch", 9000], ["sh", "-c", f'exec "{WORK}" touch $PAGES']:
                    self.pmuinfo("stat", "-r", 3, "-e", "page-faults", "--append", "-o", f"{name}.{form}",
                                 "--", *words, env={"PAGES": str(pages)})
        for old, new in ("csv", "json"), ("json", "csv"):
            rows = Counts(self.pmuinfo("compare", "--results", f"old.{old}", f"new.{new}", "--format=csv",
                                       "--fail-if", "page-faults>2%", status=1).csv()).where(run="", position=2)
            self.assertEqual([(row["benchmark"][:3], row["runs"], row["gate"]) for row in rows],
                             [("env", "3", "passed"), ("sh ", "3", "failed")])

    def test_a_command_is_one_short_line_that_differs_if_its_end_does(self):
        support.need_counting()
        for end in "ab":
            self.pmuinfo("stat", "-e", "task-clock", "--append", "-o", "c.csv", "true", "1\n2", "x" * 5000, end)
        commands = {row["command"] for row in support.parse_csv(self.read("c.csv"))}
        self.assertEqual(len(commands), 2)
        for command in commands:
            self.assertRegex(command, r"^true '1\\x0a2' x{1000,1024}\.\.\. #[0-9a-f]{8}$")

    def test_json_of_the_first_release_is_paired_by_its_commands(self):
        def document(program, value):
            return json.dumps({"format": "pmuinfo-counts", "version": 1, "notes": ["a note"],
                               "counts": [event("x", value, run=run) for run in (1, 2)],
                               "run": {"command": [program]}})

        self.write("old.json", document("./a", 1000) + document("./b", 100000))
        self.write("new.json", document("./b", 100000) + document("./a", 1049))
        text = self.pmuinfo("compare", "--results", "old.json", "new.json", *GATE, status=1).stdout
        self.assertIn("failed: for ./a, B changed by +4.9%", text)

    def test_every_output_names_the_benchmarks(self):
        text = self.compare(self.OLD, self.NEW, *GATE, status=1).stdout
        self.assertRegex(text, r"Benchmark ./a\n.* 1,000.*\n.* 1,049.*\+4\.9%.*\n\n  Benchmark ./b\n")
        self.assertRegex(self.compare(self.OLD, self.NEW, "--format=markdown").stdout, r"\| \./b +\| x +\| A")
        for name in "saved.csv", "saved.json":
            self.compare(self.OLD, self.NEW, "-o", name)
            self.assertEqual(self.pmuinfo("compare", "--results", name, *GATE, status=1).stdout, text)
        support.need_analyze()
        rows = self.pmuinfo("query", "--format=csv", "select benchmark from comparison where value = 1049",
                            "saved.csv").csv()
        self.assertEqual(rows, [{"benchmark": "./a"}])
        self.compare(self.OLD, self.NEW, "-o", "page.html")
        self.assertEqual(browser.open_page(self, self.dir / "page.html").texts("h2"), ["./a: x", "./b: x"])

    def test_pages_and_summaries_hide_the_values_of_settings(self):
        old = result("env KEY=secret1 ./a", 1000) + result("env KEY=secret2 ./a", 5000, 2)
        for form in "markdown", "html":
            text = self.compare(old, old[:3], *GATE, "--format", form, status=2).stdout
            self.assertNotIn("secret", text)
            self.assertIn("for env KEY=... ./a #2, B has no value", text)
        support.need_analyze()
        self.write("job.csv", table([event("x", 5, rank=rank, command=f"env KEY=secret ./{rank}")
                                     for rank in (0, 1)], ranks=2))
        for form in "markdown", "html":
            text = self.pmuinfo("report", "job.csv", "--format", form).stdout
            self.assertNotIn("secret", text)
            self.assertIn("different commands", text)

    def test_two_programs_are_paired_by_their_arguments(self):
        self.assertEqual(self.gates(result("./old input", 1000), result("./new other", 1049), 1), {"": "failed"})
        self.assertEqual(self.gates(result("'./an old' 1", 1000) + result("'./an old' 2", 5000, 2),
                                    result("./new 2", 5000) + result("./new 1", 1049, 2), 1),
                         {"'./an old' 1": "failed", "'./an old' 2": "passed"})

    def test_a_benchmark_without_its_pair_is_undecided(self):
        self.assertEqual(self.gates(self.OLD, result("./a", 1000) + result("./c", 100000, 2), 2),
                         {"./a": "passed", "./b": "undecided", "./c": "undecided"})

    def test_machines_and_methods_are_kept_apart(self):
        for column, one, other in [("host", "h1", "h2"), ("model", "zen3", "zen4"),
                                   ("method", "source=counters", "source=counters target=cpus")]:
            old = result("./a", 1000, **{column: one}) + result("./a", 9000, 2, **{column: other})
            new = result("./a", 9000, **{column: other}) + result("./a", 1049, 2, **{column: one})
            self.assertEqual(self.gates(old, new, 1), {f"./a [{one}]": "failed", f"./a [{other}]": "passed"})

    def test_another_cpu_decides_no_gate_unless_simulated(self):
        def gate(status, exit_status):
            return self.gates(result("./a", 1000, model="zen3", host="h1", status=status),
                              result("./a", 1000, model="zen4", host="h2", status=status), exit_status)[""]

        self.assertEqual((gate("counted", 2), gate("simulated", 0)), ("undecided", "passed"))
        self.gates(result("./a", 1000, host="h1"), result("./a", 1000, host="h2"), 0)

    def test_a_failure_touches_only_its_benchmark(self):
        new = result("./a", 1000) + result("./b", 100000, 2, causes="command-failed")
        self.assertEqual(self.gates(self.OLD, new, 2), {"./a": "passed", "./b": "undecided"})

    def test_a_failure_touches_the_regions_that_its_run_did_not_reach(self):
        def runs(count):
            return [event("x", 500, command="./a", start=f"T{start:03}", region=region)
                    for start in range(count) for region in ("setup", "solve")] + result("./b", 1000)

        crash = [event("x", 500, command="./a", start="U", region="setup", causes="command-failed")]
        gate = "--fail-if", "x in solve>2%"
        self.assertIn("for ./a, B's command failed", self.compare(runs(99), runs(99) + crash, *gate, status=2).stdout)
        self.compare(runs(99), runs(99) + crash, *gate, "--ignore-failure")

    def test_values_that_both_miss_an_unknown_amount_pass_no_gate(self):
        for cause in ("hidden-tasks kernel-only cpu-offline cpu-online read-failed code-not-simulated "
                      "left-running late-process late-threads not-inherited too-short never-scheduled "
                      "no-free-counter clock-failed unsupported denied no-resources ended-in-region "
                      "region-not-ended ranks-missing uneven-core-types function-inlined "
                      "connection-lost input-consumed not-recorded not-started runs-missing").split():
            rows = result("./a", 1000, status="partial", causes=cause)
            self.assertIn("undecided: between A and B, both values miss an unknown part",
                          self.compare(rows, rows, *GATE, status=2).stdout)
        for cause in "no-kernel-mode", "kernel-not-simulated":
            rows = result("./a", 1000, status="partial", causes=cause)
            self.compare(rows, rows, *GATE)

    def test_a_gate_covers_its_region_wherever_it_is_nested(self):
        def rows(nested):
            return [row for region, value in [("leaf", 1000), ("a", 9000), ("a/b", 9000), ("a/b/leaf", nested),
                                              ("a/subleaf", 9 * nested)]
                    for row in result("./a", value, region=region)]

        said = self.compare(rows(1000), rows(2000), "--fail-if", "x in leaf>2%", status=1).stdout
        self.assertIn("failed: in a/b/leaf, B changed by +100", said)
        self.assertIn("passed: B changed by 0.00%", said)
        self.assertEqual(said.count("Gate"), 2)
        self.compare(rows(1000), rows(2000), "--fail-if", "x in b/leaf>2%", status=1)
        self.compare(rows(1000), rows(2000), "--fail-if", "x in b>2%")

    def test_a_count_never_falls_by_more_than_all_of_it(self):
        old = [event("x", 1000, status="simulated")]
        new = [event("x", value, status="simulated", run=run) for run, value in enumerate([1, 1, 900], 1)]
        for rows in new, [event("x", 300, status="simulated", runs=3, stddev=519)]:
            changes = Counts(self.compare(old, rows, "--format=csv").csv()).where(run="", position=2)
            self.assertEqual([float(row["change_low_percent"]) for row in changes], [-100])

    def test_facts_may_be_in_any_order_up_to_their_limit(self):
        for count, status in (64, 0), (65, 2):
            facts = [f"f{n}=1" for n in range(count)]
            self.gates(result("./a", 1000, method=" ".join(facts)),
                       result("./a", 1000, method=" ".join(reversed(facts))), status)

    def test_a_saved_comparison_has_the_same_limit_on_benchmarks(self):
        rows = [event("x", 5, command=f"./bench {n}") for n in range(1000)]
        self.compare(rows, rows, "-o", "saved.csv")
        self.pmuinfo("report", "saved.csv", "--format=markdown")
        text = self.read("saved.csv")
        self.write("saved.csv", text + text.splitlines(True)[1].replace("./bench", "./other"))
        self.assertIn("at most 1000 benchmarks", self.pmuinfo("report", "saved.csv", status=2).stderr)

    def test_runs_with_two_formulas_have_no_mean(self):
        plain = [metric("m", 50, "page-faults", run=run) for run in (1, 2)]
        scaled = [metric("m", 50000, "page-faults * 1000", run=run) for run in (1, 2)]
        for new in plain + scaled, scaled + plain:
            text = self.compare(plain, new, "--fail-if", "m>2%", status=2).stdout
            self.assertIn("warning: new.csv: m has no mean", text)
            self.assertIn("undecided: B has no value: its runs have different formulas", text)

    def test_a_mean_is_never_taken_for_a_run(self):
        support.need_counting()
        for name in "m.json", "m.csv":
            stat = "stat", "-r", 4, "-e", "page-faults", "-o", name, "--columns"
            self.pmuinfo(*stat, "event,value,unit,status", "true")
            self.assertIn(f"{name}: its rows repeat, and no column tells a mean from its runs",
                          self.pmuinfo("compare", "--results", name, name, status=2).stderr)
            for column in "run", "runs":
                self.pmuinfo(*stat, f"event,value,status,{column}", "true")
                self.assertIn("(4 runs)", self.pmuinfo("compare", "--results", name, name).stdout)

    def test_saved_means_are_pooled(self):
        # The means of 1, 2, 3 and of 5, 6, 7, and one more run: the variance of all seven is 14/3.
        rows = [event("x", 2, runs=3, stddev=1, start="1"), event("x", 6, runs=3, stddev=1, start="2"),
                event("x", 4, start="3")]
        row = Counts(self.compare(rows, rows, "--format=csv").csv()).row("x", position=1)
        self.assertEqual((row["value"], row["runs"]), ("4", "7"))
        self.assertAlmostEqual(float(row["stddev"]) ** 2, 14 / 3)

    def test_a_mean_without_its_spread_passes_no_gate(self):
        self.assertEqual(self.gates(*[[event("x", 2, runs=3)]] * 2, 2), {"": "undecided"})


class Order(Saved):
    def setUp(self):
        support.need_analyze()

    def fake(self, *args):
        self.command(FAKE, "stat", *args, "-o", "c.csv", "--", WORK, "sleep", 25,
                     env={"FAKE_MACHINE": "alder-lake"})
        return self.read("c.csv")

    def outputs(self, text):
        self.write("c.csv", text)
        return [(done.stdout, done.stderr) for done in
                (self.pmuinfo("report", "c.csv"), self.pmuinfo("convert", "c.csv", "--format=csv"))]

    def test_sorted_rows_read_as_they_were_written(self):
        for mode in ["-r", 5], ["-a", "-A", "--append"], ["-I", 10, "--append"]:
            with self.subTest(mode=mode):
                text = self.fake(*mode)
                wanted = self.outputs(text)
                self.assertEqual(wanted[1], (text, ""))
                self.assertEqual(self.outputs(reordered(text, by_value)), wanted)
                self.write("c.csv", text)

    def test_sorted_rows_of_the_first_release_give_the_same_lines(self):
        old_columns = ",".join(COLUMNS[:COLUMNS.index("causes")])
        for mode in ["-r", 5], ["-a", "-A"], ["-I", 10]:
            with self.subTest(mode=mode):
                text = self.fake(*mode, "-e", "page-faults", "--columns", old_columns)
                wanted = self.outputs(text)
                for reorder in by_value, reversed:
                    self.assertEqual(self.outputs(reordered(text, reorder)), wanted)

    def test_ranks_that_ran_different_commands_are_named(self):
        names = [self.write(f"{rank}.csv", table([event("x", 5)], rank=rank, ranks=2, command=command)).name
                 for rank, command in enumerate(["./ocean", "./air"])]
        for files in names, names[::-1]:
            text = " ".join(self.pmuinfo("report", *files).stdout.split())
            self.assertIn("Counts for ./air and 1 other command (2 ranks)", text)
            self.assertIn("the ranks ran different commands, such as ./air and ./ocean", text)

    def random_results(self, rng, growth):
        """Rows, and each benchmark's values in total and in a region that some runs skip."""
        rows, values = [], {}
        for start in range(6):
            command, own = f"./bench {start % 3}", []
            runs = [(round(1000 * 10 ** (start % 3) * growth[start % 3] * rng.gauss(1, 0.004)),
                     rng.choice([0, 500]) if run else 500) for run in range(rng.randint(1, 4))]
            if len(runs) > 1:
                own.append(event("x", sum(total for total, _ in runs) / len(runs), runs=len(runs), stddev=1))
            for run, (total, inside) in enumerate(runs, 1):
                number = run if len(runs) > 1 else None
                own += [event("x", total, run=number), event("x", total, run=number, pmu="cpu_core")]
                own += [event("x", inside, run=number, region="solve")] if inside else []
                values.setdefault((command, ""), []).append(total)
                values.setdefault((command, "solve"), []).append(inside)
            rows += [row | {"command": command, "start": f"T{start}", "row": number}
                     for number, row in enumerate(own, 1)]
        return rows, values

    def scatter(self, rng, rows, name):
        """Shuffles the rows, splits them into files, and appends some of those twice."""
        rows = rng.sample(rows, len(rows))
        cuts = [0, *sorted(rng.sample(range(1, len(rows)), 2)), len(rows)]
        parts = [rows[begin:end] for begin, end in zip(cuts, cuts[1:])]
        parts += rng.sample(parts, rng.randint(0, 1))
        way = rng.choice(["cat", "json", "convert"])
        if way == "convert":
            files = [self.write(f"part{n}.csv", table(part)).name for n, part in enumerate(parts)]
            self.write(name, self.pmuinfo("convert", *files, "--format", rng.choice(["csv", "json"])).stdout)
        else:
            self.write(name, "".join(table(part) if way == "cat" else json.dumps(
                {"format": "pmuinfo-counts", "version": 1, "counts": part}) for part in parts))

    def test_shuffling_splitting_and_appending_change_no_verdict(self):
        def judge():
            done = self.pmuinfo("compare", "--results", "old.csv", "new.csv", *GATE, "--format=json", status=None)
            return done.status, json.loads(done.stdout)["comparison"]

        seen = set()
        for seed in range(20):
            with self.subTest(seed=seed):
                rng = random.Random(seed)
                old, _ = self.random_results(rng, [1, 1, 1])
                new, values = self.random_results(rng, rng.choices([1, 1.019, 1.05], k=3))
                self.write("old.csv", table(old))
                self.write("new.csv", table(new))
                wanted = judge()
                self.assertEqual({(row["benchmark"], row["region"] or ""): row["values"]
                                  for row in wanted[1] if row["position"] == 2}, values)
                seen |= {row["gate"] for row in wanted[1]}
                self.scatter(rng, old, "old.csv")
                self.scatter(rng, new, "new.csv")
                self.assertEqual(judge(), wanted)
        self.assertLessEqual({"passed", "failed", "undecided"}, seen)
