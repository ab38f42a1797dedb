"""pmuinfo compare: running commands, gates, saved results, and the page."""

import json
import os
import re
import shlex
import signal

import browser
import support
from saved import event, metric, table
from support import WORK, Counts

HEADER = "event,value,unit,status,run,host,note\n"


def work(*steps):
    return shlex.join(map(str, [WORK, *steps]))


class Comparing(support.TestCase):
    def compare(self, *args, **options):
        return self.pmuinfo("compare", *args, **options)

    def rows(self, *args, **options):
        rows = Counts(self.compare("--format", "csv", *args, **options).csv())
        return rows.where(run="")

    def saved(self, name, values, status="counted", host="alpha", note=""):
        self.write(name, HEADER + "".join(f"instructions,{value},,{status},{run},{host},{note}\n"
                                          for run, value in enumerate(values, 1)))
        return name


class Commands(Comparing):
    def setUp(self):
        support.need_counting()

    def test_five_percent_more_page_faults_are_found(self):
        rows = self.rows("-r", 5, "--fail-if", "page-faults>2%", work("touch", 4000),
                         work("touch", 4204), status=1)
        row = rows.row("page-faults", position=2)
        self.assertEqual((row["verdict"], row["gate"], row["runs"]), ("higher", "failed", "5"))
        self.assertNear(float(row["difference"]), 204, 10)
        self.assertNear(float(row["change_percent"]), 5, 0.3)

    def test_the_same_command_twice_passes(self):
        result = self.compare("-r", 5, "--fail-if", "page-faults>2%", *[work("touch", 2000)] * 2)
        self.assertIn("Gate page-faults>2% passed", result.stdout)

    def test_runs_take_turns_after_a_warm_up(self):
        self.compare("--shell", "-r", 3, *(f"printf {name} >>order" for name in "abc"))
        self.assertEqual(self.read("order"), "abc" "abc" "bca" "cab")

    def test_an_event_in_two_groups_does_not_double_the_runs(self):
        rows = self.rows("-r", 2, "-e", "{faults,cs},{faults,migrations}", "true", "true")
        self.assertEqual([rows.row(name, position=2)["runs"] for name in ("faults", "faults#2")],
                         ["2", "2"])

    def test_a_budget_allows_two_rounds_at_least(self):
        rows = self.rows("--budget", "1ms", work("sleep", 5), "true")
        self.assertEqual(rows.row("duration_time", position=1)["runs"], "2")
        self.assertGreater(rows.value("duration_time", position=1), 5e6)

    def test_peak_memory_is_the_commands_own(self):
        small = shlex.quote(str(support.workload("peak")))
        result = self.compare("--format", "csv", "-r", 3, "--show-output", "-M", "x=faults*2",
                              small, work("touch", 10000))
        rows = Counts(result.csv()).where(run="")
        own = max(map(int, re.findall(r"VmHWM:\s*(\d+)", result.stderr))) * 1024
        self.assertLessEqual(rows.value("peak_memory", position=1), own + 128 * 1024)
        self.assertNear(rows.value("peak_memory", position=2),
                        10000 * os.sysconf("SC_PAGESIZE"), 3 << 20)

    def test_no_setting_or_argument_outlives_its_command(self):
        script = """sh -c 'echo "$HOME/$NEW/$#" >>seen' sh"""
        self.compare("-r", 2, "-w", 0, f"HOME=changed NEW=added {script} one two", script,
                     env={"HOME": "kept"})
        self.assertCountEqual(self.read("seen").split(), 2 * ["changed/added/2", "kept//0"])

    def test_only_the_command_that_leaves_a_process_is_partial(self):
        rows = self.rows("-r", 2, "-w", 0, "-e", "task-clock", "setsid -f sleep 0.5", "true")
        self.assertEqual([rows.row("task-clock", position=n)["status"] for n in (1, 2)],
                         ["partial", "counted"])

    def test_words_are_split_as_a_shell_does(self):
        self.write("show", "printf '<%s>' \"$X\" \"$@\" >>seen\n", 0o755)
        line = r"""X='1 2' ./show a\ b 'c "d' "e \" \\ \x $" '' f'g'"h" \| é Y=3"""
        self.command("sh", "-c", line)
        expected = self.read("seen")
        self.compare("-r", 1, "-w", 0, line, "true")
        self.assertEqual(self.read("seen"), expected * 2)

    def test_what_needs_a_shell_is_refused(self):
        for line in "a | b", "a >f", "a $HOME", 'a "$(b)"', "a *.txt", "a ~/f", "a\nb":
            self.assertIn("--shell", self.compare(line, "true", status=2).stderr)
        self.assertIn("never closed", self.compare("a 'b", "true", status=2).stderr)
        self.assertIn("no program", self.compare("", "true", status=2).stderr)
        self.assertIn("cannot run 'absent'", self.compare("true", "absent", status=2).stderr)

    def test_every_run_gets_the_whole_input(self):
        self.write("in", "text\n")
        self.compare("-r", 2, "--stdin", "in", "grep -q text", "grep -q text")

    def test_a_failure_stops_it_and_shows_the_errors(self):
        self.write("out.csv", "kept")
        bad = "sh -c 'echo no such input >&2; exit 3'"
        result = self.compare("-o", "out.csv", "sh -c 'echo other >&2'", bad, status=2)
        self.assertIn("    no such input\n", result.stderr)
        self.assertNotIn("other", result.stderr)
        self.assertIn("exited with status 3", result.stderr)
        self.assertEqual(self.read("out.csv"), "kept")
        self.assertIn("the command failed: in 2 of 2 runs",
                      self.compare("-r", 2, "--ignore-failure", "true", bad).stdout)

    def test_an_interrupt_shows_what_was_measured(self):
        process = self.start(support.PMUINFO, "compare", "--shell", "--budget", 100,
                             "echo >>runs", "true")
        self.wait_until(lambda: (self.dir / "runs").exists() and len(self.read("runs")) > 4)
        process.send_signal(signal.SIGINT)
        self.assertRegex(self.finish(process, 2).stdout, r"(?s)wall time.*interrupted")

    def test_a_gate_without_its_measure_is_an_error(self):
        for rule, message in (("nothing>1%", "not measured"), ("page-faults", "cannot read"),
                              ("software/config=99/>1%", "cannot count")):
            result = self.compare("-r", 1, "--fail-if", rule, "true", "true", status=2)
            self.assertIn(message, result.stderr)

    def test_a_command_that_the_kernel_will_not_let_us_watch_is_no_zero(self):
        support.need_unprivileged_counting()
        self.write("unreadable", WORK.read_bytes(), 0o111)
        rows = self.rows("-r", 2, "true", "./unreadable", unprivileged=True)
        self.assertEqual(rows.row("page-faults", position=2)["status"], "denied")

    def test_the_simulator_is_no_fix_for_a_gate_on_what_it_lacks(self):
        support.need_simulator()
        for gate in [], ["--fail-if", "wall-time>1e9%"], ["--fail-if", "peak-memory>1e9%"], \
                ["--fail-if", "page-faults>1e9%"]:
            text = self.command(support.BUILD / "tests/fake/pmuinfo-fake", "compare", "-r", 1, *gate,
                                "true", "true", env={"FAKE_MACHINE": "cloud"}, status=2 if gate else 0).stdout
            self.assertIn("no hardware counters", text)
            self.assertEqual("--simulate" in text, not gate)

    def test_each_rank_writes_a_file_of_its_own(self):
        self.compare("-r", 2, "-o", "ab.csv", "true", "true", env={"PMI_RANK": 3, "PMI_SIZE": 4})
        self.assertEqual(os.listdir(self.dir), ["ab.3.csv"])

    def test_common_slips_get_a_hint(self):
        self.write("old", "#!/bin/sh\n", mode=0o755)
        for args, hint in ((["a.csv", "b.csv"], "--results"), (["--", "true", "-l"], "quote each"),
                           (["old", "true"], "'./old'")):
            self.assertIn(hint, self.compare(*args, status=2).stderr)
        self.assertNotIn("No such file", self.compare(self.saved("a.csv", [1]), "true", status=2).stderr)
        profile = support.SOURCE / "tests/stored/profile-1.pb.gz"
        self.assertIn("report --base", self.compare("--results", profile, profile, status=2).stderr)

    def test_times_go_by_either_name(self):
        for events, rule in ("wall-time,user-time", "duration_time"), ("duration_time,user_time", "wall time"):
            text = self.compare("-r", 1, "-e", events, "--fail-if", f"{rule}<-100%",
                                "--fail-if", "system-time<-100%", "true", "true", status=None).stdout
            self.assertEqual(re.findall(r"^  (\w+.time) ", text, re.M), ["wall time", "user time", "system time"])
        self.write("a.csv", "event,value,status,region\nduration_time,5,counted,solve\n")
        for name in "wall-time", "duration_time":
            self.assertIn("B changed by 0.0%", self.compare(
                "--results", "a.csv", "a.csv", "--fail-if", f"{name} in solve>2%", status=2).stdout)
        result = self.compare("--results", "a.csv", "a.csv", "--fail-if", "wall-time>2%", status=2)
        self.assertIn("-e names duration_time", result.stderr)

    def test_simulated_gate(self):
        support.need_simulator()
        rows = self.rows("--simulate", "--fail-if", "instructions>2%", work("loop", 1000000),
                         work("loop", 1000000), work("loop", 1050000), status=1)
        self.assertEqual(rows.row("instructions", position=2)["gate"], "passed")
        self.assertEqual(rows.row("instructions", position=3)["difference"], "100000")
        self.assertFalse(rows.where(event="duration_time") + rows.where(event="peak_memory"))


