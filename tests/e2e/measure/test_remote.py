"""--remote, through 'sh -c', other shells, a terminal and a real sshd; and doctor --snapshot."""

import os
import pwd
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import support

FAULTS = "page-faults:u"
HERE = ("--remote", "sh -c")

# As adb's old protocol and hdc: a terminal, with standard error merged into it, after a banner.
TERMINAL = """import os, pty, sys, threading
print("Welcome", end="", flush=True)
pid, master = pty.fork()
if not pid:
    os.execlp("sh", "sh", "-c", sys.argv[1])
def copy(source, target):
    try:
        while data := os.read(source, 65536):
            while data:
                data = data[os.write(target, data):]
    except OSError:
        pass
threading.Thread(target=copy, args=(0, master), daemon=True).start()
copy(master, 1)
"""

# A connection that ends when it is killed, while the other side lives on.
CABLE = """import os, subprocess, sys, threading
open("cable", "w").write(str(os.getpid()))
far = subprocess.Popen(["sh", "-c", sys.argv[1]], stdin=-1, stdout=-1, stderr=-3, bufsize=0)
def copy(source, target):
    while data := os.read(source, 65536):
        while data:
            data = data[os.write(target, data):]
threading.Thread(target=copy, args=(0, far.stdin.fileno()), daemon=True).start()
copy(far.stdout.fileno(), 1)
"""

# A connection that stays open, and passes nothing on once the file "frozen" exists.
FREEZER = CABLE.replace("        while data:", "        while data and not os.path.exists('frozen'):")

# It keeps what the other side was sent, and changes the text that comes back.
EDITOR = CABLE.replace("        while data:", """\
        open(f"from-{source}", "ab").write(data)
        data = data.replace(b"cannot run", b"\\033]0;title\\a") if source else data
        while data:""")


def await_end(pid):
    deadline = time.monotonic() + 20
    while Path(f"/proc/{pid}").exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    return not Path(f"/proc/{pid}").exists()


class Remote(support.TestCase):
    def setUp(self):
        support.need_counting()
        support.need((support.BUILD / f"pmuinfo-agent-{os.uname().machine}").exists(),
                     "no agent was built for this machine")
        self.env["TMPDIR"] = self.env["XDG_RUNTIME_DIR"] = self.dir
        self.agents = self.dir / f".pmuinfo-{os.getuid()}"

    def python(self, program):
        return "--remote", f"{sys.executable} {self.write('transport.py', program)}"

    def check_transport(self, *remote):
        data = bytes(range(256)) * 1000
        for _ in ("sends the agent", "finds it"):
            counts = self.stat(*remote, "-e", FAULTS, "--", "sh", "-c", "cat; echo e >&2; exit 3",
                               input=data, status=3)
            self.assertEqual(counts.result.stdout_bytes, data)
            self.assertIn("e\n", counts.result.stderr)
            self.assertGreater(counts.value(FAULTS), 10)


