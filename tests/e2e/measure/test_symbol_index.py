"""The index of the kernel's symbols and of inflated debug sections changes no result."""

import os
import random

import recordings
import support
from recordings import AT_EACH_MARK

# The variables make the compressed sections large enough to be kept.
PROGRAM = """#include <sys/mman.h>
static inline __attribute__((always_inline)) void {inner}(void)
{{
    *(volatile int *){address} = 1;
    __asm__ volatile("nop");
}}
int main(void)
{{
    mmap((void *){address}, 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    {inner}();
}}
char {variables};
"""


def build(case, inner):
    numbers = random.Random(1)
    variables = ", ".join(f"v{numbers.getrandbits(2000):x}" for _ in range(400))
    case.write("a.c", PROGRAM.format(inner=inner, address=support.WATCHED_ADDRESS,
                                     variables=variables))
    case.command(support.need_program("cc"), "-O1", "-g", "-gz", "-Wl,--build-id=0x12345678", "a.c")


class SymbolIndex(recordings.TestCase):
    def setUp(self):
        super().setUp()
        self.index = self.dir / "index"

    def leaf(self, index):
        self.record(*AT_EACH_MARK, "--call-graph", "none", "./a.out", output="a.pb.gz",
                    env={"PMUINFO_INDEX": index})
        [stack] = self.stacks("a.pb.gz")
        return [(frame.function, os.path.basename(frame.file), frame.line)
                for frame in stack.frames]

    def test_lines_are_the_same_from_a_new_a_whole_and_a_damaged_index(self):
        build(self, "inner")
        expected = self.leaf("off")
        self.assertEqual((expected[0][:2], expected[1]), (("inner", "a.c"), ("main", "a.c", 10)))
        self.assertEqual(self.leaf(self.index), expected)
        [path] = self.index.glob("symbols-*")
        whole = path.read_bytes()
        os.utime(path, (0, 0))
        self.assertEqual(self.leaf(self.index), expected)
        self.assertEqual(path.stat().st_mtime, 0)

        path.write_bytes(whole.replace(b"inner", b"wrong"))
        self.assertNotEqual(path.read_bytes(), whole)
        os.utime(path, (0, 0))
        self.assertEqual(self.leaf(self.index), expected)
        self.assertEqual(path.read_bytes(), whole)
        self.assertEqual(self.leaf(self.dir / "a.c/index"), expected)

    def test_a_rebuilt_program_with_the_same_build_id_gets_its_new_names(self):
        for name in "first", "other":
            build(self, name)
            self.assertEqual(self.leaf(self.index)[0][0], name)

    def test_a_small_disk_is_left_to_the_result(self):
        support.need(support.can_mount_tracefs(), "needs the right to mount in a private namespace")
        build(self, "inner")
        script = """mount -t tmpfs -o size=$1 none index && shift && "$@" && ls index"""
        self.index.mkdir()
        for size, n_kept in ("1m", 0), ("1g", 1):
            result = self.command("unshare", "--mount", "sh", "-c", script, "sh", size,
                                  support.PMUINFO, "record", *AT_EACH_MARK, "--call-graph", "none",
                                  "-o", "index/a.pb.gz", "./a.out",
                                  env={"PMUINFO_INDEX": self.index})
            self.assertEqual(result.stdout.count("symbols-"), n_kept)

    def test_a_debug_section_that_memory_cannot_hold_is_an_error(self):
        support.need(not support.is_sanitized(), "a sanitizer cannot run under a cap on memory")
        build(self, "inner")
        objcopy = support.need_program("objcopy")
        self.command(objcopy, "--decompress-debug-sections", "a.out")
        self.command(objcopy, "--dump-section", ".debug_str=names", "a.out")
        os.truncate(self.dir / "names", 64 << 20)
        self.command(objcopy, "--update-section", ".debug_str=names", "a.out")
        self.command(objcopy, "--compress-debug-sections", "a.out")
        self.record(*AT_EACH_MARK, "--call-graph", "none", "./a.out")
        self.assertIn("inner", self.pmuinfo("report", "perf.data").stdout)
        for index in "off", self.index:
            result = self.command("sh", "-c", 'ulimit -v 65536; exec "$0" report perf.data',
                                  support.PMUINFO, env={"PMUINFO_INDEX": index}, status=2)
            self.assertIn("out of memory", result.stderr)

    def test_the_kernels_names_are_the_same_and_none_of_its_addresses_is_kept(self):
        support.need_root()
        with open("/proc/kallsyms") as symbols:
            start = next(int(line.split()[0], 16) for line in symbols if " _stext" in line)
        support.need(start, "the kernel's addresses are hidden")
        self.record("-e", "cpu-clock:k", "-F", 10000, "--", "dd", "if=/dev/zero", "of=/dev/null",
                    "bs=1k", "count=50000")
        expected = self.stacks()
        self.assertTrue(any(stack.names[0] for stack in expected))
        for _ in "new", "whole":
            self.assertEqual(self.stacks(env={"PMUINFO_INDEX": self.index}), expected)
        [path] = self.index.glob("symbols-*")
        for spelling in start.to_bytes(8, "little"), start.to_bytes(8, "big"), b"%x" % start:
            self.assertNotIn(spelling, path.read_bytes())