class Results(Comparing):
    def test_files_of_stat(self):
        support.need_counting()
        for name, pages in ("old.csv", 2000), ("new.json", 2100):
            self.pmuinfo("stat", "-r", 3, "-o", name, "--", WORK, "touch", pages)
        row = self.rows("--results", "old.csv", "new.json").row("page-faults", position=2)
        self.assertEqual((row["runs"], row["verdict"]), ("3", "higher"))
        self.assertNear(float(row["difference"]), 100, 10)

    def test_a_saved_comparison_in_utf_16_or_cut_short(self):
        support.need_analyze()
        text = "event,position,command,status,run,value\n" + "".join(
            f"cs,{position},run{position},counted,{run},48\n" for position in (1, 2) for run in (1, 2))
        whole = self.pmuinfo("report", self.write("d.csv", text)).stdout
        self.assertIn("run2", whole)
        self.assertEqual(self.pmuinfo("report", self.write("d.csv", text.encode("utf-16"))).stdout, whole)
        result = self.pmuinfo("report", self.write("d.csv", text[:-2]))
        self.assertIn("line 5 has no ending", result.stdout + result.stderr)

    def test_a_mean_whose_runs_have_no_value_is_not_counted(self):
        self.write("a.csv", "event,value,run,runs\ncs,6,,2\ncs,,1,\nfaults,3,1,\n")
        row = self.rows("--results", "a.csv", "a.csv").row("cs", position=1)
        self.assertEqual((row["value"], row["status"]), ("", "undefined"))

    def test_files_that_share_nothing_say_so(self):
        self.write("b.csv", HEADER + "cycles,5,,counted,,alpha,\ncs,,,denied,,alpha,not allowed\n")
        result = self.compare("--results", self.saved("a.csv", [1, 2]), "b.csv",
                              "--fail-if", "instructions>2%", status=2)
        self.assertIn("nothing was compared", result.stdout)
        self.assertIn("B has no value: it is absent", result.stdout)
        self.assertRegex(result.stdout, r"Not counted: cs\s+not allowed")

    def test_an_undecided_gate_names_its_command(self):
        files = self.saved("a.csv", [1, 2]), self.saved("b.csv", [1, 2]), self.saved("c.csv", [1, 2], "partial")
        result = self.compare("--results", *files, "--fail-if", "instructions>2%", status=2)
        self.assertIn("undecided: between A and C, one value is partial", result.stdout)

    def test_only_a_sure_change_is_marked(self):
        files = (self.saved("a.csv", [98, 100, 102]), self.saved("b.csv", [90, 105, 120]),
                 self.saved("c.csv", [78, 80, 82]))
        text = self.compare("--results", *files, "--fail-if", "instructions>2%", status=2).stdout
        self.assertRegex(text, r"B +105\.0 [^▲▼\n]* \+5\.0%")
        self.assertRegex(text, r"C +80\.0 .* ▼ -20\.0%")
        self.assertIn("too noisy", text)
        for limit, status in (19, 1), (20, 2), (25, 0):
            self.compare("--results", files[0], files[2], "--fail-if", f"instructions<-{limit}%", status=status)
        self.assertIn("**▼ -20.0%**",
                      self.compare("--results", *files, "--format", "markdown").stdout)

    def test_a_gate_on_a_baseline_that_may_be_zero_is_too_noisy(self):
        files = self.saved("a.csv", [1, 100, 200]), self.saved("b.csv", [50, 100, 150])
        self.assertIn("too noisy",
                      self.compare("--results", *files, "--fail-if", "instructions>2%", status=2).stdout)

    def test_unlike_results_are_warned_of_and_decide_no_gate(self):
        base = self.saved("a.csv", [100, 101])
        for status, note, warning in (("simulated", "", "never compared"),
                                      ("partial", "simulated in user mode", "never compared"),
                                      ("partial", "", "status of instructions differs")):
            other = self.saved("b.csv", [100, 101], status, "beta", note)
            result = self.compare("--results", base, other, "--fail-if", "instructions>2%",
                                  "--format", "csv", status=2)
            self.assertIn(warning, result.stderr)
            self.assertIn("the machines differ", result.stderr)
            row = Counts(result.csv()).row("instructions", position=2, run="")
            self.assertEqual(row["change_percent"] == "", warning == "never compared")
        missing = self.saved("c.csv", [""], "unsupported")
        self.compare("--results", base, missing, "--fail-if", "instructions>2%", status=2)

    def test_a_clock_of_one_mode_is_no_lower_bound(self):
        both = self.saved("a.csv", [100, 100], "partial", note="user and kernel time together: x")
        short = self.saved("b.csv", [200, 200], "partial", note="misses late threads")
        self.assertRegex(self.compare("--results", both, short).stdout, r"A +~100\.0.*\n.*B +>=200")

    def test_a_files_notes_do_not_crowd_out_our_warnings(self):
        self.write("a.json", json.dumps({
            "format": "pmuinfo-counts", "version": 1, "notes": [f"note {i}" for i in range(200)],
            "counts": [{"event": "instructions", "value": 1, "status": "counted"}]}))
        text = self.compare("--results", "a.json", self.saved("b.csv", [2])).stdout
        self.assertIn("the files have more warnings", text)
        self.assertIn("a single run has no known spread", text)

    def test_a_limit_that_reads_as_a_budget_is_refused(self):
        files = self.saved("a.csv", [100, 100]), self.saved("b.csv", [900, 900])
        result = self.compare("--results", *files, "--fail-if", "instructions<5%", status=2)
        self.assertRegex(result.stderr, "'instructions>5%'.*'instructions<-5%'")

    def test_each_core_type_of_a_metric_is_compared(self):
        for name, atom in ("a.csv", 10), ("b.csv", 15):
            self.write(name, "event,kind,pmu,value,status,run\n" + "".join(
                f"cycles,event,,9,counted,{run}\ncycles,event,cpu_core,4,counted,{run}\n"
                f"bound,metric,cpu_core,30,counted,{run}\nbound,metric,cpu_atom,{atom},counted,{run}\n"
                for run in (1, 2)))
        self.compare("--results", "a.csv", "b.csv", "--fail-if", "bound on cpu_core>2%", "-o", "ab.csv")
        rows = self.rows("--results", "ab.csv", "--fail-if", "bound>2%", status=1).where(position=2)
        self.assertEqual([(row["event"], row["pmu"], row["value"], row["gate"]) for row in rows],
                         [("cycles", "", "9", ""), ("bound", "cpu_core", "30", "passed"),
                          ("bound", "cpu_atom", "15", "failed")])
        support.need_analyze()
        rows = self.pmuinfo("query", "--format=csv", "select distinct pmu from comparison where value = 15",
                            "ab.csv").csv()
        self.assertEqual(rows, [{"pmu": "cpu_atom"}])

    def test_a_hybrid_machine_has_a_gate_for_each_core_type(self):
        text = self.command(support.BUILD / "tests/fake/pmuinfo-fake", "compare", "-r", 2, "--topdown",
                            "--fail-if", "backend-bound>2%", "true", "true",
                            env={"FAKE_MACHINE": "alder-lake"}).stdout
        for pmu in "cpu_core", "cpu_atom":
            self.assertIn(f"backend-bound on {pmu}", text)
            self.assertIn(f"passed: on {pmu}, B changed", text)

    def test_partial_values_decide_a_gate_only_if_they_lack_the_same(self):
        def gate(notes, status):
            self.write("b.csv", HEADER + "".join(
                f"instructions,{'' if note == 'none' else 2},,{'not-scheduled' if note == 'none' else 'partial'},"
                f"{run},alpha,{note}\n" for run, note in enumerate(notes, 1)))
            base = self.saved("a.csv", [100, 100], "partial", note="user mode only: x")
            return self.compare("--results", base, "b.csv", "--fail-if", "instructions>2%", status=status).stdout

        user = "user mode only: x"
        gate([user, user], 0)
        self.assertIn("different causes", gate([user, f'"{user}; also, it left processes"'], 2))
        self.assertRegex(gate([user, user, "none"], 2), r"B +>=2.*\[1\]\[2\]")

    def test_how_many_entered_a_region_is_no_cause_of_being_partial(self):
        for words, status in [("runs entered this region; the rest count as 0", 0),
                              ("ranks have this region; the rest count as 0", 0), ("ranks counted it", 2)]:
            files = [self.write(f"{n}.csv", table([event("x", 5, status="partial", region="gc", runs=6, stddev=1,
                                                         note=f"user mode only: x; also, only {n} of 6 {words}")])).name
                     for n in (3, 4)]
            text = self.compare("--results", *files, "--fail-if", "x in gc>50%", status=status).stdout
            self.assertEqual("different causes" in text, bool(status), text)

    def test_a_regions_own_part_is_shown_only_if_it_differs(self):
        self.write("a.csv", table([event("x", value, region=region, part=part) for region, part, value in (
            ("outer", "", 9), ("outer", "self", 4), ("outer/leaf", "", 5), ("outer/leaf", "self", 5))]))
        for style in "text", "markdown":
            text = self.compare("--results", "a.csv", "a.csv", "--format", style).stdout
            self.assertIn("x in outer (self)", text)
            self.assertIn("x in outer/leaf", text)
            self.assertNotIn("leaf (self)", text)

    def test_the_note_on_the_caches_fits_80_columns(self):
        caches = ("l1i=32K:8:64,l1d=48K:12:64,l2=1M:16:64,llc=32M:16:64,l1-dtlb=96:6:4K,dtlb=4096:8:4K,"
                  "itlb=2048:4:4K,prefetch=on")
        file = self.saved("a.csv", [100], "simulated", note=f'"simulated in user mode; also, caches {caches}"')
        text = self.compare("--results", file, file).stdout
        self.assertIn(caches, "".join(text.split()))
        self.assertLessEqual(max(len(line) for line in text.splitlines() if "=" in line), 80)

    def test_different_simulated_caches_decide_no_gate(self):
        files = [self.saved(f"{size}.csv", [100], "simulated", note=f'"simulated in user mode; also, caches llc={size}"')
                 for size in ("8M", "64K")]
        result = self.compare("--results", *files, "--fail-if", "instructions>2%", status=2)
        self.assertIn("undecided: between A and B, the values were not simulated alike", result.stdout)

    def test_results_that_were_measured_in_different_ways_decide_no_gate(self):
        def gate(method, status, *options):
            for name, text in ("a.csv", "source=counters later=1"), ("b.csv", method):
                self.write(name, table([event("x", 5, run=run) for run in (1, 2)], method=text))
            return self.compare("--results", "a.csv", "b.csv", "--fail-if", "x>2%", *options, status=status).stdout

        for same in "later=1 source=counters", "":
            gate(same, 0)
        self.assertIn("differ: later=1 against later=2", gate("source=counters later=2", 2))
        self.assertIn("differ: no target against target=cpus", gate("source=counters target=cpus later=1", 2))
        for name in "ab.csv", "ab.json":
            gate("source=counters", 2, "-o", name)
            self.compare("--results", name, "--fail-if", "x>2%", status=2)

    def test_saved_results_of_a_failed_command_decide_no_gate(self):
        support.need_counting()
        gate = "--fail-if", "page-faults>1000%"
        self.pmuinfo("stat", "-r", 2, "-o", "ok.csv", "--", "true")
        for name in "bad.csv", "bad.json":
            self.pmuinfo("stat", "-r", 2, "-o", name, "--", "false", status=1)
        self.compare("-r", 2, "--ignore-failure", *gate, "-o", "both.csv", "true", "false")
        for files in ["ok.csv", "bad.csv"], ["bad.json", "ok.csv"], ["both.csv"]:
            text = self.compare("--results", *files, *gate, status=2).stdout
            self.assertEqual(len(re.findall("warning: .*the command failed", text)), 1)
            self.assertRegex(text, "undecided: [AB]'s command failed")
            self.compare("--results", *files, *gate, "--ignore-failure")

    def test_json_tells_of_a_failure_whichever_columns_it_has(self):
        support.need_counting()
        stat = "stat", "-r", 3, "-e", "page-faults", "--columns", "event,value,status,run", "-o"
        gate = "--fail-if", "page-faults>1000%"
        self.pmuinfo(*stat, "ok.json", "true")
        self.pmuinfo(*stat, "bad.json", "false", status=1)
        self.compare("--results", "ok.json", "ok.json", *gate)
        text = self.compare("--results", "ok.json", "bad.json", *gate, status=2).stdout
        self.assertEqual(len(re.findall("warning: .*the command failed", text)), 1)
        self.assertIn("undecided: B's command failed", text)
        self.compare("--results", "ok.json", "bad.json", *gate, "--ignore-failure")

    def test_csv_that_could_not_tell_of_a_failure_gets_a_warning(self):
        for column, warns in ("unit", True), ("note", False), ("causes", False):
            self.write("a.csv", f"event,value,status,run,{column}\nx,5,counted,1,\nx,5,counted,2,\n")
            text = self.compare("--results", "a.csv", "a.csv").stdout
            self.assertEqual("warning: a.csv: there is no causes column" in text, warns)

    def test_a_run_that_never_entered_a_region_spent_nothing_there(self):
        self.write("a.csv", "event,value,status,run,region\n" + "".join(
            f"faults,2000,counted,{run},\n" + (f"faults,1000,counted,{run},init\n" if run == 2 else "")
            for run in (1, 2, 3, 4)))
        result = self.compare("--results", "a.csv", "a.csv", "--format=json")
        [row] = [row for row in json.loads(result.stdout)["comparison"] if row["region"] and row["position"] == 2]
        self.assertEqual((row["value"], row["values"]), (250, [0, 1000, 0, 0]))
        self.assertIn("count as 0", result.stderr)

    def test_only_a_run_that_would_have_counted_it_is_0_in_a_region(self):
        def run(events="ab", regions=("solve",), **cells):
            return [event(name, 2000, **cells) for name in events] + [
                event(name, 1 if name == "calls" else 1000, region=region, **cells)
                for region in regions for name in ["calls", *events]]

        def repeated(*regions_of_runs):
            return run(regions=(), runs=len(regions_of_runs), stddev=0) + [
                row for number, regions in enumerate(regions_of_runs, 1) for row in run(regions=regions, run=number)]

        some = repeated([], ["solve"], ["io"])
        for case, (rows, values, calls) in enumerate([
                (run() + run() + run("a"), [1000, 1000], [1, 1, 1]),
                (run("a", ["io"]) + run(), [1000], [0, 1]),
                (run(regions=()) + run() + run(regions=()), [1000], [1]),
                (run(regions=["io"]) + run() + run(regions=["io"]), [0, 1000, 0], [0, 1, 0]),
                (some + repeated([], []) + run(regions=()), [0, 1000, 0], [0, 1, 0]),
                (repeated([], []) + some, [0, 1000, 0], [0, 1, 0]),
                (sorted(some, key=lambda row: row.get("region", "")), [0, 1000, 0], [0, 1, 0])]):
            with self.subTest(case=case):
                self.write("a.csv", table(rows))
                result = self.compare("--results", "a.csv", "a.csv", "--format=json")
                found = {row["event"]: row["values"] for row in json.loads(result.stdout)["comparison"]
                         if row["region"] == "solve"}
                self.assertEqual((found["b"], found["calls"]), (values, calls))

    def test_two_formulas_of_one_name_decide_no_gate(self):
        def files(formula):
            return [self.write(name, table([metric("cost", 5, text, run=run) for run in (1, 2)])).name
                    for name, text in [("a.csv", "task-clock / page-faults"), ("b.csv", formula)]]

        gate = "--fail-if", "cost>5%"
        for same in "task-clock / faults", "TASK-CLOCK / page-faults", "":
            self.assertNotIn("warning", self.compare("--results", *files(same), *gate).stdout)
        for other in "task-clock / 1000 / page-faults", "task-clock / cs", "page-faults / task-clock", "(":
            text = self.compare("--results", *files(other), *gate, status=2).stdout
            self.assertIn("warning: the formula of cost differs", text)
            self.assertIn("undecided: between A and B, the formulas differ", text)
        for name in "ab.csv", "ab.json":
            self.compare("--results", *files("cs"), "-o", name)
            self.compare("--results", name, *gate, status=2)

    def test_a_command_that_was_cut_short_is_judged_only_against_its_like(self):
        support.need_counting()
        stat = "stat", "-r", 2, "-e", "page-faults:u"
        self.pmuinfo(*stat, "-o", "whole.csv", "--", "true")
        for name in "200ms", "300ms":
            self.pmuinfo(*stat, "--duration", name, "-o", f"{name}.csv", "--", "sleep", 1000, status=143)
        gate = "--fail-if", "page-faults:u>1000%"
        for base in "whole.csv", "300ms.csv":
            text = self.compare("--results", base, "200ms.csv", *gate, status=2).stdout
            self.assertIn("undecided: between A and B, a command was cut short", text)
        self.compare("--results", "200ms.csv", "200ms.csv", *gate)

    def test_jobs_of_different_sizes_are_warned_of_and_judged(self):
        def gate(**cells):
            self.write("a.csv", table([event("x", 9)] * 2, ranks=3))
            self.write("b.csv", table([event("x", 6)] * 2, **cells))
            return self.compare("--results", "a.csv", "b.csv", "--fail-if", "x>2%").stdout

        self.assertNotIn("jobs differ", gate(ranks=3))
        self.assertIn("the jobs differ: 3 ranks in 'a.csv', and 2 ranks in 'b.csv'", gate(ranks=2))
        self.assertIn("and one of 3 ranks in 'b.csv'", gate(rank=0, ranks=3))

    def test_a_gate_with_a_wrong_name_gets_a_short_hint(self):
        regions = ["", "work", "work/inner", *(f"step{n}" for n in range(40))]
        self.write("a.csv", table([event("page-faults", 1, region=region) for region in regions]))
        self.saved("b.csv", [1])
        for file, name, hint in [("a.csv", "page-faults in wrok", "did you mean 'page-faults in work'?"),
                                 ("a.csv", "joules", "without --fail-if, the table shows the names"),
                                 ("b.csv", "joules", "these are: instructions")]:
            said = self.compare("--results", file, file, "--fail-if", f"{name}>2%", status=2).stderr
            self.assertIn(f"hint: {hint}\n", said)

    def test_a_name_too_many_is_refused(self):
        files = self.saved("a.csv", [1, 2]), self.saved("b.csv", [1, 2])
        result = self.compare("--results", *files, "-n", "x", "-n", "y", "-n", "z", status=2)
        self.assertIn("more names than commands", result.stderr)

    def test_lost_precision_is_named(self):
        files = self.saved("a.csv", [1234567890123] * 2), self.saved("b.csv", ["1.23457E+12"] * 2)
        self.assertRegex(self.compare("--results", *files).stdout, r"warning: .*b\.csv")

    def test_a_saved_comparison_reads_back_the_same(self):
        files = self.saved("a.csv", [98, 100, 103]), self.saved("b.csv", [7.5, 8], "scaled")
        text = self.compare("--results", *files, "-n", "=a, \"b\"").stdout
        for name in "saved.csv", "saved.json":
            self.compare("--results", *files, "-n", "=a, \"b\"", "-o", name)
            self.assertEqual(self.compare("--results", name).stdout, text)
        self.assertEqual(json.loads(self.read("saved.json"))["comparison"][0]["values"],
                         [98, 100, 103])
        self.write("cut.json", self.read("saved.json")[:400])
        self.assertIn("cut.json", self.compare("--results", "cut.json", status=2).stderr)

    def test_the_page_draws_each_distribution(self):
        support.need_analyze()
        files = (self.saved("a.csv", [100, 101, 102, 103, 104, 150]),
                 self.saved("b.csv", [80, 81, 82], "scaled"), self.saved("c.csv", [""], "denied"))
        self.compare("--results", *files, "-n", "</script><b>", "-o", "saved.csv")
        self.pmuinfo("report", "saved.csv", "-o", "page.html")
        tab = browser.open_page(self, self.dir / "page.html")
        self.assertEqual(tab.texts(".command code")[0], "</script><b>")
        self.assertEqual((len(tab.texts(".run")), len(tab.texts(".estimated .run"))), (8, 3))
        self.assertEqual(tab.text(".missing"), "denied")
        tab.click("#outliers")
        self.assertEqual(len(tab.texts(".run.outlier")), 1)
        self.assertEqual(tab.texts(".spread")[1], "± 1.2% std. dev.")
        self.assertIn("± is the runs' standard deviation", tab.text("#legend"))
        tab.click("svg.plot")
        self.assertEqual(tab.text("#tooltip:not([hidden])"), "run 5: 104")
        tab.screenshot("comparison")
        tab.tab_to(".estimated svg.plot")
        tab.press("ArrowRight")
        self.assertEqual(tab.text("#tooltip:not([hidden])"), "run 2: 81")
        tab.use_phone()
        tab.touch("svg.plot", (0.95, 0.5))
        self.assertEqual(tab.texts("#tooltip:not([hidden]) div"), ["run 6: 150", "an outlier"])
        tab.screenshot("comparison-phone")
        self.assertEqual(tab.cut_off(), [])
