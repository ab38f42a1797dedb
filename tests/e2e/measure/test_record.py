"""pmuinfo record: its targets, its files and its failures."""

import os
import re
import resource
import signal
import stat
from pathlib import Path

import recordings
import support
from recordings import AT_EACH_MARK, CUT, STACKS, count
from support import PMUINFO, WORK


class Sampling(recordings.TestCase):
    def test_split_beneath_qsort_is_attributed_without_frame_pointers(self):
        self.record("-e", "cpu-clock:u", "-F", 10000, "--", STACKS, "split", 1000)
        stacks = self.stacks()
        heavy, light = count(stacks, "heavy"), count(stacks, "light")
        self.assertGreater(heavy, 1250)
        self.assertNear(100 * heavy / (heavy + light), 75, 3)
        self.assertGreaterEqual(count(stacks, "main"), 0.99 * count(stacks))

    def test_breakpoint_at_period_one_gives_every_write(self):
        result = self.record(*AT_EACH_MARK, "--call-graph", "fp", "--", WORK, "threads", 4,
                             "write", 500)
        self.assertIn("2,000 samples", result.stderr)
        self.assertIn("0 lost", result.stderr)
        stacks = self.stacks()
        self.assertEqual(count(stacks), 2000)
        self.assertEqual(len({stack.labels["tid"] for stack in stacks}), 4)

    def test_several_events_keep_their_own_samples_and_weights(self):
        self.record("-e", f"{support.WATCHED_WRITES}:u,page-faults:u", "-c", 10, "--",
                    WORK, "cpu", min(os.sched_getaffinity(0)), "write", 200, "touch", 1000)
        stacks = self.stacks()
        self.assertEqual(sum(s.values[f"{support.WATCHED_WRITES}:u"] for s in stacks), 200)
        self.assertNear(sum(s.values["page-faults:u"] for s in stacks), 1075, 75)

    def test_default_event_is_named(self):
        result = self.record("--", "true")
        self.assertRegex(result.stderr, r"of cycles at 1000 Hz|(?s:instead of cycles: .*cpu-clock)")

    def test_named_event_is_never_swapped(self):
        support.need(self.pmuinfo("stat", "-e", "cycles", "true", status=None).status,
                     "this machine can count cycles")
        result = self.record("-e", "cycles,cpu-clock", "--", "touch", "ran", status=125)
        self.assertIn("cannot sample cycles", result.stderr)
        self.assertEqual(os.listdir(self.dir), [])

    def test_unprivileged_user_gets_stacks_and_is_told_of_kernel_mode(self):
        support.need_unprivileged_counting()
        result = self.record("-e", "page-faults", "-c", 1, "--", STACKS, "deep", 8,
                             unprivileged=True)
        self.assertIn("user mode only", result.stderr)
        self.assertGreater(count(self.stacks(), "main"), 0)
        self.assertIn("page-faults: user mode only", self.result.stderr)

    def test_kernel_frames_lead_into_user_frames(self):
        support.need_root()
        self.record("-e", "context-switches", "-c", 1, "--", WORK, "sleep", 20)
        asleep = [stack for stack in self.stacks() if "hrtimer_nanosleep" in stack.names]
        self.assertNear(count(asleep), 20, 10)
        self.assertCalls(asleep[0], "hrtimer_nanosleep", "main")
        self.assertEqual(asleep[0].frames[0].module, "[kernel.kallsyms]")

    def test_samples_that_precede_the_kernels_symbols_are_named_and_kept_once(self):
        support.need_root()
        self.record("-e", "context-switches", "-c", 1, "--no-lines", "-o", "live.pb.gz", "--",
                    WORK, "sleep", 20)
        live, later = self.stacks("live.pb.gz"), self.stacks()
        self.assertNear(count(live, "hrtimer_nanosleep"), 20, 10)
        self.assertEqual(count(live, "hrtimer_nanosleep"), count(later, "hrtimer_nanosleep"))
        self.assertEqual(count(live), count(later))

    def test_tracepoint_is_sampled_at_every_hit(self):
        self.record("-e", "syscalls:sys_enter_getppid", "--", WORK, "getppid", 50, tracefs=True)
        self.assertEqual(count(self.stacks(), "main"), 50)
        self.assertEqual(self.perf_samples_by_symbol().total(), 50)

    def test_samples_and_losses_add_up_in_every_output(self):
        with_term = ("-F", 10, "-e", f"alignment-faults,{support.WATCHED_WRITES}/period=1/")
        for output, events, advice in (("perf.data", AT_EACH_MARK, "-c "),
                                       ("lossy.pb.gz", with_term, "period=")):
            recorder = self.start(PMUINFO, "record", "-o", output, *events, "-m", "64K", "--",
                                  WORK, "say", "ready", "wait", 1, "write", 500, "say", "done",
                                  "wait", 1)
            recorder.stdout.readline()
            recorder.send_signal(signal.SIGSTOP)
            os.write(recorder.stdin.fileno(), b"x")
            recorder.stdout.readline()
            recorder.send_signal(signal.SIGCONT)
            summary = self.finish(recorder).stderr
            lost = int(re.search(r"(\d+) samples were lost", summary)[1])
            self.assertRegex(summary, rf"hint: each copies 16.0 KiB .* less often \({advice}\d\d+\).*\(-m \d\d?M\)")
            self.assertGreater(lost, 400)
            # The record of the command's exit may be among them.
            self.assertIn(count(self.stacks(output)) + lost, (500, 501))
            self.assertIn(f"{lost} samples were lost", self.result.stderr)


