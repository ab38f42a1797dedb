"""Unwinding, and the names that frames get. Each stack is one exact sample of a breakpoint."""

import contextlib
import lzma
import os
import re
import shutil
import time
from pathlib import Path

import recordings
import support
from recordings import AT_EACH_MARK, STACKS, count
from support import PMUINFO, WORK

SOURCE = support.SOURCE / "tests/workloads/stacks.c"


def has_open(process, name):
    def leads_to_it(link):
        with contextlib.suppress(FileNotFoundError):
            return link.readlink().name == name

    return any(map(leads_to_it, Path(f"/proc/{process.pid}/fd").iterdir()))


class Unwinding(recordings.TestCase):
    def test_through_libc(self):
        [stack] = self.marks(STACKS, "sorted")
        self.assertCalls(stack, "mark", "compare_and_mark", "sort", "main", "_start")
        self.assertIn("libc", stack.frames[2].module)

    def test_through_a_signal_handler(self):
        [stack] = self.marks(STACKS, "signal")
        self.assertCalls(stack, "mark", "on_signal", "main")

    def test_from_the_vdso(self):
        stacks = self.marks(STACKS, "vdso")
        self.assertTrue(stacks)
        for stack in stacks:
            self.assertEqual(stack.frames[0].module, "[vdso]")
            self.assertCalls(stack, "main")

    def test_from_a_library_that_was_loaded_later(self):
        [stack] = self.marks(STACKS, "library")
        self.assertIn("remquo", stack.names[0])
        self.assertCalls(stack, "call_library", "main")

    def test_after_fork_and_exec(self):
        [stack] = self.marks(WORK, "children", 1, "exec", STACKS, "child")
        self.assertCalls(stack, "mark", "start_task", "main")
        self.assertEqual(stack.labels["process"], "stacks")

    def test_through_generated_code_whose_latest_name_wins(self):
        self.record(*AT_EACH_MARK, "--", STACKS, "generated")
        [stack] = self.stacks()
        Path(f"/tmp/perf-{stack.labels['pid']}.map").unlink()
        self.assertCalls(stack, "mark", "JS:*made up.js:1", "call_generated")
        self.assertEqual(self.stacks()[0].names[:2], ["mark", ""])
        self.assertIn("wrote no /tmp/perf-PID.map", self.result.stderr)

    def test_stripped_static_program_is_unwound_without_names(self):
        [stack] = self.marks(support.workload("work-static"), "write", 1)
        self.assertGreater(len(stack.frames), 3)
        self.assertEqual(set(stack.names), {""})
        self.record(*AT_EACH_MARK, "--", support.workload("work-static"), "write", 3)
        self.assertIn("3 of 3 samples fell in code with no symbol", self.pmuinfo("report").stdout)


class Names(recordings.TestCase):
    def test_inlined_functions_have_the_lines_of_their_calls(self):
        lines = {name: number for number, text in enumerate(SOURCE.read_text().splitlines(), 1)
                 for name in re.findall(r"the line of (\w+)", text)}
        self.record(*AT_EACH_MARK, "--", STACKS, "inlined", output="lines.pb.gz")
        [stack] = self.stacks("lines.pb.gz")
        self.assertEqual([(frame.function, frame.line) for frame in stack.frames[1:4]],
                         [(name, lines[name]) for name in ("innermost", "middle", "outer")])
        self.assertTrue(os.path.samefile(stack.frames[1].file, SOURCE))

    def test_split_dwarf_has_inlined_functions_too(self):
        self.command(support.need_program("cc"), "-O2", "-g", "-gsplit-dwarf", "-D_GNU_SOURCE",
                     "-fno-optimize-sibling-calls", "-c", SOURCE, "-o", "split.o")
        self.command("cc", "-pthread", "split.o", "-o", "split", "-ldl", "-lm")
        self.record(*AT_EACH_MARK, "--", "./split", "inlined", output="lines.pb.gz")
        [stack] = self.stacks("lines.pb.gz")
        self.assertEqual(stack.names[:4], ["mark", "innermost", "middle", "outer"])

    def test_present_name_wins_over_a_retired_one_and_has_no_version(self):
        self.write("lib.c", f"""
            void release(void) {{ *(volatile int *){support.WATCHED_ADDRESS} = 1; }}
            __asm__(".symver release, old_release@V1; .symver release, release@@@V2");""")
        self.write("lib.map", "V1 { global: old_release; }; V2 { global: release; local: *; } V1;")
        self.write("main.c", f"""
            #include <sys/mman.h>
            void release(void);
            int main(void)
            {{
                mmap((void *){support.WATCHED_ADDRESS}, 4096, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
                release();
            }}""")
        cc = support.need_program("cc")
        for strip in [], ["-s"]:
            self.command(cc, *strip, "-shared", "-fPIC", "-Wl,--version-script=lib.map", "lib.c",
                         "-o", "lib.so")
            self.command(cc, "main.c", "./lib.so")
            [stack] = self.marks("./a.out")
            self.assertEqual(stack.names[0], "release")
            self.assertCalls(stack, "main", "__libc_start_main")

    def test_cpp_and_rust_names_are_demangled(self):
        [stack] = self.marks(STACKS, "mangled")
        self.assertEqual(stack.names[1:4], ["crate::module::modern", "crate::module::legacy",
                                            "space::Thing<int>::work"])


