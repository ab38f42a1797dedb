"""The running kernel's traps, each against an exact count."""

import os
import resource
import sys
from pathlib import Path

import support
from support import PMUINFO, WATCHED_WRITES, WORK

WRITES = WATCHED_WRITES + ":u"


class Counting(support.TestCase):
    def setUp(self):
        support.need_counting()

    def attach(self, *args):
        """Starts pmuinfo, and returns once it is counting."""
        path = self.dir / "counts.csv"
        path.unlink(missing_ok=True)
        process = self.start(PMUINFO, "stat", "-e", WRITES, "-I", 10, "-o", path, *args)
        self.wait_until(lambda: path.exists() and path.read_text().count("\n") > 1, "an interval")
        return process

    def totals(self, process):
        self.finish(process)
        return support.Counts(support.parse_csv(self.read("counts.csv"))).where(time_s="")

    def ready(self, *steps):
        process = self.start(WORK, "say", "ready", *steps)
        process.stdout.readline()
        return process


class Attaching(Counting):
    def attach_to_spawner(self, pause_us):
        spawner = self.start(support.workload("spawner"), pause_us, 1500)
        self.wait_until(lambda: len(os.listdir(f"/proc/{spawner.pid}/task")) > 3, "threads")
        stat = self.attach("-p", spawner.pid)
        n_threads = int(self.finish(spawner).stdout)
        return n_threads, self.totals(stat).row(WRITES)

    def test_threads_that_start_meanwhile_count_once_or_the_row_says_so(self):
        statuses = []
        for pause_us in 100, 1000, 5000, 20000:
            n_threads, row = self.attach_to_spawner(pause_us)
            statuses.append(row["status"])
            if row["status"] == "counted":
                self.assertEqual(int(row["value"]), n_threads)
            else:
                self.assertEqual(row["status"], "partial")
                self.assertIn("may miss threads", row["note"])
                self.assertLessEqual(int(row["value"]), n_threads)
        self.assertIn("counted", statuses)

    def many_threads(self):
        """Enough of them that pmuinfo opens their events in parallel."""
        support.need(resource.getrlimit(resource.RLIMIT_NOFILE)[1] > 4000, "the hard limit is low")
        spawner = self.start(support.workload("spawner"), 0, 1500)
        self.wait_until(lambda: len(os.listdir(f"/proc/{spawner.pid}/task")) > 1500, "threads")
        return spawner

    def test_each_of_many_threads_counts_once(self):
        spawner = self.many_threads()
        stat = self.attach("-p", spawner.pid)
        self.finish(spawner)
        row = self.totals(stat).row(WRITES)
        self.assertEqual((row["value"], row["status"]), ("1500", "counted"))

    def test_too_few_descriptors_for_many_threads_is_an_error(self):
        result = self.pmuinfo(
            "stat", "-e", WRITES, "-p", self.many_threads().pid, "--", "true", status=125,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1200, 1200)))
        self.assertIn("ulimit -n", result.stderr)

    def test_late_threads_of_an_attached_process_have_rows(self):
        os.mkfifo(self.dir / "go")
        target = self.ready("exec", "/bin/sh", "-c",
                            f"read go <go; exec {WORK} write 1 threads 3 write 100")
        counts = self.stat("-e", WRITES, "--per-thread", "-p", target.pid, "--", "sh", "-c",
                           f"echo >go; until grep -q Z /proc/{target.pid}/stat; do :; done",
                           status=None)
        rows = counts.where(scope="thread")
        self.assertEqual(sorted(int(row["value"]) for row in rows), [1, 100, 100, 100])
        self.assertEqual({row["comm"] for row in rows}, {"work"})

    def test_a_late_thread_has_a_row_in_intervals_while_it_lives(self):
        target = self.ready("wait", 1, "write", 2, "threads", 1, "write", 7, "wait", 1, "write", 30)
        stat = self.attach("-p", target.pid, "--per-thread", "-e", "task-clock")
        os.write(target.stdin.fileno(), b"x")

        def rows():
            text = self.read("counts.csv")
            return support.Counts(support.parse_csv(text[:text.rindex("\n") + 1])).where(event=WRITES)

        def written():
            return [int(row["value"]) for row in rows().where(scope="total")]

        self.wait_until(lambda: sum(written()[:-2]) == 9, "two intervals after the first writes")
        n_earlier = len(rows())
        self.finish(target)
        totals = self.totals(stat).where(event=WRITES)
        [first, late] = totals.where(scope="thread")
        self.assertEqual(sum(written()), 2 * 39)
        self.assertEqual(totals.row(WRITES, scope="total")["status"], "counted")
        self.assertEqual(int(first["value"]) + int(late["value"]), 39)
        self.assertGreaterEqual(int(late["value"]), 30)
        self.assertEqual(late["status"], "partial")
        later = [row for row in rows()[n_earlier:] if row["id"] == late["id"] and row["time_s"]]
        self.assertEqual(sum(int(row["value"]) for row in later), 30)
        self.assertEqual({(row["status"], row["note"]) for row in later}, {("counted", "")})
        self.assertIn("tasks that it started", first["note"])

    def test_a_forked_instance_of_an_app_is_not_counted_twice(self):
        program = self.write("forking-app", WORK.read_bytes(), 0o755)
        target = self.start(program, "say", "ready", "wait", 1, "children", 2, "sleep", 300,
                            "write", 50)
        target.stdout.readline()
        stat = self.attach("--app", program)
        self.finish(target)
        self.assertEqual(self.totals(stat).value(WRITES), 100)

    def test_another_users_process_is_named_as_the_cause(self):
        support.need_root()
        support.need_unprivileged_counting()
        result = self.pmuinfo("stat", "-e", "task-clock", "-p", os.getpid(), unprivileged=True,
                              status=125)
        self.assertIn("belongs to another user", result.stderr)


