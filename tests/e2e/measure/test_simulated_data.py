"""record --simulate --mem, and report --sharing. Expected values follow from the workloads."""

import collections
import json
import os
import random
import struct

import profiles
import support

OBJECTS = support.workload("objects")
LINES, PASSES, ROUNDS = 2048, 10, 5000
MISSES = "L1-dcache-load-misses"

POOL = """#include <new>
static char pool[1 << 20];
static std::size_t used;
[[gnu::noinline]] void *operator new[](std::size_t size) {
  if (size > sizeof pool) throw std::bad_alloc();
  return pool + (used += size) - size;
}
struct Row { long hot, cold[7]; };
volatile std::size_t too_many = 1 << 20;
Row *volatile kept;
int main() {
  try { kept = new Row[too_many]; } catch (...) {}
  volatile Row *rows =
    new Row[2048];
  for (int i = 0; i < 20480; i++) too_many = rows[i % 2048].hot;
}
"""
PARTICLES = """#include <stdlib.h>
struct particle { long x, vx, cold[6]; };
__attribute__((noinline)) void move(struct particle *all, int n) {
  for (int i = 0; i < n; i++) all[i].x += all[i].vx;
}
volatile int n = 20000;
int main(void) {
  struct particle *all = calloc(n, sizeof(*all));
  move(all, n);
  return all[n / 2].x;
}
"""
VECTOR = """#[inline(never)]
fn sweep(rows: &[[u64; 8]]) { for row in rows { unsafe { std::ptr::read_volatile(&row[0]); } } }
fn main() {
    let mut rows = Vec::new();
    for i in 0..2048 {
        rows.push([i; 8]);
    }
    for _ in 0..10 { sweep(&rows); }
}
"""


class DataTest(support.TestCase):
    def setUp(self):
        support.need_simulator()
        support.need_analyze()

    def record(self, *command, events=MISSES, caches="standard", flags=("--mem",), path="p.pb.gz"):
        return self.pmuinfo("record", "--simulate", "--caches", caches, *flags, "-e", events,
                            "-o", path, "--", *command)

    def rows(self, *args, path="p.pb.gz"):
        return self.pmuinfo("report", "--format", "csv", *args, path).csv()

    def values(self, event, key, *args):
        found = collections.Counter()
        for row in self.rows("-e", event, "--by", key, *args):
            found[row["name"]] += int(row["self"])
        return found

    def one(self, values, start):
        names = [name for name in values if name.startswith(start)]
        self.assertEqual(len(names), 1, f"{start} in {values.most_common(20)}")
        return values[names[0]]


