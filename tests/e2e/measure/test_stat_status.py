"""pmuinfo stat as a wrapper: exit statuses, signals, and what the command inherits."""

import contextlib
import fcntl
import gzip
import os
import resource
import signal
import subprocess
import termios
from pathlib import Path

import support
from support import PMUINFO, WORK

STAT = ["stat", "-e", "page-faults:u"]
MODES = [[], ["-I", 10], ["-r", 2], ["--passes"], ["-x,"], ["--per-thread"], ["-o", "out.json"]]


class Case(support.TestCase):
    def setUp(self):
        support.need_counting()


class Status(Case):
    def test_the_status_is_the_commands_in_every_mode(self):
        plain = self.write("plain", "")
        for mode in MODES:
            for status, command in [(0, [WORK]), (3, [WORK, "exit", 3]), (137, [WORK, "raise", 9]),
                                    (126, [plain]), (127, ["no-such-program"])]:
                with self.subTest(mode=mode, status=status):
                    self.pmuinfo(*STAT, *mode, "--", *command, status=status)

    def test_a_command_that_fails_at_once_is_never_taken_for_a_success(self):
        script = 'for i in $(seq 40); do "$@" -- false 2>/dev/null; echo $?; done'
        self.assertEqual(self.command("sh", "-c", script, "sh", PMUINFO, "stat").stdout, "1\n" * 40)

    def test_a_closed_standard_error_lets_no_warning_into_the_file(self):
        self.pmuinfo(*STAT, "-e", "cs:u", "-o", "out.csv", "--", "sh", "-c", "! [ -e /proc/$$/fd/2 ]",
                     preexec_fn=lambda: os.close(2))
        self.assertEqual([row["event"] for row in support.parse_csv(self.read("out.csv"))],
                         ["page-faults:u", "cs:u"])

    def test_a_full_pipe_that_does_not_block_is_waited_for(self):
        reader, writer = os.pipe2(os.O_NONBLOCK)
        filling = b"." * fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)
        os.write(writer, filling)
        process = self.start(PMUINFO, *STAT, "--", WORK, "say", "ran", stderr=writer)
        os.close(writer)
        process.stdout.readline()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(0.2)
        os.set_blocking(reader, True)
        with open(reader, "rb") as stream:
            self.assertIn(b"page-faults", stream.read())
        self.finish(process)

    def test_one_failed_run_fails_the_repeats(self):
        result = self.pmuinfo(*STAT, "-r", 3, "--", "sh", "-c", "[ -e f ] || { : >f; exit 4; }",
                              status=4)
        self.assertIn("failed: in 1 of 3 runs", result.stderr)

    def test_saved_rows_say_in_which_runs_the_command_failed(self):
        counts = self.stat(*STAT[1:], "-M", r"twice=2*page\-faults:u", "-r", 3, "--", "sh", "-c",
                           "[ -e f ] || { : >f; kill -KILL $$; }", status=137)
        killed = "it was killed by signal 9 (Killed)"
        for event in "page-faults:u", "twice":
            self.assertEqual(
                [(row["run"], row["status"], row["note"]) for row in counts.where(event=event)],
                [("", "counted", f"the command failed: in 1 of 3 runs, and the first time {killed}"),
                 ("1", "counted", f"the command failed: {killed}"),
                 ("2", "counted", ""), ("3", "counted", "")])

    def test_a_command_that_pmuinfo_ended_has_not_failed(self):
        counts = self.stat(*STAT[1:], "--duration", "20ms", "--", "sleep", 1000, status=143)
        self.assertEqual(counts.row("page-faults:u")["note"], "the command was cut short: "
                         "it was sent SIGTERM, because the time was up after 20.0 ms")

    def test_a_command_that_was_cut_short_is_told_once(self):
        support.need_analyze()
        cut = "-r", 2, "--duration", "20ms", "--", "sleep", 1000
        self.assertEqual(self.pmuinfo(*STAT, *cut, status=143).stderr.count("SIGTERM"), 1)
        for name in "out.csv", "out.json":
            self.pmuinfo(*STAT, "-o", name, *cut, status=143)
            self.assertEqual(self.pmuinfo("report", name).stdout.count("SIGTERM"), 1)

    def test_a_crash_is_told_in_every_format(self):
        for args, start in [([], "  "), (["-x,"], "# "), (["--format=prometheus"], "# "),
                            (["-j"], "pmuinfo: "), (["--format=csv"], "pmuinfo: ")]:
            said = self.pmuinfo(*STAT, *args, "--", WORK, "raise", 9, status=137).stderr
            self.assertEqual(said.count(f"\n{start}the command failed: it was killed") +
                             said.startswith(f"{start}the command failed"), 1, said)

    def test_a_failure_is_told_beside_a_result_that_has_no_place_for_it(self):
        failed = "the command failed: it exited with status 3\n"
        for args, start in [(["-x,", "-o", "x.txt"], "pmuinfo: "), (["-j", "-o", "j.txt"], "pmuinfo: "),
                            (["--format=prometheus", "-o", "p.prom"], "pmuinfo: "),
                            (["--columns=event,value", "-o", "c.csv"], "pmuinfo: "),
                            (["-x,"], "# "), (["--format=prometheus"], "# ")]:
            self.assertIn(start + failed, self.pmuinfo(*STAT, *args, "--", WORK, "exit", 3, status=3).stderr)
        for args in ["-o", "all.csv"], ["-j"]:
            self.assertNotIn(failed, self.pmuinfo(*STAT, *args, "--", WORK, "exit", 3, status=3).stderr)

    def test_a_conversion_warns_of_the_failure_once(self):
        support.need_analyze()
        failed = "the command failed: it exited with status 3"
        for name in "out.csv", "out.json":
            self.pmuinfo(*STAT, "-o", name, "--", WORK, "exit", 3, status=3)
            for args in ["--format=perf-csv"], ["--format=perf-jsonl"], ["--format=csv", "--columns=event,value"]:
                said = self.pmuinfo("convert", name, *args).stderr
                self.assertEqual(said.count(failed), 1, (name, args, said))
            self.pmuinfo("convert", name, "-o", "p.pb.gz")
            profile = gzip.decompress((self.dir / "p.pb.gz").read_bytes()).decode("latin-1")
            self.assertEqual((profile.count(failed), profile.count("warning: " + failed)), (1, 1))

    def test_a_trace_keeps_the_failure(self):
        support.need_analyze()
        for name in "out.csv", "out.json":
            self.pmuinfo(*STAT, "-I", 10, "-o", name, "--", WORK, "exit", 3, status=3)
            trace = self.pmuinfo("convert", name, "--format=chrome-json").stdout
            self.assertEqual(trace.count("the command failed: it exited with status 3"), 1, trace)

    def test_a_profile_of_intervals_without_totals_warns(self):
        support.need_analyze()
        self.pmuinfo(*STAT, "-I", 10, "-o", "whole.csv", "--", WORK)
        self.write("cut.csv", "".join(self.read("whole.csv").splitlines(True)[:2]))
        for name, warns in ("whole.csv", False), ("cut.csv", True):
            self.assertEqual("no totals" in self.pmuinfo("convert", name, "--format=pprof-json").stdout, warns)

    def test_a_query_warns_of_missing_work(self):
        support.need_analyze()
        self.pmuinfo(*STAT, "-r", 2, "-o", "out.csv", "--", "cat", input="x")
        said = self.pmuinfo("query", "select value from counts", "out.csv").stderr
        self.assertEqual(said.count("read from a pipe"), 1, said)

    def test_a_report_tells_of_the_failure_once(self):
        support.need_analyze()
        for name in "out.csv", "out.json":
            self.pmuinfo("stat", "-o", name, "--", WORK, "exit", 3, status=3)
            shown = self.pmuinfo("report", name).stdout
            self.assertEqual(shown.count("exited with status 3"), 1, shown)
            self.assertIn("\n  the command failed: it exited with status 3\n", shown)

    def test_each_run_reads_a_file_from_where_it_stood(self):
        with open(self.write("input", "skipped\nkept\n"), "rb", buffering=0) as file:
            file.seek(len("skipped\n"))
            result = self.pmuinfo(*STAT, "-r", 3, "--", "cat", stdin=file)
        self.assertEqual(result.stdout, "kept\n" * 3)
        self.assertNotIn("pipe", result.stderr)

    def test_a_pipe_is_mentioned_only_if_one_of_several_runs_read_it(self):
        for n_runs, command, text, told in [(2, "cat", "x", True), (2, "true", "x", False),
                                            (2, "cat", "", False), (1, "cat", "x", False)]:
            said = self.pmuinfo(*STAT, "-r", n_runs, "--", command, input=text).stderr
            self.assertEqual("read from a pipe" in said, told, said)

    def test_saved_runs_say_that_a_pipe_had_been_read(self):
        said = self.pmuinfo(*STAT, "-r", 2, "-o", "out.csv", "--", "cat", input="x").stderr
        self.assertEqual(said.count("read from a pipe"), 1, said)
        self.assertEqual([(row["run"], row["status"], row["causes"]) for row in support.parse_csv(self.read("out.csv"))],
                         [("", "partial", "input-consumed"), ("1", "counted", ""), ("2", "partial", "input-consumed")])

    def test_a_mean_has_the_causes_of_later_runs(self):
        support.need_unprivileged_counting()
        said = self.command("sh", "-c", 'echo x | "$0" stat -e page-faults -r 3 cat', PMUINFO,
                            unprivileged=True).stderr
        self.assertIn("user mode only", said)
        self.assertIn("read from a pipe", said)

    def test_bad_input_is_one_line_and_the_command_never_runs(self):
        for args, words in [
            (["-p", 4194305], "4194305"), (["-p", "12x"], "12x"), (["-p", 0], "no task 0"),
            (["-t", 4194305], "4194305"), (["-C", "3-1"], "3-1"), (["-C", 99999], "99999"),
            (["-G", "no-such-group"], "no-such-group"), (["--app", "no-such-app"], "no-such-app"),
            (["-a", "-p", 1], "--all-cpus"), (["-A", "--per-core"], "--per-core"),
            (["-G", "/", "--per-thread"], "--per-thread"), (["-I", 0], "1 ms"), (["-r", 0], "--repeat"),
            (["-I", 10, "--passes"], "--passes"), (["--wait-app"], "--app"), (["-x,", "-j"], "--json"),
            (["-e", "page-fualts"], "page-fualts"), (["-o", "no/folder.csv"], "no/folder.csv"),
            (["-o", "a.csv", "--columns", "valeu"], "valeu"), (["--duration", "soon"], "soon"),
            (["-e", "cs," * 20000 + "cs"], "the limit is 20000"),
        ]:
            with self.subTest(args=args):
                result = self.pmuinfo(*STAT, *args, "--", WORK, "say", "ran", status=125)
                lines = [line for line in result.stderr.splitlines() if "hint: " not in line]
                self.assertEqual((len(lines), result.stdout), (1, ""), result.stderr)
                self.assertIn(words, lines[0])

    def test_something_must_be_measured(self):
        for word in "--", "--simulate":
            self.assertIn("nothing to measure", self.pmuinfo("stat", word, status=125).stderr)

    def test_a_full_disk_is_an_error_that_says_where_the_result_is(self):
        for mode in [], ["-I", 10], ["--format", "pprof"]:
            result = self.pmuinfo(*STAT, *mode, "-o", "/dev/full", "--", WORK, "exit", 3,
                                  status=125, env={"TMPDIR": self.dir})
            self.assertRegex(result.stderr, r"(^|\n)pmuinfo: .*/dev/full.*No space left on device"
                                            r"\n.*the result is (printed above|in '.*')\n$")

    def test_a_closed_pipe_is_one_line_and_ends_the_command(self):
        reader, writer = os.pipe()
        os.close(reader)
        process = self.start(PMUINFO, *STAT, "-I", 10, "-o", "-", "--", "sleep", 1000,
                             stdout=writer)
        os.close(writer)
        self.assertRegex(self.finish(process, 125).stderr, r"^pmuinfo: .*Broken pipe\n$")

    def test_a_failure_leaves_the_file_that_was_there(self):
        for args, status in (["--", "no-such-program"], 127), (["-I", 10, "-p", 4194305], 125):
            self.write("old.csv", "precious")
            self.pmuinfo(*STAT, "-o", "old.csv", *args, status=status)
            self.assertEqual((self.read("old.csv"), os.listdir(self.dir)),
                             ("precious", ["old.csv"]))

    def test_too_few_descriptors_says_how_many_are_needed(self):
        events = ",".join(f"software/config=2,name=e{i}/u" for i in range(40))
        limited = ["sh", "-c", 'ulimit $0 20 && exec "$@"']
        command = [PMUINFO, "stat", "-e", events, "--", "sh", "-c", "ulimit -Sn"]
        self.assertRegex(self.command(*limited, "-n", *command, status=125).stderr,
                         r"\d+ are needed")
        support.need(resource.getrlimit(resource.RLIMIT_NOFILE)[1] > 100, "the hard limit is low")
        self.assertEqual(self.command(*limited, "-Sn", *command).stdout, "20\n")