class Transports(Remote):
    def test_sh(self):
        self.check_transport(*HERE)
        self.assertEqual(self.agents.stat().st_mode & 0o777, 0o700)
        [agent] = self.agents.iterdir()
        self.assertLess(agent.stat().st_size, 2 << 20)

    def test_a_terminal_with_a_banner(self):
        self.check_transport(*self.python(TERMINAL))

    def test_busybox_and_mksh(self):
        support.need_program("busybox")
        for shell in filter(None, map(shutil.which, ("busybox", "mksh"))):
            tools = self.dir / Path(shell).name
            tools.mkdir()
            (tools / "sh").symlink_to(shell)
            for name in "cat chmod head id mkdir mv rm sha256sum uname".split():
                (tools / name).symlink_to(shutil.which("busybox"))
            self.check_transport("--remote", f"env PATH={tools} TMPDIR={tools} {tools}/sh -c")

    def test_sshd(self):
        support.need(Path("/usr/sbin/sshd").exists(), "openssh-server is not installed")
        # As root it needs a folder that only its service makes.
        with_folder = []
        if support.is_root() and not Path("/run/sshd").exists():
            support.need(subprocess.call(["unshare", "-m", "true"]) == 0, "there is no /run/sshd")
            with_folder = ["unshare", "-m", "sh", "-c",
                           'mount -t tmpfs none /run && mkdir /run/sshd && exec "$@"', "sh"]
        for key in ("host", "user"):
            self.command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        config = self.write("sshd_config", f"""ListenAddress 127.0.0.1:{port}
            HostKey {self.dir}/host
            AuthorizedKeysFile {self.dir}/user.pub
            PasswordAuthentication no
            StrictModes no
            PidFile none
            SetEnv TMPDIR={self.dir}""")
        server = self.start(*with_folder, "/usr/sbin/sshd", "-D", "-e", "-f", config)
        self.assertIn(b"listening", server.stderr.readline())
        self.write("known", f"[127.0.0.1]:{port} {self.read('host.pub')}")
        ssh = ("--remote", f"ssh -F none -p {port} -i user -o IdentitiesOnly=yes -o BatchMode=yes "
               f"-o UserKnownHostsFile=known {pwd.getpwuid(os.getuid()).pw_name}@127.0.0.1")
        self.check_transport(*ssh)
        # As a key does, this reaches ssh too.
        process = self.start(support.PMUINFO, "stat", *ssh, "-e", FAULTS, "--", "sh", "-c",
                             "echo; exec sleep 60")
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        self.assertIn("killed by signal 2", self.finish(process, 130).stderr)

    def test_two_first_connections_at_once(self):
        both = [self.start(support.PMUINFO, "doctor", *HERE) for _ in range(2)]
        for process in both:
            self.finish(process)
        self.assertEqual(len(list(self.agents.iterdir())), 1)

    def test_a_changed_agent_is_replaced_and_not_run(self):
        self.pmuinfo("doctor", *HERE)
        [agent] = self.agents.iterdir()
        agent.write_text("#!/bin/sh\ntouch ran\n")
        self.pmuinfo("doctor", *HERE)
        self.assertFalse((self.dir / "ran").exists())

    def test_a_planted_folder_and_a_noexec_one_are_passed_over(self):
        (self.dir / "theirs").mkdir()
        self.agents.symlink_to("theirs")
        support.need(support.is_root() and subprocess.call(["unshare", "-m", "true"]) == 0,
                     "the next folders must be the test's own")
        far = self.write("far", '#!/bin/sh\nmount -t tmpfs none /var/tmp && export TMPDIR=. && '
                         'mount -t tmpfs -o noexec none /tmp && exec sh -c "$1"\n', 0o755)
        result = self.pmuinfo("stat", "--remote", f"unshare -m {far}", "sh", "-c",
                              "readlink /proc/$PPID/exe")
        self.assertTrue(result.stdout.startswith("/var/tmp/.pmuinfo-0/"), result.stdout)
        self.assertEqual(list((self.dir / "theirs").iterdir()), [])

    def test_failures_say_why(self):
        self.write("bin/uname", "#!/bin/sh\necho riscv64\n", 0o755)
        for transport, words in [("false", "exited with status 1"), (" ", "needs a command"),
                                 ("no-such-board", "such as 'ssh HOST', not only a host's name"),
                                 ("head -c 1100000 /dev/zero; :", "wrote over 1.00 MiB"),
                                 ("env PATH=bin:$PATH sh -c", "no agent for riscv64")]:
            self.assertIn(words, self.error("doctor", "--remote", transport))

    def test_a_transport_without_input_is_named_also_once_the_agent_is_there(self):
        deaf = ("--remote", """sh -c 'sh -c "$0" </dev/null'""")
        for _ in ("sends the agent", "finds it"):
            self.assertIn("leave out ssh's -n", self.error("doctor", *deaf))
            self.pmuinfo("doctor", *HERE)

    def test_a_broken_protocol_is_an_error(self):
        self.write("said", b"@pmuinfo@ ready\n" + b"\xff" * 64)
        self.assertIn("broke the protocol", self.error("doctor", "--remote", "sh -c 'cat said'"))

    def test_a_limit_that_is_passed_is_named(self):
        known = 15  # MESSAGE_KNOWN
        self.write("said", b"@pmuinfo@ ready\n" + struct.pack("<BI", known, (65 << 20) + 1))
        self.assertIn("the limit of 65 MiB", self.error("doctor", "--remote", "sh -c 'cat said'"))
        # The file /x, of 1 MiB.
        fields = b"0/x\0" + b"\0" + b"\x80\x80\x40" + bytes(1 << 20)
        self.write("file", struct.pack("<BI", known, len(fields)) + fields)
        endless = "sh -c 'echo @pmuinfo@ ready; for i in $(seq 257); do cat file; done'"
        self.assertIn("the limit of 256 MiB", self.error("doctor", "--remote", endless))

    def test_too_many_events_are_refused_as_such(self):
        support.need_analyze()
        result = self.pmuinfo("record", *HERE, "-e", ",".join(["cs"] * 20001), "true", status=125)
        self.assertIn("20001 events are named, and the limit is 20000", result.stderr)


