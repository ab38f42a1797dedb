"""What the end-to-end tests share. They run the built program as a user would:

    class PageFaults(support.TestCase):
        def test_each_page_faults_once(self):
            base = self.stat("-e", "page-faults", "--", WORK, "touch", 0)
            more = self.stat("-e", "page-faults", "--", WORK, "touch", 1000)
            self.assertNear(more.value("page-faults") - base.value("page-faults"), 1000, 10)

Arguments may be numbers or paths. Every way to start a program takes the options of TestCase.start.
"""

import atexit
import csv
import fcntl
import functools
import io
import json
import os
import re
import shutil
import signal
import struct
import subprocess
import tempfile
import termios
import time
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PMUINFO_BUILDDIR", SOURCE / "build/default")).resolve()
PMUINFO = BUILD / "pmuinfo"
NOBODY = 65534
TIMEOUT_S = 120

# The word that "work write N" writes, and the event that counts those writes.
WATCHED_ADDRESS = 0x10000000
WATCHED_WRITES = f"mem:{WATCHED_ADDRESS:#x}:w"

TRACEFS = "/sys/kernel/tracing"
WITH_TRACEFS = ["unshare", "--mount", "sh", "-c",
                f'[ -d {TRACEFS}/events ] || mount -t tracefs none {TRACEFS} && exec "$@"', "sh"]
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
SANITIZER_REPORT = re.compile(r"^==\d+==ERROR: \w+Sanitizer|^\S+:\d+:\d+: runtime error: ", re.M)


def workload(name):
    """The program built from tests/workloads/NAME.c."""
    return BUILD / "tests/workloads" / name


WORK = workload("work")


def is_root():
    return os.geteuid() == 0


def paranoid_level():
    return int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())


@functools.cache
def is_sanitized(kind="[at]san"):
    """Whether pmuinfo was built with a sanitizer, which changes its memory use and libraries."""
    return re.search(f"__{kind}_init".encode(), PMUINFO.read_bytes()) is not None


# Each need_ function skips the running test, saying why, unless the machine has what it names.


def need(condition, reason):
    if not condition:
        raise unittest.SkipTest(reason)


def need_root():
    need(is_root(), "needs root")


def need_counting():
    need(is_root() or paranoid_level() <= 2, "perf_event_paranoid lets only root count")


def need_unprivileged_counting():
    need(paranoid_level() == 2, "needs perf_event_paranoid to be 2")


def need_analyze():
    need((BUILD / "pmuinfo-analyze").exists(), "built with --disable-analyze")


def need_simulator():
    need((BUILD / "pmuinfo-tracer").exists(), "the build lacks Valgrind's libraries")


def need_program(name):
    """Returns its path."""
    path = shutil.which(name)
    need(path, f"{name} is not installed")
    return path


@functools.cache
def can_mount_tracefs():
    return is_root() and subprocess.run([*WITH_TRACEFS, "true"], capture_output=True).returncode == 0


def need_tracefs():
    need(can_mount_tracefs(), "needs the right to mount tracefs in a private namespace")


def need_data(name):
    """Returns the path of a file or folder under $PMUINFO_TEST_DATA."""
    folder = os.environ.get("PMUINFO_TEST_DATA")
    need(folder, "PMUINFO_TEST_DATA is not set")
    need(Path(folder, name).exists(), f"PMUINFO_TEST_DATA has no {name}")
    return Path(folder, name).resolve()


def pairs(first, second):
    """As zip(strict=True), which RHEL 9's Python lacks."""
    first, second = list(first), list(second)
    if len(first) != len(second):
        raise ValueError(f"{len(first)} items against {len(second)}")
    return zip(first, second)


def parse_csv(text):
    """The rows as dictionaries, without the quote that guards a cell against spreadsheets."""
    header, *rows = csv.reader(io.StringIO(text, newline=""), strict=True)
    return [dict(pairs(header, (cell.removeprefix("'") for cell in row))) for row in rows]


def number(text):
    return int(text) if re.fullmatch(r"-?\d+", text) else float(text)


