"""Reading Chrome's JSON and Perfetto's traces, and reporting on them."""

import json
import random
import zlib

import support
from traces import BEGIN, COUNTER, END, INSTANT, chrome, event, message, packet, track

NESTED = [
    {"ph": "X", "name": "inner", "ts": 1, "dur": 0.25},
    {"ph": "X", "name": "outer", "ts": 1, "dur": 4},
    {"ph": "B", "name": "inner", "ts": 2},
    {"ph": "E", "ts": 3},
]
THREAD = track(2, (4, [(1, 100), (2, 101), (5, "worker")]))


class TraceTest(support.TestCase):
    def setUp(self):
        support.need_analyze()

    def summary(self, content, *args, status=0):
        self.result = self.pmuinfo("report", "--format", "csv", self.write("trace", content), *args,
                                   status=status)
        return {row["name"]: row for row in self.result.csv()}

    def cells(self, row, *names):
        return [support.number(row[name]) if row[name] else None for name in names]

    def events(self, content):
        """What is left of the trace as Chrome's JSON, without the names of tracks."""
        self.result = self.pmuinfo("convert", "--format", "chrome-json", "-", input=content)
        return [each for each in self.result.json()["traceEvents"] if each["ph"] != "M"]

    def slices(self, content):
        return [(each["name"], each["ts"], each.get("dur")) for each in self.events(content)]