class Objects(DataTest):
    def test_misses_and_loads_go_to_each_kind_of_object(self):
        self.record(OBJECTS, "sweep", events=f"{MISSES},loads")
        # A return is a load from the stack.
        for event, tolerance in (MISSES, LINES * PASSES / 100), ("loads", 1):
            values = self.values(event, "data", "--focus", "^sweep($|[^_]|_blocks)")
            self.assertNear(self.one(values, "large_table"), 2 * LINES * PASSES, tolerance)
            for name in ("small_table", "by_malloc", "by_calloc", "by_realloc", "by_memalign",
                         "by_aligned_alloc", "by_posix_memalign", "one_by_one", "[anonymous",
                         "[stack of thread", str(self.dir / "mapped")):
                self.assertNear(self.one(values, name), LINES * PASSES, tolerance)

    def test_pprof_lists_filters_and_groups_by_the_data(self):
        self.record(OBJECTS, "sweep")
        ours = self.one(self.values(MISSES, "data"), "large_table")
        self.assertNear(ours, 2 * LINES * PASSES, LINES * PASSES / 100)
        self.assertRegex(self.pprof("-tags", f"-sample_index={MISSES}", "p.pb.gz"),
                         rf"data: Total .*\n +{ours}\b.*: large_table\n")
        focused = self.pprof_top("p.pb.gz", MISSES, "-tagfocus=data=^large_table$")[1]
        self.assertEqual(sum(focused.values()), ours)
        self.assertRegex(self.pprof("-top", f"-sample_index={MISSES}", "-tagroot=data", "p.pb.gz"),
                         rf" {ours} +\S+% +large_table\n")

    def test_thread_local_data_is_not_stack_even_where_a_stack_is_reused(self):
        self.record(OBJECTS, "own", events="loads")
        self.assertEqual(self.values("loads", "data", "--focus", "^sweep($|[^_])")["[thread-local data]"],
                         2 * LINES * PASSES)

    def test_the_totals_are_those_without_it(self):
        events = "instructions,loads,stores,atomic-operations,l1d-misses,dtlb-misses,branch-misses"
        totals = []
        for flags in ("--mem",), ():
            self.record(support.workload("sweep"), "write", 256, 2, events=events, flags=flags)
            totals.append([sum(self.values(event, "module").values())
                           for event in events.split(",")])
        self.assertEqual(*totals)

    def test_the_used_share_is_8_bytes_of_each_line(self):
        for line_bytes, used_bytes in (64, 8), (128, 16):
            self.record(OBJECTS, "sweep", caches=f"l1d=32K:8:{line_bytes},llc=8M:16:{line_bytes}")
            fetched = self.one(self.values("fetched-bytes", "data"), "large_table")
            self.assertEqual(fetched, 2 * LINES * PASSES * 64)
            self.assertEqual(self.one(self.values("used-bytes", "data"), "large_table"),
                             fetched * used_bytes // line_bytes)
            self.assertRegex(self.pmuinfo("report", "--by", "data", "p.pb.gz").stdout,
                             r" 12\.5% +large_table")

    def test_a_child_has_its_parents_blocks_and_an_exec_starts_afresh(self):
        self.record("sh", "-c", '"$0" fork', OBJECTS)
        self.assertEqual(self.one(self.values(MISSES, "data"), "by_malloc"), LINES * PASSES)

    def test_a_programs_own_operator_new_gives_blocks_even_after_it_threw(self):
        self.write("a.cpp", POOL)
        self.command(support.need_program("g++"), "-O2", "-g", "a.cpp")
        self.record("./a.out")
        self.assertNear(self.values(MISSES, "data")["main (a.cpp:14)"], LINES * PASSES, 100)

    def test_a_program_may_have_any_number_of_allocators(self):
        """Each of Rust's libraries has its own."""
        names = [f"_R{i}__rust_alloc" for i in range(1100)]
        lines = ["#include <unistd.h>", "char *pool;"]
        lines += [f"char *{name}(long size) {{ return (pool += size) - size; }}" for name in names]
        lines += [f"char *(*all[])(long) = {{ {', '.join(names)}, 0 }};",
                  "void touch(volatile char *block) { *block; }",
                  "int main(void) { pool = sbrk(1 << 20); for (int i = 0; all[i]; i++) touch(all[i](64)); }"]
        self.command(support.need_program("gcc"), "-g", self.write("a.c", "\n".join(lines)))
        self.record("./a.out", events="loads")
        self.assertEqual(self.one(self.values("loads", "data", "--focus", "^touch$"), "main"), len(names))

    def test_an_optimised_loop_over_an_array_keeps_its_fields(self):
        support.need(os.uname().machine == "x86_64", "a block's type is found only on x86-64")
        self.write("a.c", PARTICLES)
        for level in "-O0", "-O2":
            self.command(support.need_program("gcc"), level, "-g", "a.c")
            self.record("./a.out")
            fields = self.values(MISSES, "field", "--focus", "move")
            self.assertNear(fields["particle.x"] + fields["particle.vx"], 20000, 10)

    def test_rusts_vectors_are_named_where_they_grew(self):
        self.write("a.rs", VECTOR)
        env = {name: value for name, value in os.environ.items() if name in ("HOME", "RUSTUP_HOME")}
        self.command(support.need_program("rustc"), "-O", "-g", "a.rs", env=env)
        self.record("./a")
        self.assertNear(self.values(MISSES, "data", "--focus", "sweep")["a::main (a.rs:6)"],
                        LINES * PASSES, LINES * PASSES / 100)


class Sharing(DataTest):
    def shared(self, mode):
        self.record(OBJECTS, mode)
        return sorted((row["sharing"], row["offsets"], row["access"], int(row["accesses"]),
                       row["function"], row["field"] or row["data"])
                      for row in self.rows("--sharing") if row["sharing"])

    def test_false_sharing_is_found_though_the_threads_never_met(self):
        self.assertEqual(self.shared("false"),
                         [("false", "0-7", "write", ROUNDS, "write_to", "pair.left"),
                          ("false", "8-15", "write", ROUNDS, "write_to", "pair.right")])
        self.assertEqual(self.values("shared-accesses", "sharing"), {"false": 2 * ROUNDS})
        self.assertEqual(len(self.pmuinfo("report", "--sharing", "--format", "json",
                                          "p.pb.gz").json()["rows"]), 2)
        for style in "text", "markdown":
            text = self.pmuinfo("report", "--sharing", "--format", style, "p.pb.gz").stdout
            self.assertRegex(text, r"(?s)pair: false sharing.*5,000.*8-15.*objects.c:\d+")
        self.assertRegex(self.pprof("-tags", "-sample_index=shared-accesses", "p.pb.gz"),
                         r"sharing: Total 10000\b.*\n.*false")

    def test_its_report_does_not_recommend_itself(self):
        self.record(OBJECTS, "false")
        self.assertRegex(self.pmuinfo("report", "p.pb.gz").stdout, "^warning: coherence misses")
        self.assertNotIn("--sharing", self.pmuinfo("report", "--sharing", "p.pb.gz").stdout)

    def test_true_sharing_has_its_reader(self):
        self.assertEqual(self.shared("true"),
                         [("true", "0-7", "read", ROUNDS, "read_from", "pair.left"),
                          ("true", "0-7", "write", ROUNDS, "write_to", "pair.left")])

    def test_an_instructions_accesses_from_all_its_callers_add_up(self):
        self.assertEqual(self.shared("callers"),
                         [("false", "0-7", "write", ROUNDS, "write_to", "pair.left"),
                          ("false", "8-15", "write", 256, "write_once", "pair.right")])

    def test_a_stripped_programs_accesses_are_not_given_to_its_caller_in_libc(self):
        self.command(support.need_program("strip"), "-o", "stripped", OBJECTS)
        self.record("./stripped", "false")
        self.assertEqual({row["function"] for row in self.rows("--sharing") if row["sharing"]},
                         {"[stripped]"})
        by_line = self.pmuinfo("report", "--by", "line", "--limit", 0, "p.pb.gz").stdout
        self.assertRegex(by_line, r"(?m) \[stripped\]$")
        self.assertNotIn("+0xfff", by_line)
        [offsets] = self.pmuinfo("query", "--format=json", """select min(rel_pc) as least,
            max(rel_pc) as greatest from stack_profile_frame where mapping in
            (select id from stack_profile_mapping where name like '%/stripped')""", "p.pb.gz").json()
        self.assertGreater(offsets["least"], 0)
        self.assertLess(offsets["greatest"], (self.dir / "stripped").stat().st_size)

    def test_a_stack_and_neighboring_blocks_can_be_shared(self):
        for mode, names in (("stack", ["[stack", "[stack"]),
                            ("blocks", ["one_by_one", "write_neighbors"])):
            self.assertEqual([(row[0], row[3], row[5].split()[0]) for row in self.shared(mode)],
                             [("false", ROUNDS, name) for name in names])

    def test_padding_turns_and_reused_memory_are_not_sharing(self):
        for mode in "padded", "turns", "reuse":
            self.assertEqual(self.shared(mode), [], mode)
        self.assertIn("No thread was seen", self.pmuinfo("report", "--sharing", "p.pb.gz").stdout)

    def test_past_the_limit_a_count_is_exact_or_marked(self):
        self.assertIn("too many cache lines", self.record(OBJECTS, "overflow").stderr)
        rows = [row for row in self.rows("--sharing") if row["sharing"]]
        self.assertEqual([(int(row["accesses"]), row["bound"]) for row in rows if row["data"] == "padded"],
                         [(ROUNDS, "")] * 4)
        self.assertEqual([(ROUNDS / 2 < int(row["accesses"]) <= ROUNDS, row["bound"])
                          for row in rows if row["data"] == "pair"], [(True, "at least")] * 2)
        self.assertRegex(self.pmuinfo("report", "--sharing", "p.pb.gz").stdout, r"at least +[\d,]+ +write")

    def test_without_the_data_it_says_how_to_record(self):
        said = self.record(OBJECTS, "false", flags=()).stderr
        self.assertRegex(said, "coherence misses .* not simulated.*--mem.*--sharing")
        self.assertIn("record --simulate --mem", self.error("report", "--sharing", "p.pb.gz"))
        self.assertIn("--tree", self.error("report", "--sharing", "--tree", "p.pb.gz"))
        self.assertNotIn("coherence", self.record(OBJECTS, "fork", flags=()).stderr)
        counts = self.stat("--simulate", "-e", "l1d-misses", "--", OBJECTS, "false")
        self.assertIn("coherence", counts.result.stderr + self.read("stat-counts.csv"))


class Samples(support.TestCase):
    LOAD, STORE = 2, 4

    def shared(self, samples, status=0):
        """Each is (tid, address, operation). They come in that order."""
        def record(kind, body):
            return struct.pack("<IHH", kind, 2, 8 + len(body)) + body

        support.need_analyze()
        # A precise raw event, with the fields IP, TID, TIME, ADDR, WEIGHT and DATA_SRC.
        attr = struct.pack("<IIQQQQQ16x", 4, 64, 0xc1, 1, 0xc00f, 0, 1 << 15)
        data = b"PERFILE2" + struct.pack("<Q", 16) + record(64, attr) + b"".join(
            record(9, struct.pack("<QIIQQQQ", 0x1000, 1, tid, time, address, 7, operation))
            for time, (tid, address, operation) in enumerate(samples, 1))
        result = self.pmuinfo("report", "--sharing", "--format", "csv", "-", input=data,
                              status=status)
        if status:
            return result.stderr
        return sorted((row["cache_line"], row["sharing"], row["offsets"], row["access"],
                       row["accesses"]) for row in result.csv() if row["sharing"])

    def test_threads_share_a_line_if_their_samples_alternate(self):
        falsely = [(1, 0x9000, self.STORE), (2, 0x9008, self.STORE)] * 3
        truly = [(1, 0xa010, self.STORE), (2, 0xa010, self.LOAD)] * 2
        reading = [(1, 0xb000, self.LOAD), (2, 0xb000, self.LOAD)] * 3
        apart = [(1, 0xc038, self.STORE), (2, 0xc040, self.STORE)] * 3
        in_turn = [(1, 0xd000, self.STORE)] * 3 + [(2, 0xd000, self.STORE)] * 3
        self.assertEqual(self.shared(falsely + truly + reading + apart + in_turn),
                         [("0x9000", "false", "0", "write", "3"), ("0x9000", "false", "8", "write", "3"),
                          ("0xa000", "true", "16", "read", "2"), ("0xa000", "true", "16", "write", "2")])

    def test_it_agrees_with_comparing_every_pair(self):
        chance = random.Random(1)
        samples = [(chance.randint(1, 3), 0x9000 + 64 * line + 8 * chance.randrange(2),
                    chance.choice((self.LOAD, self.STORE))) for line in range(200) for _ in range(8)]
        times = collections.defaultdict(list)
        for time, sample in enumerate(samples):
            times[sample].append(time)
        expected = []
        for (tid, address, operation), own in times.items():
            met = [place for (other, place, kind), theirs in times.items()
                   if other != tid and place // 64 == address // 64 and self.STORE in (operation, kind)
                   and theirs[0] <= own[-1] and own[0] <= theirs[-1]]
            if met:
                expected.append((hex(address & -64), str(address in met).lower(), str(address % 64),
                                 "write" if operation == self.STORE else "read", str(len(own))))
        self.assertEqual(self.shared(samples), sorted(expected))

    def test_kernel_code_and_code_with_no_module_keep_their_accesses(self):
        support.need_analyze()
        main, kernel = ("main", "/bin/app", "", 0), "[kernel.kallsyms]"
        for frames in ([main, ("schedule", kernel, "", 0), ("__update_load", kernel, "", 0)],
                       [main, ("generated", "", "a.js", 3)]):
            self.write("p", json.dumps(profiles.make([(frames, [1], {"sharing": "true"})],
                                                     [("shared-accesses", "count")])))
            [row] = self.pmuinfo("report", "--sharing", "--format", "csv", "p").csv()
            self.assertEqual(row["function"], frames[-1][0])

    def test_loads_alone_cannot_tell(self):
        self.assertIn("--simulate --mem",
                      self.shared([(1, 0x9000, self.LOAD), (2, 0x9000, self.LOAD)] * 2, status=2))