class Counts(list):
    """The rows of a table of counts. From TestCase.stat, .result is the run that wrote them."""

    result = None

    def where(self, **cells):
        return Counts(row for row in self if all(row[k] == str(v) for k, v in cells.items()))

    def row(self, event, **cells):
        """The only row of that event with those cells."""
        rows = self.where(event=event, **cells)
        if len(rows) != 1:
            raise AssertionError(f"{len(rows)} rows for {event} {cells} in {self}")
        return rows[0]

    def value(self, event, **cells):
        row = self.row(event, **cells)
        if not row["value"]:
            raise AssertionError(f"no value in {row}")
        return number(row["value"])


class Result:
    """A program that has ended. A negative status is the signal that killed it."""

    def __init__(self, status, stdout, stderr):
        self.status = status
        self.stdout_bytes = stdout or b""
        self.stdout = self.stdout_bytes.decode(errors="surrogateescape")
        self.stderr = (stderr or b"").decode(errors="surrogateescape")

    def csv(self):
        return parse_csv(self.stdout)

    def json(self):
        return json.loads(self.stdout)


@functools.cache
def public_folder():
    folder = Path(tempfile.mkdtemp(prefix="pmuinfo-public-"))
    folder.chmod(0o755)
    atexit.register(shutil.rmtree, folder)
    return folder


@functools.cache
def public_copy(path):
    """A copy of a built program or a source file that any user can reach, wherever the tree is."""
    copy = public_folder() / path.relative_to(BUILD if path.is_relative_to(BUILD) else SOURCE)
    copy.parent.mkdir(parents=True, exist_ok=True)
    if path.is_dir():
        shutil.copytree(path, copy, dirs_exist_ok=True)
    else:
        shutil.copy(path, copy)
    subprocess.run(["chmod", "-R", "a+rX", public_folder()], check=True)
    if path == PMUINFO:
        for sibling in BUILD.glob("pmuinfo-*"):
            if sibling.is_file() and os.access(sibling, os.X_OK):
                public_copy(sibling)
    return copy


def public(arg):
    in_tree = isinstance(arg, Path) and (arg.is_relative_to(BUILD) or arg.is_relative_to(SOURCE))
    return public_copy(arg) if in_tree and arg.exists() else arg


def on_terminal(case, *argv, width=100, env=None, cue=None):
    """What a program writes to a terminal. Once that matches the cue, a byte goes to its input."""
    screen, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
    process = case.start(*argv, stdout=terminal, stderr=terminal, env={"NO_COLOR": 1} | (env or {}))
    os.close(terminal)
    shown = b""
    try:
        while chunk := os.read(screen, 65536):
            shown += chunk
            if cue and re.search(cue.encode(), shown):
                os.write(process.stdin.fileno(), b".")
                cue = None
    except OSError:
        pass
    os.close(screen)
    case.finish(process)
    return shown.decode()


def end_process_group(process):
    try:
        os.killpg(process.pid, signal.SIGKILL)
    except ProcessLookupError:
        pass
    with process:
        pass


def restore_signals():
    # A shell starts background jobs with these ignored, and the tests may be such a job.
    for each in signal.SIGINT, signal.SIGQUIT, signal.SIGHUP:
        signal.signal(each, signal.SIG_DFL)