class Targets(recordings.TestCase):
    def waiting_program(self, program=STACKS):
        process = self.start(program, "wait", "sorted", "thread", "wait")
        process.stdout.readline()
        return process

    def record_while_it_works(self, process, *target):
        """The recorder's command says that sampling has begun, and ends with its input."""
        recorder = self.start(PMUINFO, "record", *AT_EACH_MARK, *target, "--",
                              WORK, "say", "on", "wait", 1)
        self.assertEqual(recorder.stdout.readline(), b"on\n")
        os.write(process.stdin.fileno(), b"x")
        process.stdout.readline()
        self.finish(recorder)
        return [stack for stack in self.stacks() if stack.labels["pid"] == process.pid]

    def assert_both_marks(self, stacks):
        by_thread = {stack.labels["thread"]: stack for stack in stacks}
        self.assertEqual(count(stacks), 2)
        self.assertCalls(by_thread.pop("helper"), "mark", "in_thread")
        self.assertCalls(*by_thread.values(), "mark", "compare_and_mark", "sort", "main")

    def test_running_process(self):
        process = self.waiting_program()
        self.assert_both_marks(self.record_while_it_works(process, "-p", process.pid))

    def test_one_thread_alone(self):
        process = self.waiting_program()
        stacks = self.record_while_it_works(process, "-t", process.pid, "--no-inherit")
        self.assertEqual(count(stacks), 1)
        self.assertCalls(stacks[0], "mark", "sort", "main")

    def test_app(self):
        name = f"app{os.getpid()}"
        process = self.waiting_program(self.write(name, STACKS.read_bytes(), 0o755))
        self.assert_both_marks(self.record_while_it_works(process, "--app", name))

    def test_whole_machine(self):
        self.lock_breakpoints()
        support.need_root()
        self.assert_both_marks(self.record_while_it_works(self.waiting_program(), "-a"))

    def test_perf_can_record_while_all_cpus_are_recorded(self):
        support.need_root()
        recorder = self.start(PMUINFO, "record", "-a", "-F", 10, "-o", "all.data", "--",
                              "sh", "-c", "echo up; read end")
        recorder.stdout.readline()
        self.perf_record("-e", "page-faults:u", "-c", 1, "--", WORK, "touch", 100)
        self.finish(recorder, input="\n")
        self.assertGreaterEqual(self.perf_script("-F", "ip,dso").count(f"({WORK})"), 100)

    def test_a_signal_that_ended_the_command_is_saved(self):
        for output in "perf.data", "out.pb.gz":
            self.record("-e", "page-faults:u", "-c", 1, "--", WORK, "raise", 9, output=output, status=137)
            report = self.pmuinfo("report", output)
            self.assertIn("warning: the command was killed by signal 9", report.stdout + report.stderr)

    def test_cgroup(self):
        self.lock_breakpoints()
        support.need_root()
        ours = re.search(r"^0::(.*)$", Path("/proc/self/cgroup").read_text(), re.M)
        support.need(ours and not self.pmuinfo("stat", "-e", "cpu-clock", "-G", ours[1], "true",
                                               status=None).status, "cannot count our cgroup")
        self.assert_both_marks(self.record_while_it_works(self.waiting_program(), "-G", ours[1]))

    def test_one_cpu_knows_code_that_was_mapped_on_another(self):
        self.lock_breakpoints()
        support.need_root()
        cpus = sorted(os.sched_getaffinity(0))
        support.need(len(cpus) > 1, "needs two CPUs")
        self.record(*AT_EACH_MARK, "-C", cpus[1], "--", "taskset", "-c", cpus[0],
                    self.write("mover", WORK.read_bytes(), 0o755), "write", 3, "cpu", cpus[1],
                    "write", 5)
        ours = [stack for stack in self.stacks() if stack.labels.get("process") == "mover"]
        self.assertEqual(count(ours, "main"), 5)

    def test_code_mapped_during_a_delay_is_known(self):
        os.mkfifo(self.dir / "commands")
        os.mkfifo(self.dir / "acks")
        recorder = self.start(PMUINFO, "record", *AT_EACH_MARK, "-D", -1,
                              "--control", "fifo:commands,acks", "--",
                              WORK, "write", 3, "say", "ready", "wait", 1, "write", 5)
        recorder.stdout.readline()
        self.command("sh", "-c", "echo enable >commands; read ack <acks")
        os.write(recorder.stdin.fileno(), b"x")
        self.finish(recorder)
        self.assertEqual(count(self.stacks(), "main"), 5)


