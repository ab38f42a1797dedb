"""Perfetto's system traces, flows and recorded switches, in SQL, reports and timelines."""

import gzip
import random
from collections import Counter
from pathlib import Path

import support
from traces import (BEGIN, END, INSTANT, chrome, event, message, packet, trace_processor, track,
                    varint)

SLEEPS, IN_DISK_SLEEP, PREEMPTED, CLONE_THREAD = 1, 2, 0x100, 0x10000
SCHED = "select ts, dur, cpu, tid, end_state, priority from sched join thread using (utid)"
STATES = """select s.ts, s.dur, s.cpu, t.tid, s.state, s.io_wait, s.blocked_function,
    w.tid as waker, s.irq_context, r.ts as waker_ts
    from thread_state s join thread t using (utid) left join thread w on w.utid = s.waker_utid
    left join thread_state r on r.id = s.waker_id"""
THREADS = """select tid, t.name, t.start_ts, t.end_ts, pid, is_main_thread
    from thread t left join process using (upid)"""
PROCESSES = """select p.pid, p.name, p.start_ts, p.end_ts, q.pid as parent, p.uid, p.cmdline
    from process p left join process q on q.upid = p.parent_upid"""
SLICES = """select s.name, ts, dur, depth, tid, pid, extract_arg(s.arg_set_id, 'cookie') as cookie
    from slice s left join thread_track t on t.id = track_id left join thread using (utid)
    left join process_track pt on pt.id = track_id left join process p on p.upid = pt.upid"""
COUNTERS = """select t.name, ts, value, pid, cpu
    from counter join counter_track t on t.id = track_id
    left join process_counter_track p on p.id = t.id left join process using (upid)
    left join cpu_counter_track c on c.id = t.id"""
FLOWS = """select a.name as a, b.name as b from flow
    join slice a on a.id = slice_out join slice b on b.id = slice_in"""


def linux(release):
    return packet((8, 0), (45, [(1, [(1, "Linux"), (3, release), (4, "aarch64")])]))


def bundle(cpu, *fields):
    return packet((1, [(1, cpu), *fields]))


def ftrace(time, tid, kind, *fields):
    return 2, [(1, time), (2, tid), (kind, list(fields))]


def switch(time, old, state, new):
    return ftrace(time, old, 4, (1, f"t{old}"), (2, old), (3, 120), (4, state), (5, f"t{new}"),
                  (6, new), (7, 110))


def waking(time, waker, tid, kind=20):
    return ftrace(time, waker, kind, (1, f"t{tid}"), (2, tid))


def atrace(time, tid, line):
    return ftrace(time, tid, 3, (2, line + "\n"))


def clone(time, creator, tid, flags=0):
    return ftrace(time, creator, 235, (1, tid), (2, f"new{tid}"), (3, flags))


def compact(switches=(), wakings=()):
    """From (time, state, tid) and (time, tid, flags), in order of time."""
    def column(field, values):
        return field, b"".join(map(varint, values))

    def steps(rows):
        return [row[0] - before[0] for row, before in zip(rows, [(0,), *rows])]

    tids = sorted({row[2] for row in switches} | {row[1] for row in wakings})
    return 4, [*((5, f"t{tid}") for tid in tids),
               column(1, steps(switches)), column(2, [row[1] for row in switches]),
               column(3, [row[2] for row in switches]), column(4, [110] * len(switches)),
               column(6, [tids.index(row[2]) for row in switches]),
               column(7, steps(wakings)), column(8, [row[1] for row in wakings]),
               column(9, [0] * len(wakings)), column(10, [110] * len(wakings)),
               column(11, [tids.index(row[1]) for row in wakings]),
               column(12, [row[2] for row in wakings])]


def tree(time, *fields):
    return packet((8, time), (2, list(fields)))


# Thread 10 runs, sleeps, is woken from the other CPU, waits, runs and is preempted.
SIMPLE = (linux("5.10.1") + bundle(1, switch(500, 0, 0, 11), waking(4000, 11, 10))
          + bundle(0, switch(1000, 0, 0, 10), atrace(2000, 10, "B|9|work"),
                   atrace(2500, 10, "E|9"), switch(3000, 10, SLEEPS, 0), switch(6000, 0, 0, 10),
                   switch(9000, 10, PREEMPTED, 0)))


