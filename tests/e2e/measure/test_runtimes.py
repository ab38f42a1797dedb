"""Generated code: jitdump files, and the advice for runtimes that were given no flag."""

import platform
import struct
import sys

import recordings
import support
from recordings import count

SPIN_JS = """function spinHere(n) {
  let s = 0; for (let i = 0; i < n; i++) s = (s * 31 + i) | 0;
  return s;
}
for (let k = 0; k < 100; k++) spinHere(1e6);
"""
SPIN_PY = "sum(i * i for i in range(5000000))"

# It runs the same loop three times. The second replaces the first, and the third is that one moved.
# Calls enter at the loop with its count in ecx, so that no sample falls on the five bytes before it.
RUNTIME = r"""
import ctypes, mmap, os, struct, sys, time
code = mmap.mmap(-1, 4096, prot=7, flags=mmap.MAP_PRIVATE)
start = ctypes.addressof(ctypes.c_char.from_buffer(code))
code[0:10] = code[64:74] = bytes.fromhex("9090909090 ffc9 75fc c3")
dump = open(f"jit-{os.getpid()}.dump", "w+b", buffering=0)
dump.write(struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, os.getpid(), 0, 0))
marker = mmap.mmap(dump.fileno(), 40, prot=5, flags=mmap.MAP_PRIVATE)
written = []
def add(kind, body):
    written.append(struct.pack("<2IQ", kind, 16 + len(body), time.monotonic_ns()) + body)
def load(index, name):
    add(0, struct.pack("<5Q", 0, start, start, 10, index) + name + b"\0" + code[0:10])
def run(address):
    ctypes.CFUNCTYPE(None)(address + 5)(0, 0, 0, 1 << 27)
load(1, b"first")
run(start)
add(2, struct.pack("<3Q2I", start, 2, start, 6, 0) + b"/made.up\0"
    + struct.pack("<Q2I", start + 5, 7, 0) + b"\xff\0")
load(2, b"second")
run(start)
add(1, struct.pack("<6Q", 0, start + 64, start, start + 64, 10, 2))
run(start + 64)
dump.write(b"".join(written))
"""


class Runtimes(recordings.TestCase):
    def spin(self, *command):
        return self.record("-e", "cpu-clock:u", "-o", "live.pb.gz", "--no-lines", "--", *command)

    def test_code_is_named_by_time_though_the_file_is_written_last(self):
        support.need(platform.machine() == "x86_64", "the generated code is x86-64")
        self.spin(sys.executable, "-c", RUNTIME)
        self.assertCountEqual(self.stacks("live.pb.gz"), self.stacks())
        stacks = recordings.parse_profile(
            self.pmuinfo("convert", "perf.data", "--format", "pprof-json").json())
        leaves = {(leaf.function, leaf.file, leaf.line) for stack in stacks
                  if (leaf := stack.frames[0]).module == "[jit]"}
        self.assertEqual(leaves, {("first", "", 0), ("second", "/made.up", 7)})
        self.assertGreater(count(stacks, "first"), 10)

        [dump] = self.dir.glob("jit-*.dump")
        whole = dump.read_bytes()

        def named_after(kind, size, body=b""):
            dump.write_bytes(whole[:40] + struct.pack("<2IQ", kind, size, 0) + body + whole[40:])
            return count(self.stacks(), "first")

        def load(name_bytes):
            return 0, 16 + 40 + name_bytes + 1, bytes(40) + b"x" * name_bytes + b"\0"

        self.assertGreater(named_after(*load(65535)), 10)
        for record, problem in (((0, 3), "is damaged"), (load(65536), "has a name of 64 KiB"),
                                ((2, 17 + (64 << 20)), "has over 64 MiB of lines")):
            self.assertEqual(named_after(*record), 0)
            self.assertIn(f"its jitdump file {problem}", self.result.stderr)

    def test_node_with_its_flag(self):
        self.spin(support.need_program("node"), "--perf-prof", self.write("spin.js", SPIN_JS))
        for path in "perf.data", "live.pb.gz":
            hot = [stack for stack in self.stacks(path) if "spinHere" in stack.names[0]]
            self.assertGreater(count(hot), 20)

    def test_node_without_it(self):
        result = self.record("--", support.need_program("node"), self.write("spin.js", SPIN_JS))
        self.assertIn("--perf-prof", result.stderr)
        self.stacks()
        self.assertIn("--perf-prof", self.result.stderr)

    def test_python_without_its_flag(self):
        self.assertIn("-X perf", self.record("--", sys.executable, "-c", SPIN_PY).stderr)