class Files(recordings.TestCase):
    def test_perf_report_opens_it_and_agrees(self):
        self.record(*AT_EACH_MARK, "--", STACKS, "sorted", "thread", "child")
        self.assertEqual(self.perf_samples_by_symbol(), {"mark": 3})
        script = self.perf_script("-F", "comm,event,ip,sym")
        self.assertRegex(script, r"(?s)stacks +mem:0x10000000:w:u.* mark\n.* sort\n.* main\n")

    def test_pipe_is_read_by_perf_and_by_us_without_the_commands_output(self):
        result = self.record(*AT_EACH_MARK, "--", WORK, "say", "hello", "write", 7, output="-")
        self.assertIn("hello", result.stderr)
        self.assertEqual(count(self.stacks("-", input=result.stdout_bytes), "main"), 7)
        script = self.perf_script("-G", "-F", "event", path="-", input=result.stdout_bytes)
        self.assertEqual(script.count("mem:0x10000000:w:u"), 7)

    def test_real_pprof_agrees_on_the_total(self):
        self.marks(WORK, "write", 123)
        total, _ = self.pprof_top("marks.pb.gz", 0)
        self.assertEqual(total, 123)

    def test_files_are_private_and_the_last_recording_is_kept(self):
        self.write("perf.data", "earlier")
        self.write("x.pb.gz", "earlier")
        self.pmuinfo("record", "true")
        self.record("true", output="x.pb.gz")
        for name in "perf.data", "x.pb.gz":
            self.assertEqual(stat.S_IMODE((self.dir / name).stat().st_mode), 0o600)
        self.assertEqual(self.read("perf.data.old"), "earlier")

    def test_the_last_recording_is_kept_behind_a_link_too(self):
        self.write("disk/big.data", "earlier")
        (self.dir / "perf.data").symlink_to("disk/big.data")
        self.pmuinfo("record", "./missing", status=127)
        self.assertEqual(self.read("perf.data"), "earlier")
        self.pmuinfo("record", "true")
        self.assertEqual(self.read("disk/big.data")[:8], "PERFILE2")
        self.assertEqual(self.read("disk/big.data.old"), "earlier")

    def test_warnings_are_stored_with_the_recording(self):
        # The orphan lives until the recorder, whose pid is the shell's parent's, has gone.
        orphan = "while kill -0 $PPID; do sleep 0.05; done <&- >&- 2>&- &"
        for output in "perf.data", "-", "x.pb.gz":
            with self.subTest(output):
                result = self.record(*AT_EACH_MARK, "--", "sh", "-c", f"{WORK} write 2; {orphan}",
                                     output=output)
                self.assertEqual(count(self.stacks(output, input=result.stdout_bytes)), 2)
                self.assertEqual(self.result.stderr.count("left processes running"), 1)
                if output != "x.pb.gz":
                    script = self.perf_script("-G", "-F", "event", path=output,
                                              input=result.stdout_bytes)
                    self.assertEqual(script.count("mem:"), 2)

    def test_duration_is_the_time_enabled_and_not_that_between_samples(self):
        self.record(*AT_EACH_MARK, "--", WORK, "write", 2, "sleep", 50)
        self.stacks()
        self.assertGreaterEqual(int(self.result.json()["durationNanos"]), 50e6)

    def wait_for_samples(self, n_samples):
        self.wait_until(lambda: str(n_samples) in self.pmuinfo(
            "convert", "perf.data", "--format", "folded", "--no-lines", status=None).stdout.split())

    def test_killed_recorder_leaves_what_it_had(self):
        recorder = self.start(PMUINFO, "record", *AT_EACH_MARK, "--",
                              WORK, "write", 100, "say", "done", "wait", 1)
        recorder.stdout.readline()
        self.wait_for_samples(100)
        recorder.kill()
        recorder.wait()
        stacks = self.stacks()
        self.assertEqual(sum(stack.values[f"{support.WATCHED_WRITES}:u"] for stack in stacks), 100)
        self.assertIn("did not finish", self.result.stderr)
        self.assertEqual(self.perf_samples_by_symbol().total(), 100)

    def test_killed_recorder_of_a_pipe_is_noticed(self):
        whole = self.record(*AT_EACH_MARK, "--", WORK, "write", 5, output="-").stdout_bytes
        self.stacks("-", input=whole)
        self.assertEqual(self.result.stderr, "")
        with open(self.dir / "piped", "wb") as file:
            reader = self.start("cat", stdout=file)
        recorder = self.start(PMUINFO, "record", *AT_EACH_MARK, "-o", "-", "--",
                              WORK, "write", 100, "wait", 1, stdout=reader.stdin)
        self.wait_until(lambda: "100" in self.pmuinfo(
            "convert", "piped", "--format", "folded", "--no-lines", status=None).stdout.split())
        recorder.kill()
        recorder.wait()
        self.stacks("piped")
        self.assertIn("did not finish", self.result.stderr)

    def test_a_clock_is_sampled_no_faster_than_its_timer_fires(self):
        said = self.record("-e", "cpu-clock:u", "-c", 1, "--call-graph", "none", "--",
                           WORK, "touch", 1000).stderr
        self.assertNotIn("together", said)
        stacks = self.stacks()
        self.assertTrue(stacks)
        for stack in stacks:
            self.assertEqual(stack.values["cpu-clock:u"], stack.count * 10_000)

    def test_full_disk_fails_and_leaves_what_fitted(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

        recorder = self.start(PMUINFO, "record", *AT_EACH_MARK, "--",
                              WORK, "write", 50, "wait", 1, "write", 400, preexec_fn=limit_files)
        self.wait_for_samples(50)
        os.write(recorder.stdin.fileno(), b"x")
        self.assertIn("perf.data", self.finish(recorder, status=125).stderr)
        self.assertGreaterEqual(count(self.stacks(), "main"), 50)
        self.assertIn("No space", self.record("true", output="/dev/full", status=125).stderr)

    def test_deep_stack_is_marked_until_the_copy_holds_it(self):
        self.record(*AT_EACH_MARK, "--", STACKS, *["deep", 40] * 5)
        self.assertEqual({stack.names[-1] for stack in self.stacks()}, {CUT})
        result = self.record(*AT_EACH_MARK, "--call-graph", "dwarf,64K", "--", STACKS, "deep", 40)
        self.assertNotIn("outermost", result.stderr)
        [stack] = self.stacks()
        self.assertCalls(stack, "mark", *["deep"] * 41, "main")

    def test_no_call_graph_keeps_the_leaf(self):
        self.record(*AT_EACH_MARK, "--call-graph", "none", "--", STACKS, "sorted")
        self.assertEqual([stack.names for stack in self.stacks()], [["mark"]])


class Endings(recordings.TestCase):
    def test_status_is_the_commands(self):
        self.record("--", WORK, "exit", 3, status=3)
        self.record("--", WORK, "raise", int(signal.SIGKILL), status=137)

    def test_missing_command_leaves_the_last_recording_in_place(self):
        self.write("perf.data", "earlier")
        self.record("--", "./absent", status=127)
        self.assertEqual(os.listdir(self.dir), ["perf.data"])
        self.assertEqual(self.read("perf.data"), "earlier")

    def test_a_recording_that_cannot_begin_leaves_the_last_one_in_place(self):
        def forbid_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

        support.need(not support.is_sanitized("tsan"), "ThreadSanitizer writes a file as it starts")
        self.write("perf.data", "earlier")
        self.finish(self.start(PMUINFO, "record", "true", preexec_fn=forbid_files), status=125)
        self.assertEqual(os.listdir(self.dir), ["perf.data"])
        self.assertEqual(self.read("perf.data"), "earlier")

    def test_folded_stacks_name_the_one_event_that_they_hold(self):
        result = self.record("-e", "page-faults,cpu-clock", "--", "true", output="out.folded")
        self.assertIn("all but 'page-faults' are left out", result.stderr)

    def test_sigterm_completes_the_file(self):
        recorder = self.start(PMUINFO, "record", *AT_EACH_MARK, "--",
                              WORK, "write", 9, "say", "done", "sleep", 100000)
        recorder.stdout.readline()
        recorder.terminate()
        self.finish(recorder, status=128 + signal.SIGTERM)
        self.assertEqual(count(self.stacks()), 9)
        self.assertNotIn("did not finish", self.result.stderr)

    def test_bad_options_are_named(self):
        for args, part in [(["-F", 10, "-c", 10], "--count"), (["-F", 0], "--freq"),
                           (["--call-graph", "lbr"], "lbr"), (["--call-graph", "dwarf,1M"], "64K"),
                           (["-m", 1], "--mmap-pages"), (["--symbols", "absent"], "absent"),
                           (["-e", "duration_time"], "pmuinfo stat"),
                           (["--debuginfod"], "DEBUGINFOD_URLS")]:
            with self.subTest(args):
                self.assertIn(part, self.record(*args, "true", status=125).stderr)