class ChromeJson(TraceTest):
    def test_slices_nest_whatever_their_order(self):
        for seed in range(4):
            rows = self.summary(chrome(*random.Random(seed).sample(NESTED, len(NESTED))))
            self.assertEqual(self.cells(rows["outer"], "count", "total", "self"), [1, 4000, 2750])
            self.assertEqual(self.cells(rows["inner"], "count", "total", "min"), [2, 1250, 250])

    def test_a_list_need_not_be_closed(self):
        start = json.dumps(NESTED)[:-1]
        for text in start, start + ",\n", start + ",]", start + ",{}]", "\ufeff" + start + "]\r\n":
            self.assertEqual(self.summary(text)["inner"]["count"], "2")
            self.assertEqual(self.result.stderr, "")
        self.assertEqual(self.summary('{"traceEvents":' + start)["inner"]["count"], "2")
        self.assertIn("may be cut short", self.result.stderr)

    def test_what_precedes_damage_is_kept(self):
        for damage, cause in ('{"ph": "X", "na', "cut short"), ('{"ph" 1}]', "expected ':'"):
            rows = self.summary(json.dumps(NESTED)[:-1] + ",\n" + damage, status=2)
            self.assertEqual(rows["inner"]["count"], "2")
            self.assertRegex(self.result.stderr, f"trace:2: .*{cause}")

    def test_times_keep_their_nanoseconds(self):
        text = '[{"ph":"X","name":"a","ts":1700000000000000.123,"dur":1e-3}]'
        self.events(text)
        self.assertIn('"ts":1700000000000000.123,"dur":0.001', self.result.stdout)

    def test_ids_may_be_spelled_in_other_ways(self):
        events = self.events(chrome({"ph": "B", "name": "a", "ts": 1, "pid": 7, "tid": "main"},
                                    {"ph": "E", "ts": 3, "pid": 7.0, "tid": "main"}))
        self.assertEqual([(each["pid"], each["dur"]) for each in events], [(7, 2)])
        self.assertIn('"args":{"name":"main"}', self.result.stdout)

    def test_async_events_pair_by_category_and_id(self):
        rows = self.summary(chrome(
            {"ph": "b", "name": "a", "cat": "x", "id": "0x1", "ts": 0},
            {"ph": "b", "name": "b", "cat": "y", "id": "0x1", "ts": 1},
            {"ph": "b", "name": "c", "cat": "x", "id2": {"local": 1}, "ts": 2},
            {"ph": "e", "name": "a", "cat": "x", "id": "0x1", "ts": 5, "pid": 9},
            {"ph": "e", "name": "b", "cat": "y", "id": "0x1", "ts": 8},
            {"ph": "e", "name": "c", "cat": "x", "id2": {"local": 1}, "ts": 9, "pid": 9}))
        self.assertEqual([self.cells(rows[name], "self", "unended") for name in "abc"],
                         [[5000, 0], [7000, 0], [None, 1]])

    def test_arguments_and_text_survive(self):
        name = 'a"\\\n\u00e9\U0001f600'
        args = {"n": -1, "big": 2**64 - 1, "x": 0.5, "no": None, "o": {"l": [True, name]}}
        flat = {"n": -1, "big": 2**64 - 1, "x": 0.5, "no": None, "o.l[0]": True, "o.l[1]": name}
        self.write("a.json", chrome({"ph": "B", "name": name, "ts": 1, "args": args},
                                    {"ph": "E", "ts": 2, "args": {"late": 1}}))
        self.pmuinfo("convert", "a.json", "-o", "a.pftrace")
        [only] = self.events((self.dir / "a.pftrace").read_bytes())
        self.assertEqual((only["name"], only["args"]), (name, flat | {"late": 1}))

    def test_keys_that_only_look_like_paths_survive(self):
        keys = ["", ".", "a", "a.", "a.b", "a..b", "[0]", "b[1]", "b[0]", "c[2]", "c[3].d", "c[01]",
                "d[0]x", "e[999999]", "f[0]", "f.g", "h[3]", "i" + ".j" * 63, "k" + ".l" * 99]
        args = {key: i for i, key in enumerate(keys)}
        self.write("a.json", chrome({"ph": "i", "ts": 1, "args": args}))
        self.pmuinfo("convert", "a.json", "-o", "a.pftrace")
        self.assertEqual(self.events((self.dir / "a.pftrace").read_bytes())[0]["args"], args)

    def test_what_is_not_read_is_counted(self):
        self.summary(chrome({"ph": "s", "ts": 1}, {"ph": "f", "ts": 1}, {"ph": "O", "ts": 1},
                            {"ph": "X", "ts": 1}, {"ph": "B", "ts": -1}, *NESTED))
        for text in "flow events with no 'id': 2", "phase 'O': 1", "no valid 'dur': 1", "no valid 'ts': 1":
            self.assertIn(text, self.result.stderr)

    def test_a_profile_tells_of_slices_that_lie_too_deep(self):
        self.write("a.json", chrome(*[{"ph": "X", "name": "f", "ts": 1, "dur": 1}] * 1026))
        result = self.pmuinfo("convert", "a.json", "--format", "folded")
        self.assertRegex(result.stdout + result.stderr, "below level 1024.*: 2")

    def test_nesting_is_limited(self):
        self.write("deep.json", '[{"ph":"i","ts":1,"args":' + "[" * 10**5)
        self.assertIn("64 deep", self.pmuinfo("report", "deep.json", status=2).stderr)