class Binaries(recordings.TestCase):
    def objcopy(self, *args):
        self.command(support.need_program("objcopy"), *args)

    def record_copy(self, *edits):
        self.objcopy(*edits, STACKS, "program")
        self.record(*AT_EACH_MARK, "--", "./program", "sorted")

    def leaf(self, *args, **options):
        [stack] = self.stacks("perf.data", *args, **options)
        return stack.names[0]

    def test_unstripped_copy_is_found_by_build_id_under_any_name(self):
        self.record_copy("--strip-all")
        self.write("symbols/decoy/program", WORK.read_bytes())
        self.assertEqual(self.leaf("--symbols", "symbols"), "")
        self.write("symbols/deep/down/whatever", STACKS.read_bytes())
        self.assertEqual(self.leaf("--symbols", "symbols"), "mark")

    def test_debug_file_alone_names_a_binary_that_has_gone(self):
        self.record_copy("--strip-all")
        (self.dir / "program").unlink()
        self.assertEqual(self.leaf(), "")
        self.assertRegex(self.result.stderr, "no symbols for .*program.*--symbols")
        (self.dir / "symbols").mkdir()
        self.objcopy("--only-keep-debug", STACKS, "symbols/program.debug")
        self.assertEqual(self.leaf("--symbols", "symbols"), "mark")

    def test_debug_link_is_followed_only_to_the_right_file(self):
        self.objcopy("--only-keep-debug", STACKS, "program.debug")
        self.record_copy("--strip-all", "-R", ".note.gnu.build-id",
                         "--add-gnu-debuglink=program.debug")
        self.assertEqual(self.leaf(), "mark")
        self.objcopy("--only-keep-debug", WORK, "program.debug")
        self.assertEqual(self.leaf(), "")

    def test_mini_debug_info_names_what_stripping_removed(self):
        self.objcopy("--only-keep-debug", STACKS, "full")
        self.objcopy("--strip-all", "-K", "mark", "-K", "main", "full", "mini")
        packed = lzma.compress((self.dir / "mini").read_bytes())
        for section, names in (packed, ["mark", ""]), (packed[:-20], ["", ""]):
            self.write("mini.xz", section)
            self.record_copy("--strip-all", "--add-section", ".gnu_debugdata=mini.xz")
            [stack] = self.stacks()
            self.assertEqual(stack.names[:2], names)
            self.assertEqual("main" in stack.names, section == packed)

    def test_debuginfod_is_asked_only_on_request(self):
        support.need(list(Path("/usr/lib").glob("**/libdebuginfod.so.1")), "needs libdebuginfod")
        self.record_copy("--strip-all")
        notes = self.command(support.need_program("readelf"), "-n", STACKS).stdout
        build_id = re.search(r"Build ID: (\w+)", notes)[1]
        self.write(f"server/buildid/{build_id}/debuginfo", STACKS.read_bytes())
        env = {"DEBUGINFOD_URLS": f"file://{self.dir}/server"}
        self.assertEqual(self.leaf(env=env), "")
        self.assertEqual(self.leaf("--debuginfod", env=env), "mark")

    def test_changed_binary_is_never_used(self):
        for edits in [], ["-R", ".note.gnu.build-id"]:
            with self.subTest(edits):
                self.record_copy(*edits)
                self.assertEqual(self.leaf(), "mark")
                time.sleep(0.05)  # File times this close to the mapping's are put down to clocks.
                self.write("program", WORK.read_bytes(), 0o755)
                self.assertEqual(self.leaf(), "")
                self.assertIn("has changed since it was recorded", self.result.stderr)

    def test_binary_that_is_dated_in_the_future_is_used(self):
        self.objcopy("-R", ".note.gnu.build-id", STACKS, "program")
        os.utime(self.dir / "program", (0, time.time() + 3600))
        self.assertCalls(self.marks("--", "./program", "sorted")[-1], "mark", "main")

    def test_binary_that_is_overwritten_while_recording_gets_its_new_names(self):
        self.objcopy("-R", ".note.gnu.build-id", STACKS, "program")
        self.objcopy("--redefine-sym", "mark=rebuilt", "program", "next")
        recorder = self.start(PMUINFO, "record", *AT_EACH_MARK, "--no-lines", "-o", "x.pb.gz", "--",
                              "sh", "-c", "./program sorted; read go; cat next >program; "
                              "./program sorted")
        self.wait_until(lambda: has_open(recorder, "program"))
        os.write(recorder.stdin.fileno(), b"\n")
        self.finish(recorder)
        self.assertCalls(self.stacks("x.pb.gz")[-1], "rebuilt", "main")

    def test_binary_that_replaces_one_that_was_missed_has_its_names(self):
        self.objcopy("-R", ".note.gnu.build-id", STACKS, "program")
        self.objcopy("--redefine-sym", "mark=rebuilt", "program", "next")
        # The recorder is stopped, so that it finds the first program overwritten.
        script = "kill -STOP $PPID; ./program sorted; sleep 0.05; cp -p next program; " \
                 "./program sorted; kill -CONT $PPID"
        stacks = self.marks("--", "sh", "-c", script)
        self.assertEqual(sorted(stack.count for stack in stacks), [1, 1])
        self.assertEqual(count(stacks, "rebuilt"), 1)

    def test_binary_that_is_emptied_before_its_last_sample_is_unwound(self):
        shutil.copy(STACKS, self.dir / "program")
        os.truncate(self.dir / "program", 300 << 20)  # No size is too large for this.
        recorder = self.start(PMUINFO, "record", *AT_EACH_MARK, "--no-lines", "-o", "x.pb.gz", "--",
                              "sh", "-c", "./program sorted wait signal; : >program")
        self.wait_until(lambda: has_open(recorder, "program"))
        # A mapping would turn a truncation at the wrong moment into SIGBUS.
        self.assertNotIn("/program\n", Path(f"/proc/{recorder.pid}/maps").read_text())
        os.write(recorder.stdin.fileno(), b"\n")
        self.finish(recorder)
        self.assertEqual(sum(stack.count for stack in self.stacks("x.pb.gz")), 2)

    def test_pprof_needs_no_binary_later(self):
        shutil.copy(STACKS, self.dir / "program")
        self.marks("./program", "sorted")
        (self.dir / "program").unlink()
        self.assertCalls(*self.stacks("marks.pb.gz"), "mark", "main")

    def record_running(self, *command, before=lambda: None, output="x.pb.gz"):
        process = self.start(*command, "wait", "sorted", "wait")
        support.need(process.stdout.readline(), f"cannot run {command[0]} here")
        before()
        recorder = self.start(PMUINFO, "record", *AT_EACH_MARK, "-p", process.pid, "--no-lines",
                              "-o", output, "--", WORK, "say", "on", "wait", 1)
        recorder.stdout.readline()
        os.write(process.stdin.fileno(), b"x")
        process.stdout.readline()
        self.recorder = self.finish(recorder)
        return self.stacks(output)

    def test_running_program_that_was_deleted(self):
        program = self.write("program", STACKS.read_bytes(), 0o755)
        [stack] = self.record_running(program, before=program.unlink, output="perf.data")
        self.assertCalls(stack, "mark", "main")
        self.assertIn("once its process has ended", self.recorder.stderr)

    def test_other_mount_namespace(self):
        support.need_root()
        self.write("inside/program", WORK.read_bytes(), 0o755)
        libc = re.search(r"/\S+/libc\.so\.6", self.command("ldd", STACKS).stdout)[0]
        script = (f'mount -t tmpfs none inside && cp "$0" inside/program && cp {libc} inside && '
                  'LD_LIBRARY_PATH=inside exec inside/program "$@"')
        [stack] = self.record_running("unshare", "--mount", "sh", "-c", script, STACKS)
        self.assertIn("inside/libc", stack.frames[2].module)
        self.assertCalls(stack, "mark", "sort", "main")