class TestCase(unittest.TestCase):
    """Programs run in self.dir, which is new for each test, with the environment self.env."""

    maxDiff = None

    @functools.cached_property
    def dir(self):
        folder = Path(tempfile.mkdtemp(prefix="pmuinfo-test-"))
        folder.chmod(0o777)
        self.addCleanup(shutil.rmtree, folder)
        return folder

    @functools.cached_property
    def env(self):
        kept = {name: value for name, value in os.environ.items()
                if name in ("PATH", "TMPDIR") or name.endswith("SAN_OPTIONS")}
        return kept | {"HOME": self.dir, "LC_ALL": "C.UTF-8", "PMUINFO_DB": self.dir / "db",
                       "PMUINFO_INDEX": "off", "PMUINFO_PAGER": "",
                       "PMUINFO_DATADIR": SOURCE / "pmu-db",
                       "PMUINFO_MIRROR": "no URL, so that no test reaches the real servers"}

    def write(self, name, content, mode=0o644):
        """Creates a file in self.dir, and the folders that lead to it. Returns its path."""
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(mode)
        return path

    def read(self, name):
        return (self.dir / name).read_bytes().decode(errors="surrogateescape")

    def start(self, *argv, env=None, unprivileged=False, tracefs=False, **popen):
        """Starts a program with binary pipes, in a process group that ends with the test.

        env adds to the environment, where None removes a variable. unprivileged runs it as nobody
        if we are root, on public copies of the Path arguments that lie in the tree. tracefs mounts
        that in a namespace of its own. Other options go to subprocess.Popen.
        """
        env = self.env | (env or {})
        if unprivileged and is_root():
            argv = [*AS_NOBODY, *map(public, argv)]
            env = {name: public(value) for name, value in env.items()}
        if tracefs:
            need_tracefs()
            argv = [*WITH_TRACEFS, *argv]
        defaults = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
                    "cwd": self.dir, "start_new_session": True, "preexec_fn": restore_signals}
        process = subprocess.Popen(
            [arg if isinstance(arg, bytes) else str(arg) for arg in argv],
            env={name: str(value) for name, value in env.items() if value is not None},
            **defaults | popen)
        self.addCleanup(end_process_group, process)
        return process

    def finish(self, process, status=0, input=None):
        """Waits for a started program, and checks its exit status unless that is None."""
        data = input.encode() if isinstance(input, str) else input
        stdout, stderr = process.communicate(data, timeout=TIMEOUT_S)
        result = Result(process.returncode, stdout, stderr)
        story = f"from {process.args}\n{result.stdout[-2000:]}{result.stderr[-6000:]}"
        if SANITIZER_REPORT.search(result.stderr):
            self.fail(f"a sanitizer's report {story}")
        if status is not None and result.status != status:
            self.fail(f"exit status {result.status} instead of {status} {story}")
        return result

    def command(self, *argv, status=0, input=None, **options):
        """Runs any program to its end."""
        return self.finish(self.start(*argv, **options), status, input)

    def pmuinfo(self, *args, **options):
        return self.command(PMUINFO, *args, **options)

    def error(self, *args, **options):
        """What pmuinfo says as it exits with 2."""
        return self.pmuinfo(*args, status=2, **options).stderr

    def stat(self, *args, **options):
        """Runs pmuinfo stat, and returns its Counts."""
        path = self.dir / "stat-counts.csv"
        path.unlink(missing_ok=True)
        result = self.pmuinfo("stat", "-o", path, *args, **options)
        counts = Counts(parse_csv(self.read(path)))
        counts.result = result
        return counts

    def pprof(self, *args):
        """What the real pprof prints. It is given no binary to take names from."""
        program = os.environ.get("PPROF") or shutil.which("pprof")
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        program = Path(program or cache / "pmuinfo/pprof")
        need(program.exists(), "pprof is not installed; './dev test' fetches it")
        return self.command(program, "-symbolize=none", *args).stdout

    def pprof_top(self, path, sample_type, *args):
        """A profile's total, and the flat value of each row that pprof -top prints."""
        text = self.pprof("-top", "-nodefraction=0", "-nodecount=1000000",
                          f"-sample_index={sample_type}", "-unit=ns", *args, path)
        total = re.search(r" of (-?\d+)\w* total", text)
        self.assertTrue(total, text)
        rows = re.findall(r"^ *(-?\d+)\w* +\S+% +\S+% +\S+ +\S+% +(.*)$", text, re.M)
        return int(total[1]), {name: int(flat) for flat, name in rows}

    def lock_breakpoints(self):
        """For a test that watches a whole CPU or cgroup, or that needs all four of a task's slots.

        The two kinds share each CPU's slots, and tests run side by side. A unit test that needs
        them locks the same folder.
        """
        folder = os.open(SOURCE, os.O_RDONLY)
        self.addCleanup(os.close, folder)
        fcntl.flock(folder, fcntl.LOCK_EX)

    def wait_until(self, condition, what="the condition"):
        deadline = time.monotonic() + TIMEOUT_S
        while not condition():
            self.assertLess(time.monotonic(), deadline, f"timed out waiting for {what}")
            time.sleep(0.005)

    def assertNear(self, actual, expected, tolerance):
        self.assertAlmostEqual(actual, expected, delta=tolerance)