class Commands(Remote):
    def test_doctor_and_list_agree_with_local_ones(self):
        there = self.pmuinfo("doctor", "--format=csv", *HERE).csv()
        here = self.pmuinfo("doctor", "--format=csv").csv()
        topics = ("CPU", "Model", "Topology", "Kernel", "PMUs", "software events", "whole CPUs")
        self.assertEqual([row for row in there if row["topic"] in topics],
                         [row for row in here if row["topic"] in topics])
        words = ("list", "--countable", "--format=csv", "faults")
        self.assertEqual(self.pmuinfo(*words, *HERE).stdout, self.pmuinfo(*words).stdout)

    def test_a_snapshot_asks_for_patterns_and_not_for_each_file(self):
        self.pmuinfo("doctor", "--snapshot", "here.tar")
        self.pmuinfo("doctor", "--snapshot", "there.tar", *HERE)
        self.pmuinfo("doctor", "--snapshot", "watched.tar", *self.python(EDITOR))
        self.assertEqual((self.dir / "there.tar").read_bytes(), (self.dir / "here.tar").read_bytes())
        asked = (self.dir / "from-0").read_bytes()
        self.assertIn(b"/topology/*_id", asked)
        self.assertNotIn(b"core_id", asked)
        self.assertNotIn(b"sched_switch", asked)

    def test_list_offers_no_simulation(self):
        self.assertNotIn("--simulate", self.pmuinfo("list", *HERE).stdout)

    def test_options_that_cannot_work_are_refused_by_name(self):
        for *words, option in [("stat", "--simulate"), ("record", "--off-cpu"),
                               ("doctor", "--check"), ("list", "--all-models")]:
            self.assertIn(f"{option} cannot be used with --remote",
                          self.pmuinfo(*words, option, *HERE, status=None).stderr)

    def test_arguments_arrive_unchanged(self):
        words = [b"", b"a b", b"'\"\\", b"$(touch x)\n*", b"\xff\x01", b"x" * 100000]
        result = self.pmuinfo("stat", *HERE, "-e", FAULTS, "--", "printf", "%s\\0", *words)
        self.assertEqual(result.stdout_bytes.split(b"\0")[:-1], words)

    def test_the_environment_arrives_unchanged(self):
        names = ("arch", "dir", "mark", "new", "nonce", "size", "sum", "top", "user")
        result = self.pmuinfo("stat", *HERE, "printenv", *names, env=dict(zip(names, names)))
        self.assertEqual(result.stdout.split(), list(names))

    def test_all_output_arrives_from_a_large_pipe(self):
        """Pipes are this large by default where pages have 64 KiB. The agent is held meanwhile."""
        program = """if True:
            import fcntl, os, signal, subprocess
            agent = open(f"/proc/{os.getppid()}/stat").read().rpartition(") ")[2].split()[1]
            fcntl.fcntl(1, fcntl.F_SETPIPE_SZ, 1 << 20)
            os.kill(int(agent), signal.SIGSTOP)
            os.write(1, bytes(1 << 20))
            subprocess.Popen(["sh", "-c", f"sleep 0.5; kill -CONT {agent}"])"""
        result = self.pmuinfo("stat", *HERE, "-e", FAULTS, sys.executable, "-c", program)
        self.assertEqual(len(result.stdout_bytes), 1 << 20)

    def test_the_transport_is_not_told_to_the_other_side_and_its_escapes_are_not_obeyed(self):
        self.pmuinfo("doctor", *HERE)
        transport = "env PASSWORD=secret " + self.python(EDITOR)[1]
        for words in (["--remote", transport], [f"--remote={transport}"]):
            result = self.pmuinfo("stat", *words, "./none", status=127)
            self.assertIn("]0;title", result.stderr)
            self.assertNotRegex(result.stderr, "[\033\a]")
        self.assertIn("./none", self.read("from-0"))
        self.assertNotIn("secret", self.read("from-0"))

    def test_regions(self):
        counts = self.stat(*HERE, "--regions", "-e", FAULTS, "--", support.BUILD / "tests/lib/marked",
                           "touch=3000", "+a", "touch=1000", "-a")
        self.assertNear(counts.value(FAULTS, region="a", part=""), 1000, 200)

    def start_worker(self):
        """It touches 500 pages before each line that it prints, and waits for a byte after it."""
        shutil.copy(support.workload("work"), self.dir / f"app{os.getpid()}")
        steps = ["touch", 500, "say", "done", "wait", 1] * 4
        worker = self.start(self.dir / f"app{os.getpid()}", *steps, bufsize=0)
        worker.stdout.readline()
        return worker

    def advance(self, worker):
        worker.stdin.write(b"x")
        worker.stdout.readline()

    def test_control(self):
        worker = self.start_worker()
        (listens, commands), (acks, answers) = os.pipe(), os.pipe()
        for fd in listens, commands, acks, answers:
            self.addCleanup(os.close, fd)
        stat = self.start(support.PMUINFO, "stat", *HERE, "-D", -1, f"--control=fd:{listens},{answers}",
                          "-e", FAULTS, "-p", worker.pid, "-o", "out.csv", pass_fds=(listens, answers))
        for command in b"ping\n", b"enable\n", b"disable\n", b"stop\n":
            os.write(commands, command)
            self.assertEqual(os.read(acks, 5), b"ack\n\0")
            if command != b"stop\n":
                self.advance(worker)
        self.finish(stat)
        self.assertNear(int(support.parse_csv(self.read("out.csv"))[0]["value"]), 500, 10)

    def test_an_app_is_recorded_between_start_and_stop(self):
        support.need_analyze()
        worker = self.start_worker()
        self.addCleanup(self.pmuinfo, "ctl", "stop", status=None)
        self.pmuinfo("ctl", "prepare", "--", "record", *HERE, "--app", f"app{os.getpid()}", "-e", FAULTS,
                     "-c", 1, "-g", "--symbols", self.dir, "-o", "app.folded")
        self.advance(worker)
        self.pmuinfo("ctl", "start")
        self.advance(worker)
        self.pmuinfo("ctl", "stop")
        self.assertRegex(self.read("app.folded"), r"(?m)\btouch_pages 500$")

    def test_a_later_report_names_the_other_kernels_functions(self):
        support.need_analyze()
        support.need(support.is_root() and subprocess.call(["unshare", "-m", "true"]) == 0,
                     "the other side needs a kernel with another build id")
        self.write("notes", struct.pack("III", 4, 20, 3) + b"GNU\0" + b"\x5a" * 20)
        far = self.write("far", '#!/bin/sh\nmount --bind notes /sys/kernel/notes && exec sh -c "$1"\n',
                         0o755)
        self.pmuinfo("record", "--remote", f"unshare -m {far}", "-e", "context-switches", "-c", 1, "-g",
                     "sleep", "0.05")
        self.assertIn(";do_nanosleep", self.pmuinfo("convert", "perf.data", "--format=folded").stdout)
        result = self.pmuinfo("report", "perf.data", env={"XDG_CACHE_HOME": self.dir / "empty"})
        self.assertIn("another kernel is running now", result.stdout + result.stderr)

    def test_a_missing_command(self):
        self.assertIn("cannot run", self.pmuinfo("stat", *HERE, "./none", status=127).stderr)

    def test_a_closed_reader_ends_the_command(self):
        process = self.start(support.PMUINFO, "stat", *HERE, "-e", FAULTS, "yes")
        process.stdout.close()
        self.assertEqual(process.wait(support.TIMEOUT_S), 128 + signal.SIGPIPE)

    def test_intervals_repeats_and_metrics(self):
        rows = self.stat(*HERE, "-e", FAULTS, "-I", "20", "sleep", "0.2")
        parts = [int(row["value"]) for row in rows if row["time_s"]]
        self.assertGreater(len(parts), 1)
        self.assertEqual([sum(parts)], [int(row["value"]) for row in rows if not row["time_s"]])
        rows = self.stat(*HERE, "-r", "3", "--pre", "echo >>pre", "-M", "twice=2*faults", "true")
        self.assertCountEqual([row["run"] for row in rows if row["event"] == "twice"],
                              ["1", "2", "3", ""])
        self.assertEqual(self.read("pre"), "\n" * 3)

    def test_results_name_the_other_machine(self):
        support.need_root()
        far = self.write("far", '#!/bin/sh\nhostname far-away && exec sh -c "$1"\n', 0o755)
        support.need(subprocess.call(["unshare", "-u", "true"]) == 0, "there are no namespaces")
        self.assertEqual(self.stat("--remote", f"unshare -u {far}", "true")[0]["host"], "far-away")

    def test_record_fetches_binaries_for_a_later_report(self):
        support.need_analyze()
        shutil.copy(support.workload("spin"), self.dir / "spin")
        self.pmuinfo("record", *HERE, "-o", "perf.data", "-o", "now.folded", "--duration", "0.4",
                     "./spin", "100000", status=None)
        (self.dir / "spin").unlink()
        self.assertIn(";main", self.read("now.folded"))
        self.assertIn(";main", self.pmuinfo("convert", "perf.data", "--format=folded").stdout)

    def test_a_binary_that_was_replaced_before_it_was_seen_is_not_fetched(self):
        support.need_analyze()
        support.need_root()
        script = ('cp "$0" program; kill -STOP $PPID; ./program touch 1000; sleep 0.05; '
                  'cp "$1" program; kill -CONT $PPID')
        result = self.pmuinfo("record", *HERE, "--sample-by", "cpu", "-e", "page-faults:u", "-c", 100,
                              "--call-graph", "fp", "-o", "out.pb.gz", "--",
                              "sh", "-c", script, support.WORK, support.workload("stacks"))
        self.assertRegex(result.stderr, "no symbols for .*/program: it has changed")

    def test_text_names_the_host(self):
        host = os.uname().nodename
        self.assertIn(f"Counts for true on {host}\n", self.pmuinfo("stat", *HERE, "-e", FAULTS, "true").stderr)
        self.assertIn("Counts for true\n", self.pmuinfo("stat", "-e", FAULTS, "true").stderr)
        first = self.pmuinfo("doctor", "--format=csv", *HERE).csv()[0]
        self.assertEqual((first["topic"], first["detail"]), ("Host", host))
        for words in [], ["faults"], ["--pmus"], ["--metrics"]:
            self.assertEqual(self.pmuinfo("list", *HERE, *words).stdout.splitlines()[0], f"On {host}")
        self.assertNotIn(f"On {host}", self.pmuinfo("list", "--pmus").stdout)

    def test_record_takes_several_event_lists(self):
        support.need_analyze()
        lists = ["-e", "page-faults", "-e", "minor-faults,major-faults"]
        self.assertRegex(self.pmuinfo("record", *HERE, *lists, "true").stderr,
                         "(?s)page-faults.*minor-faults.*major-faults")
        self.assertIn("unknown event 'none_such'",
                      self.pmuinfo("record", *HERE, *lists, "-e", "none_such", "true", status=125).stderr)

    def test_record_names_the_host(self):
        support.need_analyze()
        words = f" on {os.uname().nodename}; 0 lost"
        self.assertIn(words, self.pmuinfo("record", *HERE, "-e", FAULTS, "true").stderr)
        self.assertNotIn(words, self.pmuinfo("record", "-e", FAULTS, "true").stderr)

    def test_ctl_itself_takes_the_option(self):
        self.addCleanup(self.pmuinfo, "ctl", "stop", "--command=kill", status=None)
        self.assertIn("takes one value", self.error("ctl", "prepare", *HERE, "--", "stat", "--remote=false", "true"))
        self.pmuinfo("ctl", "prepare", *HERE, "--", "stat", "-e", FAULTS, "sleep", "60")
        for verb in "start", "pause", "resume", "list":
            self.pmuinfo("ctl", verb, *HERE)
        title = f"Counts for sleep 60 on {os.uname().nodename}\n"
        self.assertIn(title, self.pmuinfo("ctl", "status", *HERE).stdout)
        self.assertIn(title, self.pmuinfo("ctl", "stop", *HERE, status=143).stderr)

    def test_every_verb_of_ctl(self):
        self.addCleanup(self.pmuinfo, "ctl", "stop", "--command=kill", status=None)
        for job in ("stat", "record") if (support.BUILD / "pmuinfo-analyze").exists() else ("stat",):
            self.pmuinfo("ctl", "prepare", "--", job, *HERE, "-e", FAULTS, "sh", "-c",
                         "echo started; exec sleep 60")
            for verb, state in [("start", "running"), ("pause", "paused"), ("resume", "running")]:
                self.pmuinfo("ctl", verb)
                self.assertEqual(self.pmuinfo("ctl", "list", "--format=csv").csv()[0]["state"], state)
            self.assertEqual(self.pmuinfo("ctl", "status", "--format=csv").csv()[0]["event"], FAULTS)
            self.assertIn(FAULTS, self.pmuinfo("ctl", "stop", status=143).stderr)


