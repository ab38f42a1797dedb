"""Short-lived tasks and hidden programs are measured, or else the result says what it lacks."""

import os
import re

import recordings
import support
from recordings import count
from support import WORK

SPIN = support.workload("spin")
SHORT_THREADS = support.workload("short-threads")
# `times` prints what the shell and its children used, by the scheduler's own account.
LOOP = "bash", "-c", "for i in {1..500}; do /bin/true; done; times"


def used_ms(output):
    return sum(60e3 * int(m) + 1e3 * float(s) for m, s in re.findall(r"(\d+)m([\d.]+)s", output))


def unsampled_percent(text):
    return int(re.search(r"(\d+)% of \S+ is unsampled", text)[1])


def main_share(stacks):
    """A thread has no id in its last moments."""
    return count([s for s in stacks if s.labels.get("tid") == s.labels["pid"]]) / count(stacks)


class ByCpu(recordings.TestCase):
    def setUp(self):
        super().setUp()
        support.need_root()

    def test_shell_loop_gets_all_of_its_time(self):
        result = self.record("-e", "cpu-clock", "-g", "--sample-by", "cpu", "--", *LOOP)
        self.assertNear(count(self.stacks()) / used_ms(result.stdout), 1, 0.25)

    def test_short_threads_get_their_half_by_default(self):
        result = self.record("-e", "cpu-clock", "-g", "--", SHORT_THREADS, 1000)
        self.assertNear(main_share(self.stacks()), float(result.stdout), 0.1)

    def test_running_process_and_its_short_threads_alone(self):
        self.start(SPIN, 5000)
        process = self.start(WORK, "say", "ready", "wait", 1, "exec", SHORT_THREADS, 1000)
        process.stdout.readline()
        recorder = self.start(support.PMUINFO, "record", "-e", "cpu-clock", "-g", "-p", process.pid,
                              "--", WORK, "say", "on", "wait", 1)
        recorder.stdout.readline()
        share = float(self.finish(process).stdout)
        recorder.wait()
        stacks = self.stacks()
        self.assertEqual({stack.labels["pid"] for stack in stacks}, {process.pid})
        self.assertNear(main_share(stacks), share, 0.1)

    def test_running_process_has_its_names(self):
        process = self.start(SPIN, 5000)
        self.record("-e", "cpu-clock:u", "--sample-by", "cpu", "-p", process.pid, "--duration", 0.3)
        stacks = self.stacks()
        self.assertGreater(count(stacks, "main"), 0.5 * count(stacks))

    def test_nothing_of_other_processes_is_stored(self):
        other = self.write("bystander", SPIN.read_bytes(), 0o755)
        self.start("sh", "-c", f"while :; do {other} 5; done")
        self.record("-e", "cpu-clock", "--sample-by", "cpu", "--", SPIN, 100)
        self.assertEqual({stack.labels["process"] for stack in self.stacks()}, {"spin"})
        self.assertNotIn(b"bystander", (self.dir / "perf.data").read_bytes())

    def test_loss_says_that_whole_processes_may_be_missing(self):
        script = 'kill -STOP $PPID; "$0" 100; kill -CONT $PPID; "$0" 20'
        self.record("-e", "cpu-clock", "--sample-by", "cpu", "-m", 32, "--", "sh", "-c", script,
                    SPIN)
        self.assertIn("with all its children", self.pmuinfo("report", "perf.data").stdout)

    def test_delayed_start_still_knows_the_commands_children(self):
        self.record("-e", "cpu-clock", "--sample-by", "cpu", "-D", 50, "--", "sh", "-c",
                    '"$0" 200; :', SPIN)
        self.assertGreater(count(self.stacks(), "main"), 50)

    def test_program_that_changes_user_is_sampled(self):
        program = self.write("other-user", SPIN.read_bytes(), 0o755)
        os.chown(program, 65534, 65534)
        program.chmod(0o4755)
        result = self.record("-e", "cpu-clock", "--sample-by", "cpu", "--", "env", program, 100)
        self.assertNotIn("hidden", result.stderr)
        self.assertGreater(count(self.stacks(), "main"), 50)

    def test_a_refusal_names_the_option_in_the_way(self):
        for args, cause in ((("--no-inherit",), "with --no-inherit"),
                            (("-t", os.getpid()), "with -t"),
                            (("-p", os.getpid(), "-C", min(os.sched_getaffinity(0))), "with -C"),
                            (("-e", "cpu-clock/no-inherit/"), "with an event's term no-inherit")):
            result = self.record("--sample-by", "cpu", *args, "--", "true", status=125)
            self.assertIn(f"cannot sample by CPU: it does not work {cause}", result.stderr)

    def test_whole_cpus_are_sampled_by_cpu_already(self):
        self.record("-e", "cpu-clock:u", "-g", "-a", "--sample-by", "cpu", "--", SPIN, 50)
        self.assertIn("spin", {stack.labels.get("process") for stack in self.stacks()})