class Perfetto(TraceTest):
    PLAIN = (THREAD + event(1000, BEGIN, 2, (23, "work")) + event(3000, END, 2))

    def test_interned_names_defaults_and_an_incremental_clock(self):
        trace = (
            packet((6, [(1, [(1, 6), (2, 1_000_000)]), (1, [(1, 3), (2, 400_000)])]), sequence=9)
            + THREAD
            + packet((13, 1), (59, [(58, 64), (11, [(11, 2)])]),
                     (6, [(1, [(1, 3), (2, 500_000)]), (1, [(1, 64), (2, 7), (3, 1), (4, 1000)])]))
            + packet((13, 2), (8, 5), (12, [(2, [(1, 1), (2, "work")]), (3, [(1, 1), (2, "k")])]),
                     (11, [(9, BEGIN), (10, 1),
                           (4, [(1, 1), (11, [(10, "d"), (12, [(4, 7)])])])]))
            + packet((13, 2), (8, 20), (11, [(9, END)])))
        [only] = self.events(trace)
        self.assertEqual(only, {"ph": "X", "name": "work", "pid": 100, "tid": 101, "ts": 1105,
                                "dur": 20, "args": {"k.d[0]": 7}})

    def test_compressed_packets(self):
        self.assertEqual(self.slices(packet((50, zlib.compress(self.PLAIN)))), [("work", 1, 2)])
        # A zstd frame of one stored block.
        size = len(self.PLAIN)
        frame = b"\x28\xb5\x2f\xfd\x20" + bytes([size]) + (size << 3 | 1).to_bytes(3, "little")
        self.assertEqual(self.slices(packet((133, frame + self.PLAIN))), [("work", 1, 2)])

    def test_what_is_compressed_is_limited(self):
        self.write("large", packet((50, zlib.compress(bytes(65 << 20), 1))))
        self.assertIn("limit of 64 MiB", self.pmuinfo("report", "large", status=2).stderr)
        block = packet((50, zlib.compress(packet((1000, bytes(60 << 20))))))
        self.write("many", block * 7)
        self.assertIn("200 times their size", self.pmuinfo("report", "many", status=2).stderr)

    def test_legacy_events(self):
        trace = (packet((13, 1), (44, [(1, 5), (2, 6), (6, 100)]))
                 + packet((11, [(1, 10), (23, "whole"), (6, [(2, ord("X")), (3, 4)])]))
                 + packet((11, [(1, 10), (23, "pair"), (6, [(2, ord("B"))])]))
                 + packet((11, [(16, 127), (6, [(2, ord("E"))])])))
        self.assertEqual(self.slices(trace), [("whole", 110, 4), ("pair", 120, 7)])

    def test_counters_scale_and_add_up(self):
        trace = (packet((13, 1)) + track(3, (2, "used"), (5, 2), (8, [(3, 3), (4, 10), (5, 1)]))
                 + THREAD + event(0, COUNTER, 3, (30, 1)) + event(30, COUNTER, 3, (30, 4))
                 + event(40, INSTANT, 2, (23, "end")))
        row = self.summary(trace)["used"]
        self.assertEqual(self.cells(row, "min", "mean", "max", "last"), [10, 20, 50, 50])
        self.assertEqual((row["owner"], row["unit"]), ("worker 101", "bytes"))

    def test_packets_without_measurements_give_no_warning(self):
        self.summary(self.PLAIN + packet((33, [])) + packet((36, "marker")) + packet((89, [(1, 7)])))
        self.assertNotIn("skipped", self.result.stderr)

    def test_what_is_not_read_is_counted(self):
        self.summary(message((1, [(7, [(1, 0)])])) * 2 + packet((900, [])) + self.PLAIN
                     + event(5, COUNTER, 77, (30, 1))
                     + packet((8, 1), (58, 5), (11, [(9, INSTANT)]))
                     + packet((42, 1), (13, 2), (8, 1), (11, [(9, INSTANT)])))
        for text in ("sys_stats packets: 2", "field 900: 1", "not described: 1",
                     "known clock: 1", "lost packets: 1", "build on lost ones: 1"):
            self.assertIn(text, self.result.stderr)

    def test_what_the_recorder_says_that_it_lost_is_a_warning_everywhere(self):
        def kernel(phase, *cpus):
            return packet((34, [(1, phase), *((2, cpu) for cpu in cpus)]))

        self.write("whole", self.PLAIN + packet((35, [(1, [(1, 4096), (2, 9), (8, 1)]), (12, 1), (15, 1)]))
                   + kernel(1, [(3, 50)]) + kernel(2, [(3, 50), (9, 1000)]))
        self.assertNotIn("warning", self.pmuinfo("report", "whole").stdout)
        self.write("lossy", self.PLAIN + packet((35, [(1, [(3, 700)])]))
                   + packet((35, [(1, [(3, 1000), (19, 4), (6, 1)]), (1, [(3, 200), (18, 30)]), (10, 2), (15, 2)]))
                   + kernel(1, [(3, 50)], []) + kernel(2, [(3, 55)], [(8, 2)]))
        self.pmuinfo("convert", "lossy", "-o", "again.pftrace")
        for name in "lossy", "again.pftrace":
            text = self.pmuinfo("report", name).stdout
            for loss in ("overwritten.*: 1,200", "the recorder had no room for: 30", "a program had no room for: 4",
                         "damaged: 3", "may be missing: 1", "the kernel had no room for: 7"):
                self.assertRegex(text, f"warning: lost .*{loss}\n")
        self.assertIn("1,200", self.pmuinfo("convert", "lossy", "--format", "folded").stdout)
        rows = self.pmuinfo("query", "--format", "csv", "select * from stats where severity = 'error'", "lossy")
        self.assertEqual(len(rows.csv()), 6)

    def test_losses_are_added_up_and_named_for_their_file(self):
        self.write("a", self.PLAIN + packet((8, 1), (66, [(17, 3)])) + packet((8, 2), (66, [(17, 4)])))
        self.write("b", self.PLAIN)
        lines = self.pmuinfo("report", "a", "b").stdout.splitlines()
        self.assertEqual([line for line in lines if "lost" in line], ["warning: a: lost samples: 7"])

    def test_a_sample_does_not_weigh_what_the_trace_lacks(self):
        def samples(*totals):
            return b"".join(packet((8, 1), (66, [(1, 0), (2, 7), (3, 7), (6, total)]))
                            for total in totals)

        def weights(content):
            return [each["args"]["weight"] for each in self.events(content) if each["cat"] == "sample"]

        def start(timebase, *fields):
            return packet((13, 1), (59, [(12, [(1, timebase)])]), *fields)

        clock, cycles = [(2, 100), (4, 1)], [(2, 100), (4, 10)]
        rest = (samples(6000, 6010) + packet((8, 1), (66, [(1, 0), (17, 9)])) + samples(7000, 7020)
                + packet((42, 1), (13, 1)) + samples(8000, 8030))
        self.assertEqual(weights(start(clock) + rest), [10**7] * 6)
        self.assertEqual(weights(start([(1, 5), (4, 10)], (87, 1), (3, 0)) + rest), [5] * 6)
        self.assertEqual(weights(start(cycles) + rest), [0, 10, 0, 20, 0, 30])
        self.assertIn("follow a loss: 3", self.result.stderr)

        self.write("whole", start(clock, (87, 1)) + samples(6000, 6010))
        self.pmuinfo("convert", "whole", "-o", "own.pftrace")
        self.assertEqual(weights((self.dir / "own.pftrace").read_bytes()), [6000, 10])

    def test_warnings_survive_a_trace(self):
        self.write("cut", packet((8, 1), (66, [(2, 7), (3, 7)])) + packet((8, 2), (66, [(17, 3)]))
                   + self.PLAIN[:-2])
        self.pmuinfo("convert", "cut", "-o", "once.pftrace", status=2)
        self.pmuinfo("convert", "once.pftrace", "-o", "twice.pftrace")
        self.pmuinfo("convert", "twice.pftrace", "--format", "chrome-json", "-o", "thrice.json")
        for name, share in ("twice.pftrace", " (75.00% of all)"), ("thrice.json", ""):
            folded = self.pmuinfo("convert", name, "--format", "folded").stdout
            self.assertIn(f"[warning: 3 samples were lost{share}, and", folded)
            self.assertEqual(folded.count("the trace is cut short"), 1)
            stats = self.pmuinfo("query", "--format", "csv", "select * from stats", name).csv()
            self.assertEqual([row["value"] for row in stats if "lost" in row["name"]], ["3"])

    def test_only_the_track_of_warnings_has_them(self):
        warning = (22, "warning"), (23, "sampling was throttled"), (4, [(10, "count"), (3, 5)])
        rows = self.summary(THREAD + track(3, (2, "Warnings")) + event(1, INSTANT, 2, *warning)
                            + event(2, INSTANT, 3, *warning))
        self.assertEqual(rows["sampling was throttled"]["count"], "1")
        self.assertIn("throttled sampling: 5", rows["sampling was throttled"]["note"])

    def test_a_cut_file_keeps_its_whole_packets(self):
        rows = self.summary(self.PLAIN + event(9, INSTANT, 2)[:-2], status=2)
        self.assertEqual(rows["work"]["total"], "2000")
        self.assertIn(f"byte {len(self.PLAIN)}: the trace is cut short", self.result.stderr)

    def test_a_track_that_loses_its_parent_is_counted(self):
        for depth, warns in (64, False), (65, True), (66, True):
            self.summary(b"".join(track(i + 1, (5, i)) for i in range(depth)) + event(1, INSTANT, depth))
            self.assertEqual("nested too deep" in self.result.stderr, warns)

    def test_a_packet_that_unpacks_too_large_is_not_called_damaged(self):
        self.write("wide", THREAD + packet((8, 1), (11, message((9, INSTANT)) + b"\x22\0" * (8 << 20))))
        self.assertIn("limit of 512 MiB", self.pmuinfo("report", "wide", status=2).stderr)

    def test_tracks_that_are_each_others_parents(self):
        trace = track(1, (5, 2)) + track(2, (5, 1)) + event(1000, INSTANT, 1, (23, "mark"))
        self.assertEqual(self.slices(trace), [("mark", 1, None)])

    def test_damage_never_crashes(self):
        self.write("a.json", chrome(*NESTED, {"ph": "C", "name": "c", "ts": 1, "args": {"v": 1}},
                                    {"ph": "b", "id": 1, "ts": 1, "args": {"a": [None, "x"]}}))
        self.pmuinfo("convert", "a.json", "-o", "a.pftrace")
        generator = random.Random(1)
        for name in ["a.json", "a.pftrace"] * 15:
            data = bytearray((self.dir / name).read_bytes())
            for _ in range(3):
                data[generator.randrange(30, len(data))] = generator.randrange(128)
            result = self.pmuinfo("convert", "-", "-o", "b.pftrace", input=data, status=None)
            self.assertIn(result.status, (0, 2))