class LostConnection(Remote):
    def cut(self, *args):
        """The command ignores SIGTERM, and has a child in another session."""
        process = self.start(support.PMUINFO, *args, *self.python(CABLE), "--", "sh", "-c",
                             "trap '' TERM; setsid sleep 60 & (sleep 1.2; echo $$ $!) & "
                             "while :; do :; done")
        pids = process.stdout.readline().split()
        os.kill(int(self.read("cable")), signal.SIGKILL)
        result = self.finish(process, 125)
        self.assertIn("the connection was lost", result.stderr)
        self.assertEqual([await_end(int(pid)) for pid in pids], [True, True])

    def test_stat_keeps_partial_totals(self):
        self.cut("stat", "-e", FAULTS, "-o", "kept.csv")
        [row] = support.parse_csv(self.read("kept.csv"))
        self.assertEqual((row["status"], row["causes"]), ("partial", "connection-lost"))
        self.assertGreater(int(row["value"]), 10)

    def test_whole_runs_stay_and_their_mean_is_partial(self):
        process = self.start(support.PMUINFO, "stat", *self.python(CABLE), "-r", 5, "-e", FAULTS, "-o",
                             "kept.csv", "sh", "-c",
                             "echo >>runs; [ $(wc -l <runs) -lt 3 ] || { echo; exec sleep 60; }; exit 1")
        process.stdout.readline()
        os.kill(int(self.read("cable")), signal.SIGKILL)
        self.finish(process, 125)
        rows = support.parse_csv(self.read("kept.csv"))
        self.assertEqual([(row["run"], row["status"]) for row in rows],
                         [("", "partial"), ("1", "counted"), ("2", "counted"), ("3", "not-scheduled")])
        self.assertEqual((rows[0]["runs"], rows[3]["causes"]), ("2", "connection-lost"))

    def test_silence_is_a_loss_but_being_suspended_for_as_long_is_not(self):
        def start(*remote):
            process = self.start(support.PMUINFO, "stat", *remote, "-e", FAULTS, "sh", "-c",
                                 "echo $$; read line", bufsize=0)
            return process, int(process.stdout.readline())

        # Like ssh, this transport stops with us. It resumes last.
        suspended, _ = start(*self.python(CABLE))
        os.killpg(suspended.pid, signal.SIGSTOP)
        silent, command = start(*self.python(FREEZER))
        # Like adb's exec-out, this one holds the agent's input open, and sends nothing to it.
        os.mkfifo(self.dir / "idle")
        deaf = self.start(support.PMUINFO, "stat", "--remote", """sh -c 'exec sh -c "$0" <>idle'""", "true")
        self.write("frozen", "")
        silent.wait(30 + support.TIMEOUT_S)
        self.assertIn("has gone silent", self.finish(silent, 125).stderr)
        self.assertTrue(await_end(command))
        self.assertIn("may not pass standard input on", self.finish(deaf, 125).stderr)
        os.kill(suspended.pid, signal.SIGCONT)
        time.sleep(1.5)
        os.killpg(suspended.pid, signal.SIGCONT)
        self.finish(suspended, input="\n")

    def test_record_keeps_its_samples(self):
        support.need_analyze()
        self.cut("record", "-g")
        result = self.pmuinfo("report", "perf.data")
        self.assertIn("the recording is partial", result.stdout + result.stderr)