class ByTask(recordings.TestCase):
    def test_unsampled_share_is_in_every_format_and_survives_conversion(self):
        for name in "perf.data", "a.pb.gz", "a.folded", "a.html":
            result = self.record("-e", "cpu-clock", "-F", 250, "--sample-by", "task", "--no-lines",
                                 "--", SHORT_THREADS, 150, output=name)
            self.assertIn("tasks that ended before their next sample", result.stderr)
            sentence = f"{unsampled_percent(result.stderr)}% of cpu-clock is unsampled"
            if name.endswith(".html"):
                self.assertIn(sentence, self.read(name))
                continue
            self.pmuinfo("convert", name, "--no-lines", "-o", "b.pb.gz")
            self.assertIn(sentence, self.pmuinfo("report", "b.pb.gz").stdout)
            self.pmuinfo("report", name, "--no-lines", "-o", "b.html")
            self.assertIn(sentence, self.read("b.html"))

    def test_short_threads_are_the_unsampled_half_and_take_no_samples_of_others(self):
        result = self.record("-e", "cpu-clock", "--sample-by", "task", "--", "taskset", "-c",
                             min(os.sched_getaffinity(0)), SHORT_THREADS, 300)
        self.assertGreater(main_share(self.stacks()), 0.8)
        self.assertNear(unsampled_percent(result.stderr), 55, 15)

    def test_unprivileged_shell_loop_says_what_is_unsampled_and_why(self):
        support.need_unprivileged_counting()
        result = self.record("-e", "cpu-clock", "--", *LOOP, unprivileged=True)
        sampled_percent = 100 * count(self.stacks()) / used_ms(result.stdout)
        self.assertNear(unsampled_percent(result.stderr), 100 - sampled_percent, 10)
        self.assertIn("perf_event_paranoid=0", result.stderr)

    def test_an_output_that_fails_hides_no_warning(self):
        support.need_unprivileged_counting()
        result = self.record("-o", "/dev/full", "-e", "cpu-clock", "--", *LOOP, unprivileged=True,
                             status=125)
        self.assertIn("cannot write '/dev/full'", result.stderr)
        self.assertGreater(unsampled_percent(result.stderr), 50)
        self.assertRegex(result.stderr, r"samples? of cpu-clock")

    def test_sampling_by_cpu_is_refused_without_privilege(self):
        support.need_unprivileged_counting()
        result = self.record("--sample-by", "cpu", "--", "true", unprivileged=True, status=125)
        self.assertIn("cannot sample by CPU: it needs kernel.perf_event_paranoid=0", result.stderr)

    def test_ordinary_runs_raise_no_alarm(self):
        for args in (("-e", "cpu-clock:u", "--", WORK, "touch", 20000),
                     ("-e", "page-faults:u", "-c", 1, "-g", "--", WORK, "children", 20, "touch", 5),
                     ("-e", "cpu-clock", "--", "true")):
            self.assertNotIn("unsampled", self.record("--sample-by", "task", *args).stderr)


class Hidden(recordings.TestCase):
    def setUp(self):
        super().setUp()
        support.need_unprivileged_counting()
        self.program = self.write("unreadable", SPIN.read_bytes(), 0o111)

    def test_counts_are_partial(self):
        counts = self.stat("-e", "task-clock,page-faults,user_time", "--", "env", self.program, 100,
                           unprivileged=True)
        self.assertEqual([(row["status"], set(row["causes"].split())) for row in counts[:3]],
                         [("partial", {"hidden-tasks"}),
                          ("partial", {"hidden-tasks", "no-kernel-mode"}), ("counted", set())])

    def test_hidden_part_of_a_longer_run_is_noticed(self):
        counts = self.stat("-e", "task-clock", "--", "sh", "-c", '"$0" 200; "$1" 100; :', SPIN,
                           self.program, unprivileged=True)
        self.assertEqual(counts.row("task-clock")["causes"], "hidden-tasks")

    def test_exits_and_switches_are_not_taken_for_hidden_programs(self):
        for command in (LOOP, (WORK, "touch", 100000), (WORK, "touch", 20000, "children", 50),
                        (WORK, "threads", 200, "sleep", 20)):
            counts = self.stat("-e", "task-clock", "--", *command, unprivileged=True)
            self.assertEqual(counts.row("task-clock")["status"], "counted", command)

    def test_recording_keeps_the_cause_and_the_share(self):
        self.record("-e", "cpu-clock", "--", "env", self.program, 100, unprivileged=True)
        report = self.pmuinfo("report", "perf.data").stdout
        self.assertIn("1 program is hidden", report)
        self.assertGreater(unsampled_percent(report), 90)
