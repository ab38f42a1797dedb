"""pmuinfo record --off-cpu. Expected times come from the workload's own clocks."""

import os
import signal
import time
from pathlib import Path

import recordings
import support
from support import PMUINFO

WAITS = support.workload("waits")
PARTS = "off-cpu", "cpu-wait", "on-cpu"
MS = 1e6


def total(stacks, kind, through=None, tid=None):
    return sum(stack.values[kind] for stack in stacks
               if (through is None or through in stack.names) and tid in (None, stack.labels["tid"]))


def figures(result):
    return {name: int(value) for name, value in map(str.split, result.stdout.splitlines())}


class OffCpu(recordings.TestCase):
    def start_reader(self, **options):
        reader = self.start(WAITS, "read", **options)
        reader.stdout.readline()
        self.wait_until(lambda: "State:\tS" in Path(f"/proc/{reader.pid}/status").read_text())
        return reader

    def assertSleep(self, stacks, own):
        slept = total(stacks, "off-cpu", "long_sleep") + total(stacks, "cpu-wait", "long_sleep")
        self.assertNear(slept, own["sleep"], 0.05 * own["sleep"])
        self.assertEqual(total(stacks, "wall"), sum(total(stacks, part) for part in PARTS))
        # The program's clock misses its start and its end, in which it may wait for a CPU.
        self.assertGreaterEqual(total(stacks, "wall"), own["wall"])
        self.assertLess(total(stacks, "wall"), 1.05 * own["wall"] + total(stacks, "cpu-wait"))
        self.assertGreater(total(stacks, "on-cpu", "work"), 20 * MS)

    def test_sleep_has_its_time_and_stack_in_every_format(self):
        support.need_root()
        result = self.record("--off-cpu", "--no-lines", "-o", "a.pb.gz", "-o", "a.folded", "--",
                             WAITS, "sleep", tracefs=True)
        self.assertNotIn("warning: off-cpu", result.stderr)
        live, stored = self.stacks("a.pb.gz"), self.stacks()
        self.assertSleep(live, figures(result))
        # Timers fire late in a VM, so the upper bound is the program's own figure, in assertSleep.
        self.assertGreater(total(live, "off-cpu", "long_sleep"), 570 * MS)
        self.assertCountEqual(live, stored)
        folded = sum(int(line.split()[-1]) for line in self.read("a.folded").splitlines()
                     if "main;long_sleep;" in line)
        self.assertEqual(folded, total(live, "off-cpu", "long_sleep"))
        self.assertIn("PERF_RECORD_SWITCH OUT", self.perf_script("--show-switch-events"))

    def test_switches_fill_the_schedulers_tables(self):
        support.need_root()
        own = figures(self.record("--off-cpu", "--no-lines", "--", WAITS, "sleep", tracefs=True))
        [row] = self.pmuinfo("query", "--format", "json", """select
            (select max(dur) from thread_state where state = 'S') as sleep,
            (select sum(dur) from thread_state where dur > 0) as wall,
            (select sum(dur) from thread_state where state = 'Running') as running,
            (select sum(dur) from sched where cpu >= 0) as on_cpu,
            (select group_concat(state) from thread_state where dur < 0) as unended""",
                             "perf.data").json()
        self.assertGreater(row["sleep"], 570 * MS)
        self.assertLessEqual(row["sleep"], own["sleep"])
        self.assertGreaterEqual(row["wall"], own["wall"])
        self.assertGreater(row["running"], 20 * MS)
        self.assertEqual((row["on_cpu"], row["unended"]), (row["running"], "X"))

    def test_unprivileged_user_gets_long_waits_and_is_told_what_is_missing(self):
        support.need_unprivileged_counting()
        support.need(support.paranoid_level() == 2, "this user may sample switches")
        result = self.record("--off-cpu", "--", WAITS, "sleep", unprivileged=True)
        self.assertSleep(self.stacks(), figures(result))
        for text in result.stderr, self.result.stderr:
            self.assertIn("only waits of about 30 ms or more have stacks", text)
            self.assertIn("includes the wait for a CPU after each wake-up", text)

    def test_no_option_is_advised_for_stacks_that_come_from_proc(self):
        support.need_unprivileged_counting()
        support.need(support.paranoid_level() == 2, "this user may sample switches")
        self.write("a.c", "#include <unistd.h>\nint main(void) { for (int i = 0; i < 8; i++) usleep(120000); }")
        self.command(support.need_program("cc"), "-O0", "a.c")
        result = self.record("--off-cpu", "--", "./a.out", unprivileged=True)
        self.assertNotIn("dwarf,64K", result.stderr)

    def test_waiting_for_a_cpu_is_not_blocking(self):
        own = figures(self.record("--off-cpu", "-g", "--", WAITS, "contend", tracefs=True))
        support.need(own["runnable"] > 0, "the kernel has no schedstat")
        waited = total(self.stacks(), "cpu-wait", tid=own["pid"])
        self.assertGreater(waited, 50 * MS)
        self.assertNear(waited, own["runnable"], 0.1 * own["runnable"] + 20 * MS)

    def test_wait_that_outlasts_the_recording(self):
        reader = self.start_reader()
        for target in ["-p", reader.pid], ["-a"]:
            with self.subTest(target[0]):
                if target == ["-a"]:
                    support.need_root()
                start = time.monotonic_ns()
                self.record("--off-cpu", "-g", *target, "--duration", 0.6)
                elapsed = time.monotonic_ns() - start
                stacks = self.stacks()
                blocked = total(stacks, "off-cpu", "await_input", reader.pid)
                self.assertTrue(570 * MS < blocked < elapsed, blocked)
                self.assertEqual(total(stacks, "wall", tid=reader.pid), blocked)

    def test_pauses_are_left_out(self):
        reader = self.start_reader()
        self.env["XDG_RUNTIME_DIR"] = self.dir
        self.addCleanup(self.pmuinfo, "ctl", "stop", status=None)
        self.pmuinfo("ctl", "prepare", "--", "record", "--off-cpu", "-p", reader.pid, "-o", "a.data")
        most = 0
        for begin, end in ("start", "pause"), ("resume", "stop"):
            time.sleep(0.3)
            most -= time.monotonic_ns()
            self.pmuinfo("ctl", begin)
            time.sleep(0.3)
            self.pmuinfo("ctl", end)
            most += time.monotonic_ns()
        blocked = total(self.stacks("a.data"), "off-cpu", "await_input")
        self.assertTrue(600 * MS <= blocked < most, blocked)

    def test_lost_switches_make_no_false_wait(self):
        """The recorder is stopped while two threads switch, so that its buffers fill."""
        script = 'echo; read line; "$0" switch 10000 >&2; echo; read line'
        recorder = self.start(PMUINFO, "record", "--off-cpu", "-g", "-m", "64K", "--", "sh", "-c",
                              script, WAITS)
        recorder.stdout.readline()
        os.kill(recorder.pid, signal.SIGSTOP)
        recorder.stdin.write(b"\n")
        recorder.stdin.flush()
        recorder.stdout.readline()
        os.kill(recorder.pid, signal.SIGCONT)
        time.sleep(0.2)
        result = self.finish(recorder, input="\n")
        self.assertIn("while a buffer was full is left out", result.stderr)
        own = int(result.stderr.partition("wall ")[2].split()[0])
        stacks = [stack for stack in self.stacks() if stack.labels.get("process") == "waits"]
        self.assertLess(total(stacks, "off-cpu"), own / 4)

    def test_other_events_keep_their_samples(self):
        stacks = self.marks("--off-cpu", "--", support.WORK, "write", 7)
        self.assertEqual(total(stacks, f"{support.WATCHED_WRITES}:u"), 7)

    def test_what_would_mislead_is_refused(self):
        for options in ["-C", 0], ["--call-graph", "none"], ["--simulate"]:
            self.assertIn("--off-cpu", self.record("--off-cpu", *options, "true", status=125).stderr)

    def test_recipe_names_the_lock_and_its_holder(self):
        self.command(support.need_program("c++"), "-O2", "-pthread", "-o", "shop",
                     support.SOURCE / "examples/shop.cpp")
        for unprivileged in False, True:
            self.record("--off-cpu", "--", "./shop", "wait", unprivileged=unprivileged)
            stacks = [stack for stack in self.stacks()
                      if any("flush_journal" in name for name in stack.names)]
            self.assertGreater(total(stacks, "off-cpu", "usleep"), 570 * MS)
            self.assertGreater(total(stacks, "off-cpu") - total(stacks, "off-cpu", "usleep"), 0)
            self.assertRegex(self.pmuinfo("report", "perf.data").stdout, r"(?m)^ *\d\d\.\d% .* flush_journal$")
            (self.dir / "perf.data").unlink()