class Threads(Counting):
    def test_a_crowd_of_ending_threads_adds_up(self):
        support.need(not support.is_sanitized("tsan"), "ThreadSanitizer adds a thread")
        for unprivileged in False, True:
            counts = self.stat("-e", f"{WRITES},page-faults", "--per-thread", "--", WORK,
                               "threads", 500, "write", 10, unprivileged=unprivileged)
            values = [int(row["value"]) for row in counts.where(event=WRITES, scope="thread")]
            self.assertEqual(sorted(values), [0] + [10] * 500)
            self.assertEqual(counts.value(WRITES, scope="total"), 5000)

    def test_reads_survive_tasks_that_start_and_end_during_them(self):
        counts = self.stat("-e", f"{WRITES},task-clock,page-faults:u", "-I", 1, "--", WORK,
                           "children", 20, "threads", 50, "write", 3)
        self.assertEqual({row["status"] for row in counts}, {"counted"})
        values = [int(row["value"]) for row in counts.where(event=WRITES) if row["time_s"]]
        self.assertEqual(sum(values), 3000)


class FalseNumbers(Counting):
    def test_a_modifier_that_the_kernel_ignores_or_that_zeroes_the_count_is_flagged(self):
        counts = self.stat("-e", "task-clock:u,cs:u,migrations:u", "--", WORK, "sleep", 3)
        self.assertIn("user and kernel time together", counts.row("task-clock:u")["note"])
        for event in "cs:u", "migrations:u":
            self.assertEqual((counts.row(event)["status"], counts.row(event)["value"]),
                             ("unsupported", ""))

    def test_a_breakpoint_with_no_slot_leaves_the_others_counting(self):
        self.lock_breakpoints()
        others = [f"mem:{0x20000000 + 8 * i:#x}:w:u" for i in range(16)]
        counts = self.stat("-e", ",".join([WRITES, *others, "page-faults"]), "--", WORK, "write", 9)
        self.assertEqual(counts.value(WRITES), 9)
        self.assertGreater(counts.value("page-faults"), 0)
        self.assertEqual(counts.row(others[-1])["status"], "not-scheduled")
        self.assertIn("breakpoint slots", counts.row(others[-1])["note"])

    def test_a_run_gives_up_its_breakpoint_slots_before_the_next(self):
        support.need_root()
        self.lock_breakpoints()
        events = ",".join(f"mem:{0x20000000 + 8 * i:#x}:w:u" for i in range(3))
        counts = self.stat("-a", "-r", 2, "-e", events, "--", "true")
        self.assertEqual([row["status"] for row in counts.where(run=2)], ["counted"] * 3)

    def test_a_program_that_the_kernel_will_not_let_us_watch_is_no_zero(self):
        support.need_unprivileged_counting()
        program = self.write("unreadable", WORK.read_bytes(), 0o111)
        result = self.pmuinfo("stat", "-e", "task-clock", "--", program, unprivileged=True,
                              status=125)
        self.assertIn("gains privilege or is unreadable", result.stderr)

    def test_a_pmu_that_cannot_leave_the_kernel_out_is_denied(self):
        support.need(Path("/sys/bus/event_source/devices/msr/events/tsc").exists(), "needs msr")
        support.need_unprivileged_counting()
        counts = self.stat("-e", "msr/tsc/,task-clock", "--", "true", unprivileged=True)
        self.assertEqual(counts.row("msr/tsc/")["status"], "denied")


class Tracepoints(Counting):
    def test_each_call_is_counted_in_every_thread(self):
        event = "syscalls:sys_enter_getppid"
        counts = self.stat("-e", event, "--", WORK, "threads", 4, "getppid", 250, tracefs=True)
        self.assertEqual(counts.value(event), 1000)

    def test_each_run_counts_its_own_calls(self):
        support.need(not support.is_sanitized("tsan"), "ThreadSanitizer starts a thread in the held command")
        events = "syscalls:sys_enter_getppid", "syscalls:sys_exit_getppid"
        counts = self.stat("-r", 3, "-e", ",".join(events), "--", WORK, "getppid", 250, tracefs=True)
        self.assertEqual([counts.value(event, run=run) for event in events for run in (1, 2, 3)],
                         [250] * 6)

    def test_only_tracepoints_are_left_to_another_process_which_ends(self):
        # It adopts the orphans of a command, waits for them all, and prints their number.
        adopter = """if True:
            import ctypes, os, subprocess, sys
            PR_SET_CHILD_SUBREAPER = 36
            ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
            subprocess.run(sys.argv[1:], check=True)
            n_orphans = 0
            try:
                while os.wait():
                    n_orphans += 1
            except ChildProcessError:
                print(n_orphans)"""
        for event, n_orphans in ("sched:sched_switch", 1), ("task-clock", 0):
            process = self.start(sys.executable, "-c", adopter, PMUINFO, "stat", "-e", event,
                                 "--", "true", tracefs=True)
            self.assertEqual(int(self.finish(process).stdout), n_orphans, event)