class Snapshot(support.TestCase):
    def test_it_stands_for_the_machine_and_has_no_private_data(self):
        self.command(sys.executable, support.SOURCE / "tests/fake/snapshots.py", "machines")
        for machine in sorted((self.dir / "machines").iterdir())[:4]:
            with (machine / "proc/cpuinfo").open("a") as cpuinfo:
                cpuinfo.write("Serial\t\t: 10000000secret\n")
            self.pmuinfo("doctor", "--sysroot", machine, "--snapshot", "saved.tar.gz")
            with tarfile.open(self.dir / "saved.tar.gz") as saved:
                self.assertNotIn(b"secret", saved.extractfile("proc/cpuinfo").read())
            for words in (["list", "--pmus"], ["stat", "--dry-run", "-a", "-d"]):
                self.assertEqual(self.pmuinfo(*words, "--sysroot", "saved.tar.gz").stdout,
                                 self.pmuinfo(*words, "--sysroot", machine).stdout)

    def test_a_missing_one_is_named_as_it_was_given(self):
        self.assertIn("'none.tar.gz': No such file", self.error("doctor", "--sysroot", "none.tar.gz"))

    def test_probes_are_left_out_whatever_their_system(self):
        tracing = "machine/sys/kernel/tracing"
        for event in "sched/sched_switch", "kprobes/secret1", "secret/two", "sched/secret3":
            self.write(f"{tracing}/events/{event}/id", "7\n")
        self.write(f"{tracing}/dynamic_events", "p:secret/two /bin/sh:0x10\nr8:sched/secret3 schedule\n")
        self.pmuinfo("doctor", "--sysroot", "machine", "--snapshot", "saved.tar")
        with tarfile.open(self.dir / "saved.tar") as saved:
            self.assertEqual(saved.getnames(), ["sys/kernel/tracing/events/sched/sched_switch/id"])

    def test_a_cut_file_is_refused(self):
        self.pmuinfo("doctor", "--snapshot", "whole.tar")
        self.write("cut.tar", (self.dir / "whole.tar").read_bytes()[:1100])
        self.assertIn("not a whole snapshot", self.error("doctor", "--sysroot", "cut.tar"))