class Case(support.TestCase):
    def setUp(self):
        support.need_analyze()

    def rows(self, trace, query):
        (self.dir / "trace").write_bytes(trace.encode() if isinstance(trace, str) else trace)
        return self.rows_of("trace", query)

    def rows_of(self, name, query):
        self.result = self.pmuinfo("query", "--format", "json", query, name)
        return [tuple(row.values()) for row in self.result.json()]

    def assert_like_perfetto(self, trace, *queries):
        ours = [self.rows(trace, query) for query in queries]
        for query, own, theirs in zip(queries, ours, trace_processor(self, "trace", *queries)):
            self.assertTrue(own, query)
            self.assertEqual((Counter(own) - Counter(theirs), Counter(theirs) - Counter(own)),
                             ({}, {}), query)


class Tracks(Case):
    THREAD = 4, [(1, 9), (2, 10)]

    def test_descriptors_may_come_after_their_events(self):
        def slice_on(uuid, name):
            return (event(10 * uuid, BEGIN, uuid, (23, name), (4, [(10, "of"), (6, name)]))
                    + event(10 * uuid + 5, END, uuid))

        trace = (track(3, (5, 4)) + track(6, (2, "load"), (5, 4), (8, [])) + event(1, 4, 6, (30, 7))
                 + slice_on(1, "thread") + slice_on(2, "child") + slice_on(3, "late parent")
                 + slice_on(5, "never") + event(70, BEGIN, 1, (23, "empty"))
                 + track(1, self.THREAD) + event(70, END, 1)
                 + track(2, (5, 4)) + track(4, (3, [(1, 9)])))
        self.assertCountEqual([row[:6] for row in self.rows(trace, SLICES)], [
            ("thread", 10, 5, 0, 10, None), ("child", 20, 5, 0, None, 9),
            ("late parent", 30, 5, 0, None, 9), ("never", 50, 5, 0, None, None),
            ("empty", 70, 0, 0, 10, None)])
        self.assertEqual(self.rows(trace, COUNTERS), [("load", 1, 7, 9, None)])
        self.assertCountEqual(self.rows(trace, "select string_value from args"),
                              [("thread",), ("child",), ("late parent",), ("never",)])

    def test_a_thread_may_keep_its_slices_apart_from_atraces(self):
        trace = (track(1, self.THREAD, (9, 1)) + event(20, BEGIN, 1, (23, "own")) + event(28, END, 1)
                 + bundle(0, atrace(21, 10, "B|9|atrace"), atrace(29, 10, "E|9")))
        self.assertEqual([row[:5] for row in self.rows(trace, SLICES)],
                         [("own", 20, 8, 0, 10), ("atrace", 21, 8, 0, 10)])

    def test_other_text_in_the_marker_ends_no_slice(self):
        trace = bundle(0, atrace(1, 10, "B|9|work"), atrace(2, 10, "Error"), atrace(9, 10, "E"))
        self.assertEqual(self.rows(trace, "select name, dur from slice"), [("work", 8)])
        self.assertIn("not atrace's: 1", self.result.stderr)

    def test_a_long_text_is_not_read_again_for_each_event(self):
        count, text = 100000, "x" * (8 << 20)
        columns = [(field, bytes([value]) * count) for field, value in
                   ((1, 1), (2, 0), (3, 5), (4, 120), (6, 0))]
        blocked = [ftrace(1, 5, 18, (1, 5), (2, 1))] * (count // 10)
        trace = packet((12, [(26, [(1, 1), (2, text)])]),
                       (1, [(1, 0), *blocked, (4, [*columns, (5, text)])]))
        self.assertEqual(self.rows(trace, "select count(*) from sched"), [(count - 1,)])


class Scheduler(Case):
    def test_runs_and_states(self):
        self.assertEqual(self.rows(SIMPLE, SCHED), [
            (500, -1, 1, 11, None, 110), (1000, 2000, 0, 10, "S", 110),
            (3000, 3000, 0, 0, "R", 110), (6000, 3000, 0, 10, "R+", 110),
            (9000, -1, 0, 0, None, 110)])
        self.assertEqual([row[:2] + (row[4], row[7]) for row in self.rows(SIMPLE, STATES)][1:], [
            (1000, 2000, "Running", None), (3000, 1000, "S", None), (4000, 2000, "R", 11),
            (6000, 3000, "Running", None), (9000, -1, "R+", None)])
        self.assertEqual(self.result.stderr, "")

    def test_the_compact_form_starts_at_each_cpus_second_switch(self):
        trace = bundle(0, compact([(10, 0, 5), (20, SLEEPS, 6), (50, SLEEPS, 5)], [(30, 5, 8)]))
        self.assertEqual(self.rows(trace, SCHED),
                         [(20, 30, 0, 6, "S", 110), (50, -1, 0, 5, None, 110)])
        self.assertIn((30, 20, None, 5, "R", None, None, 6, 1, 20), self.rows(trace, STATES))
        self.assertIn("whose thread is not known: 1", self.result.stderr)

    def test_states_follow_the_kernels_version(self):
        for release, bits, state in (("4.4.0", 0x800, "R+"), ("4.9.1", 0x1000, "R+"),
                                     ("4.9.1", 0x402, "I"), ("4.9.1", 0x82, "DK"),
                                     ("6.1.0", 0x80, "I"), ("6.1.0", 0x1000, None)):
            trace = linux(release) + bundle(0, switch(1, 0, 0, 5), switch(2, 5, bits, 0))
            self.assertEqual(self.rows(trace, SCHED)[0][4], state)

    def test_where_a_thread_blocked(self):
        trace = packet((13, 1), (12, [(26, [(1, 7), (2, "folio_wait")])]), (1, [
            (1, 0), switch(1, 5, IN_DISK_SLEEP, 0), waking(4, 0, 5),
            ftrace(5, 0, 18, (1, 5), (2, 7), (3, 1))]))
        self.assertEqual(self.rows(trace, STATES)[0][:7], (1, 3, None, 5, "D", 1, "folio_wait"))

    def test_a_lost_switch_makes_up_no_time(self):
        trace = bundle(0, switch(1, 0, 0, 5), (3, 1), switch(9, 6, SLEEPS, 0))
        self.assertEqual(self.rows(trace, SCHED)[0], (1, -1, 0, 5, None, 110))
        self.assertIn("lost ftrace events: 1", self.result.stderr)

    def test_clocks(self):
        events = [switch(100, 0, 0, 5)]
        raw = packet((6, [(1, [(1, 5), (2, 0)]), (1, [(1, 6), (2, 7000)])]))
        trace = (raw + bundle(0, (5, 4), *events) + bundle(1, (5, 2), (6, 50), (7, 9050), *events)
                 + bundle(2, (5, 3), *events))
        self.assertEqual(self.rows(trace, "select cpu, ts from sched"), [(0, 7100), (1, 9100)])
        self.assertIn("no time on a known clock: 1", self.result.stderr)

    def test_what_is_left_out_is_counted(self):
        trace = (packet((8, 10), (69, [(2, 1)])) + bundle(1, (9, 20), switch(30, 0, 0, 6))
                 + bundle(0, switch(5, 0, 0, 5), switch(15, 5, 0, 0), atrace(21, 5, "hello"),
                          ftrace(22, 5, 57), ftrace(23, 5, 200)))
        self.assertEqual(self.rows(trace, "select ts from sched"), [(30,)])
        for text in "started: 1", "overwritten: 1", "not atrace's: 1", "workqueues: 1", "kinds: 1":
            self.assertIn(text, self.result.stderr)

    def test_sched_wakeup_serves_the_report_but_not_the_tables(self):
        trace = bundle(0, switch(1, 5, SLEEPS, 0), waking(4, 0, 5, kind=17), switch(9, 0, 0, 5))
        self.assertEqual(self.rows(trace, "select dur from thread_state where state = 'S'"), [(8,)])
        self.assertIn("include the wait for a CPU", self.result.stderr)
        self.assertIn("cpu-wait,t5 5,,1,,5,", self.pmuinfo("report", "--format", "csv", "trace").stdout)

    def test_random_schedules_equal_perfettos(self):
        """With events of several CPUs at one time, lost switches, and bundles out of order."""
        rng, bundles = random.Random(1), []
        for cpu in range(4):
            time, tid = 1, 0
            for _ in range(4):
                events, switches, wakings = [], [], []
                for _ in range(40):
                    time += rng.randrange(1, 6)
                    other, state = rng.randrange(12), rng.choice([0, 1, 2, 0x80, PREEMPTED])
                    if rng.random() < 0.4:
                        wakings.append((time, other, rng.choice([0, 8, 16])))
                        events.append(waking(time, tid, other))
                        continue
                    switches.append((time, state, other))
                    if rng.random() < 0.95:
                        events.append(switch(time, tid, state, other))
                    tid = other
                bundles.append(bundle(cpu, *([compact(switches, wakings)] if cpu % 2 else events)))
        rng.shuffle(bundles)
        self.assert_like_perfetto(linux("5.4.0") + b"".join(bundles), SCHED, STATES, THREADS)


class Processes(Case):
    TRACE = (
        tree(1, (1, [(1, 1), (2, 0), (3, "/init"), (3, "-v"), (5, 0)]),
             (1, [(1, 7), (2, 2), (3, "kworker/0:1-events")]), (1, [(1, 8), (2, 1), (3, "a b")]))
        + bundle(0, clone(10, 1, 20), clone(11, 20, 21, CLONE_THREAD),
                 ftrace(12, 20, 236, (1, 20), (3, "first")), ftrace(13, 0, 240, (2, 20)),
                 clone(14, 8, 20), clone(15, 31, 32, CLONE_THREAD), switch(16, 40, 0, 21),
                 ftrace(17, 32, 313, (1, 1), (2, 4096), (3, 1), (4, 77)),
                 ftrace(18, 40, 313, (1, 2), (2, 8192), (3, 0), (4, 77)),
                 ftrace(19, 40, 359, (1, 0), (2, 0), (3, 78), (4, 1)),
                 ftrace(20, 1, 326, (2, 0xfc18), (3, 20)), ftrace(21, 0, 11, (1, 300000), (2, 3)))
        + tree(30, (2, [(1, 31), (2, "late"), (3, 30)]))
        + packet((8, 40), (9, [(1, [(1, 8), (4, 3), (10, -17)])])))

    def test_ids_are_used_again_and_processes_are_learnt_late(self):
        processes = self.rows(self.TRACE, PROCESSES)
        for row in ((1, "/init", None, None, 0, 0, "/init -v"), (8, "a", None, None, 1, None, "a b"),
                    (20, "first", 10, 13, 1, None, None), (20, "new20", 14, None, 8, None, None)):
            self.assertIn(row, processes)
        threads = self.rows(self.TRACE, THREADS)
        self.assertIn((32, "new32", 15, None, 30, 0), threads)
        self.assertIn((40, "t40", None, None, None, None), threads)

    def test_the_report_has_memory_after_other_counters_and_the_largest_first(self):
        self.write("trace", packet((8, 1), (9, [(1, [(1, pid), (2, 9000 + pid), (3, rss), (10, 5)])
                                                for pid, rss in ((7, 10), (8, 300), (9, 20))]))
                   + bundle(3, ftrace(2, 0, 11, (1, 300000), (2, 3))))
        rows = self.pmuinfo("report", "--format", "csv", "--limit", 5, "trace").csv()
        self.assertEqual([(row["name"], row["owner"].split()[-1]) for row in rows],
                         [("cpufreq", "3"), ("mem.rss", "8"), ("mem.rss", "9"), ("mem.rss", "7"), ("mem.virt", "9")])
        self.assertRegex(self.pmuinfo("report", "trace").stdout, r"cpufreq.*\n.*300 KiB .*mem.rss ")

    def test_memory(self):
        self.assertEqual(self.rows(self.TRACE, COUNTERS), [
            ("mem.rss.anon", 17, 4096, 30, None), ("mem.swap", 18, 8192, 30, None),
            ("oom_score_adj", 20, -1000, 20, None), ("cpufreq", 21, 300000, None, 3),
            ("mem.rss.anon", 40, 3072, 8, None), ("oom_score_adj", 40, -17, 8, None)])
        self.assertIn("rss_stat events of no known process: 1", self.result.stderr)

    def test_they_equal_perfettos(self):
        self.assert_like_perfetto(self.TRACE, PROCESSES, THREADS, COUNTERS)


class Atrace(Case):
    LINES = ["B|9|a|b", "I|9|mark", "E", "S|9|load|1", "S|9|load|2", "S|9|load|1", "F|9|load|1",
             "F|9|load|2", "G|9|net|get|5", "G|9|net|dns|5", "H|9|net|5", "H|9|net|get|5",
             "N|9|net|ping", "C|9|queue|-3", "C|9|ScreenState|2", "B|9|"]
    TRACE = bundle(0, *(atrace(time, 10, line) for time, line in enumerate(LINES, 1)))

    def test_slices_and_counters(self):
        self.assertEqual(self.rows(self.TRACE, SLICES), [
            ("a|b", 1, 2, 0, 10, None, None), ("mark", 2, 0, 1, 10, None, None),
            ("load", 4, 3, 0, None, 9, 1), ("load", 5, 3, 0, None, 9, 2),
            ("get", 9, 3, 0, None, 9, None), ("dns", 10, 1, 1, None, 9, None),
            ("ping", 13, 0, 0, None, 9, None), ("[empty slice name]", 16, -1, 0, 10, None, None)])
        self.assertEqual(self.rows(self.TRACE, COUNTERS),
                         [("queue", 14, -3, 9, None), ("ScreenState", 15, 2, None, None)])

    def test_they_equal_perfettos(self):
        self.assert_like_perfetto(self.TRACE, SLICES, COUNTERS, THREADS)


class Android(Case):
    """Thread 5 calls thread 6, which works and replies, and then posts to it."""

    TRACE = bundle(
        0, ftrace(1, 5, 50, (1, 70), (3, 6)), ftrace(2, 6, 51, (1, 70)), atrace(3, 6, "B|6|work"),
        atrace(4, 6, "E|6"), ftrace(5, 6, 50, (1, 71), (4, 5), (5, 1)), ftrace(6, 5, 51, (1, 71)),
        ftrace(7, 5, 50, (1, 72), (7, 1)), ftrace(8, 6, 51, (1, 72)), ftrace(9, 6, 51, (1, 1)),
        ftrace(10, 5, 55), ftrace(11, 5, 53), ftrace(12, 5, 54), ftrace(14, 5, 55),
        atrace(15, 6, "B|6|lmk,30,1,900,0"), atrace(16, 6, "C|6|kill_one_process|31"))

    def test_binder_and_the_low_memory_killer(self):
        self.assertEqual([row[:4] for row in self.rows(self.TRACE, SLICES)][:3], [
            ("binder transaction", 1, 5, 0), ("binder reply", 2, 3, 0), ("work", 3, 1, 1)])
        self.assertIn("beginning is missing: 2", self.result.stderr)
        self.assertEqual(self.rows(self.TRACE, FLOWS), [
            ("binder transaction", "binder reply"), ("binder transaction async", "binder async rcv")])
        self.assertIn(("oom_score_adj", 15, 900, 30, None), self.rows(self.TRACE, COUNTERS))

    def test_they_equal_perfettos(self):
        self.assert_like_perfetto(self.TRACE, SLICES, FLOWS, COUNTERS, THREADS)

    def test_legacy_events_and_atrace_share_a_thread(self):
        trace = (packet((13, 1), (60, [(1, 1), (4, [(1, 9), (2, 10)])]))
                 + packet((8, 1), (11, [(11, 0), (23, "outer"), (6, [(2, ord("B"))])]))
                 + bundle(0, atrace(2, 10, "I|9|inner")))
        self.assertEqual(self.rows(trace, SLICES)[1], ("inner", 2, 0, 1, 10, None, None))
        self.assert_like_perfetto(trace, SLICES)


def fixed64(field, value):
    return varint(field << 3 | 1) + value.to_bytes(8, "little")


class Flows(Case):
    JSON = chrome(
        {"ph": "X", "name": "post", "ts": 1, "dur": 3}, {"ph": "s", "ts": 2, "id": 7, "name": "f"},
        {"ph": "X", "name": "pass", "ts": 5, "dur": 3, "tid": 3, "bind_id": "0x100", "flow_out": True},
        {"ph": "t", "ts": 6, "id": "0x7", "name": "f", "tid": 3},
        {"ph": "f", "ts": 9, "id": 7, "name": "f"}, {"ph": "X", "name": "run", "ts": 10, "dur": 1},
        {"ph": "X", "name": "bound", "ts": 12, "dur": 2, "bind_id": "0x100", "flow_in": True},
        {"ph": "f", "ts": 13, "id": 7, "name": "other", "bp": "e"})
    LINKS = [("post", "pass"), ("pass", "run"), ("pass", "bound")]
    EVENTS = track(1, (2, "one")) + track(2, (2, "two")) + b"".join(
        packet((8, time), (11, message((9, INSTANT), (11, 1 + time % 2), (23, name))
                           + fixed64(field, 5)))
        for time, name, field in [(3, "c", 48), (1, "a", 47), (2, "b", 47), (4, "d", 47)]
    ) + event(5, BEGIN, 1, (23, "e")) + event(6, END, 1, (42, 5))

    def test_chromes(self):
        self.assertEqual(self.rows(self.JSON, FLOWS), self.LINKS)
        self.assertIn("no slice or no beginning: 1", self.pmuinfo("report", "trace").stdout)

    def test_track_events(self):
        self.assertEqual(self.rows(self.EVENTS, FLOWS), [("a", "b"), ("b", "c"), ("d", "e")])
        result = self.pmuinfo("convert", "trace", "--format", "chrome-json", "-o", "t.json")
        self.assertIn("not between threads: 3", result.stderr)

    def test_files_do_not_share_them(self):
        self.rows(self.JSON, FLOWS)
        self.write("again", self.JSON)
        result = self.pmuinfo("query", "--format", "json", FLOWS, "trace", "again")
        self.assertCountEqual([tuple(row.values()) for row in result.json()], self.LINKS * 2)

    def test_convert_keeps_them(self):
        self.rows(self.JSON, FLOWS)
        for form in "perfetto", "chrome-json":
            self.pmuinfo("convert", "trace", "--format", form, "-o", form)
            self.assertCountEqual(self.rows_of(form, FLOWS), self.LINKS)
        for name in "trace", "perfetto", "chrome-json":
            self.assertCountEqual(trace_processor(self, name, FLOWS)[0], self.LINKS)


class Outputs(Case):
    def test_report_shows_threads(self):
        (self.dir / "t").write_bytes(SIMPLE)
        self.assertRegex(self.pmuinfo("report", "t").stdout, r"5\S* .s +2\S* .s +2 +t10 10")

    def test_idle_states_have_no_mean(self):
        (self.dir / "t").write_bytes(bundle(0, ftrace(1, 0, 13, (1, 1)), ftrace(5, 0, 13, (1, 2))))
        self.assertIn("counter,cpuidle,CPU 0,2,,,,1,,2,2,state",
                      self.pmuinfo("report", "--format", "csv", "t").stdout)

    def test_a_timeline_has_what_ran_on_each_cpu(self):
        (self.dir / "t").write_bytes(SIMPLE)
        self.assertIn("threads' states", self.pmuinfo("convert", "t", "-o", "t.pftrace").stderr)
        self.assertEqual(self.rows_of("t.pftrace", """select s.name, ts, dur from slice s
            join track t on t.id = track_id where t.name = 'CPU 0'"""),
                         [("t10", 1000, 2000), ("t10", 6000, 3000)])

    def test_cpu_time(self):
        (self.dir / "t").write_bytes(SIMPLE)
        [row] = self.pmuinfo("query", "--format", "json", "--analysis", "cpu_time", "t").json()
        self.assertEqual((row["tid"], row["cpu_ns"]), (10, 5000))

    def test_an_older_database_has_the_tables(self):
        stored = Path(__file__).parents[2] / "stored/database-1.sqlite.gz"
        query = "select count(*) from sched_slice, thread_state, flow"
        self.assertEqual(self.rows(gzip.decompress(stored.read_bytes()), query), [(0,)])