class Signals(Case):
    def launch(self, *args, **options):
        process = self.start(PMUINFO, *STAT, *args, **options)
        self.assertEqual(process.stdout.readline(), b"up\n")
        return process

    def keyboard(self):
        """The far end of a new terminal, and the options that start a program on it."""
        keyboard, terminal = os.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)

        def take_terminal():
            support.restore_signals()
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)

        return keyboard, {"stdin": terminal, "preexec_fn": take_terminal}

    def interrupt_at_keyboard(self, *command):
        keyboard, options = self.keyboard()
        process = self.launch("--", *command, **options)
        os.write(keyboard, b"\x03")
        return process

    def test_a_signal_is_passed_on_and_the_counts_are_printed(self):
        for number in signal.SIGTERM, signal.SIGINT, signal.SIGHUP:
            process = self.launch("--", WORK, "say", "up", "sleep", 1000000)
            process.send_signal(number)
            self.assertRegex(self.finish(process, 128 + number).stderr, r"\d+ +page-faults")

    def test_a_command_that_handles_the_signal_is_awaited(self):
        process = self.launch("--", "sh", "-c",
                              "trap 'exit 5' TERM; echo up; while :; do sleep 0.01; done")
        process.terminate()
        self.finish(process, 5)

    def test_a_command_that_ends_cleanly_at_a_signal_passes_no_gate(self):
        script = "trap 'exit 0' TERM INT; echo up; while :; do sleep 0.01; done"
        process = self.launch("-o", "cut.csv", "--", "sh", "-c", script)
        process.terminate()
        self.finish(process)
        self.assertEqual([row["note"] for row in support.parse_csv(self.read("cut.csv"))],
                         ["the command failed: it was interrupted by signal 15 (Terminated)"])
        self.assertIn("undecided: A's command failed",
                      self.pmuinfo("compare", "--results", "cut.csv", "cut.csv", "--fail-if",
                                   "page-faults:u>2%", status=2).stdout)
        self.assertIn("failed: it was interrupted by signal 2",
                      self.finish(self.interrupt_at_keyboard("sh", "-c", script)).stderr)

    def test_control_c_reaches_the_command_once(self):
        script = ("import signal\nsignal.pthread_sigmask(signal.SIG_BLOCK, {2})\n"
                  "print('up', flush=True)\nsignal.sigwait({2})\n"
                  "print(signal.sigtimedwait({2}, 0.1))")
        process = self.interrupt_at_keyboard(support.need_program("python3"), "-ISc", script)
        self.assertEqual(self.finish(process).stdout, "None\n")

    def test_control_c_reaches_a_command_in_a_session_of_its_own(self):
        self.finish(self.interrupt_at_keyboard("setsid", WORK, "say", "up", "sleep", 1000000), 130)

    def test_control_c_between_two_runs_keeps_the_second_from_starting(self):
        # Writing the first run's only interval blocks, until the key has been pressed.
        reader, writer = os.pipe()
        os.write(writer, b"." * fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ))
        keyboard, options = self.keyboard()
        process = self.launch("-r", 2, "-I", "1h", "--", WORK, "say", "up", stderr=writer, **options)
        os.close(writer)
        proc = Path(f"/proc/{process.pid}")
        support.need((proc / "wchan").exists(), "needs /proc/PID/wchan")
        self.wait_until(lambda: "pipe_w" in (proc / "wchan").read_text())
        os.write(keyboard, b"\x03")
        self.wait_until(lambda: "ShdPnd:\t0000000000000002" in (proc / "status").read_text())
        with open(reader, "rb") as stream:
            self.assertIn(b"run 2 of 2 was not completed", stream.read())
        self.assertEqual(self.finish(process, 130).stdout, "")

    def test_a_stopped_command_still_ends(self):
        self.pmuinfo(*STAT, "--duration", "50ms", "--", WORK, "raise", signal.SIGSTOP.value,
                     status=143)

    def test_an_interrupted_run_is_left_out_of_the_mean(self):
        script = '[ -e f ] && exec "$0" say up sleep 1000000; : >f'
        process = self.launch("-r", 5, "-o", "out.csv", "--", "sh", "-c", script, WORK)
        process.terminate()
        self.assertIn("run 2 of 5 was not completed", self.finish(process, 143).stderr)
        self.assertEqual([(row["run"], row["causes"]) for row in support.parse_csv(self.read("out.csv"))],
                         [("", "cut-short command-failed"), ("1", "")])

    def test_an_interrupted_pass_is_left_out(self):
        self.lock_breakpoints()
        events = [f"mem:{support.WATCHED_ADDRESS + 8 * i:#x}:w:u" for i in range(4, -1, -1)]
        script = '[ -e f ] && exec "$0" write 3 say up sleep 1000000; : >f'
        process = self.launch("--passes", "-e", ",".join(events), "-o", "out.csv", "--", "sh", "-c",
                              script, WORK)
        process.terminate()
        self.finish(process, 143)
        counts = support.Counts(support.parse_csv(self.read("out.csv")))
        self.assertEqual([counts.row(event)["status"] for event in events],
                         ["counted"] * 4 + ["not-scheduled"])

    def test_the_duration_ends_the_command(self):
        result = self.pmuinfo(*STAT, "--duration", "20ms", "--", "sleep", 1000, status=143)
        self.assertIn("the time was up", result.stderr)

    def test_cpu_times_have_no_value_where_they_would_cover_more_than_the_events(self):
        for args, status, expected in [(["--", WORK], 0, "counted"),
                                       (["--duration", "1h", "--", WORK], 0, "counted"),
                                       (["--duration", "20ms", "--", "sleep", 1000], 143, "unsupported"),
                                       (["-i", "--", WORK], 0, "unsupported")]:
            counts = self.stat(*STAT[1:], "-e", "user_time,system_time", *args, status=status)
            self.assertEqual([row["status"] for row in counts[1:]], [expected] * 2, args)

    def test_the_command_inherits_our_signals_and_descriptors_as_they_were(self):
        def unusual():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})

        for command in ["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"], ["env"]:
            direct = self.command(*command, preexec_fn=unusual)
            wrapped = self.pmuinfo(*STAT, "-o", "out.csv", "--", *command, preexec_fn=unusual)
            self.assertEqual(wrapped.stdout, direct.stdout)

    def test_a_child_from_before_our_exec_is_not_the_commands(self):
        self.command("sh", "-c", 'sleep 1000 >/dev/null 2>&1 & exec "$@"', "sh", PMUINFO, *STAT,
                     "--wait-children", "-o", "out.csv", "--", WORK)
        self.assertEqual(support.parse_csv(self.read("out.csv"))[0]["status"], "counted")