class Report(TraceTest):
    def test_recursion_counts_once_and_an_unended_slice_has_no_time(self):
        rows = self.summary(chrome({"ph": "B", "name": "main", "ts": 0},
                                   {"ph": "X", "name": "f", "ts": 1, "dur": 10},
                                   {"ph": "X", "name": "f", "ts": 2, "dur": 4}))
        self.assertEqual(self.cells(rows["f"], "total", "self", "mean"), [10_000, 10_000, 7000])
        self.assertEqual(self.cells(rows["main"], "count", "unended", "total"), [1, 1, None])
        self.assertIn("never end", rows["f"]["note"])

    def test_text(self):
        self.write("a.json", chrome(*NESTED, {"ph": "i", "name": "\x1b[2J", "ts": 1}))
        text = self.pmuinfo("report", "a.json").stdout
        self.assertRegex(text, r"68\.75% +2\.75 us +4\.00 us +1 .* outer")
        self.assertNotIn("\x1b", text)
        self.assertIn("Rows left out: 2", self.pmuinfo("report", "--limit", 1, "a.json").stdout)

    def test_markdown_cannot_steer_a_terminal(self):
        self.write("a", THREAD + event(1, INSTANT, 2, (23, b"a\x1bb\xc2\x9bc\x9bd\xc3\x9b")))
        self.assertIn("a b c\\x9bd\u00db", self.pmuinfo("report", "a", "--format", "markdown").stdout)

    def test_slices_as_stacks(self):
        self.write("a.json", chrome(*NESTED))
        folded = self.pmuinfo("convert", "a.json", "--format", "folded").stdout
        self.assertEqual(folded.splitlines(),
                         ["outer 2750", "outer;inner 1250", "[values: wall in nanoseconds] 0"])
        self.assertRegex(self.pmuinfo("report", "--tree", "a.json").stdout, "outer\n.*└ inner")
        self.assertIn("outer", self.pmuinfo("report", "a.json", "--format", "html").stdout)

    def test_filters_are_refused_where_they_do_nothing(self):
        self.write("a.json", chrome(*NESTED))
        self.pmuinfo("convert", "a.json", "--focus", "x", "-o", "a.pftrace", status=2)
        self.assertFalse((self.dir / "a.pftrace").exists())
