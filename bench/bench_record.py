"""What recording costs, in time and in disk, beside perf at equal settings."""

import re
import shlex
import shutil
import statistics

from harness import Bench, Command

DWARF = ["-e", "cpu-clock", "--call-graph", "dwarf,8192"]
BOTH_STEPS = "`perf record`, `perf script`"


def shell(*commands: Command) -> Command:
    return ["sh", "-c", " && ".join(shlex.join(map(str, each)) for each in commands)]


def run(bench: Bench) -> None:
    perf = bench.peer("perf")
    ours: Command = [bench.pmuinfo, "record", *DWARF]
    theirs: Command = [perf, "record", "--no-bpf-event", "-N", *DWARF, "-o", "perf.data"]

    # At 1 kHz many runs have no sample. One that has needs the kernel's symbols, or libc's.
    for title, hertz, target in ("", 1000, 0.2), (", at 10 kHz", 10000, 0.1):
        of_true = shell([*ours, "-F", hertz, "-o", "true.pb.gz", "true"])
        cost, peer = bench.measure(
            of_true, shell([*theirs, "-F", hertz, "true"], [perf, "script", "-i", "perf.data"]),
            seconds=6)
        bench.report(f"`record -o true.pb.gz true`{title}", cost.wall_s, peer.wall_s,
                     peer_name=BOTH_STEPS, target=target, peak_mib=cost.peak_mib)

    firsts = []
    for _ in range(11):
        shutil.rmtree(bench.env["PMUINFO_INDEX"], ignore_errors=True)
        firsts.append(bench.measure_once(of_true))
    bench.report("The same the first time, which makes the index",
                 statistics.median(first.wall_s for first in firsts), peer.wall_s,
                 peer_name=BOTH_STEPS, peak_mib=max(first.peak_mib for first in firsts))

    # The workload is timed from inside, so that neither recorder's start and end count.
    workload: Command = ["-F", 4000, "--", bench.program("measure"), bench.workload("stacks"),
                         "split", 1500]
    times_s: dict[str, list[float]] = {"ours": [], "theirs": []}
    for _ in range(5):
        for name, command in ("ours", [*ours, "-o", "ours.data"]), ("theirs", theirs):
            times_s[name].append(int(bench.output([*command, *workload]).split()[0]) / 1e9)
    bench.report("A workload under DWARF sampling at 4 kHz", min(times_s["ours"]),
                 min(times_s["theirs"]), peer_name="`perf record`", target=1)

    stats = {name: bench.output([perf, "report", "--stats", "-i", name])
             for name in ("ours.data", "perf.data")}

    def n_records(name: str, kind: str) -> int:
        found = re.search(rf" {kind} events: +(\d+)", stats[name])
        return int(found[1]) if found else 0

    ours_bytes, their_bytes = ((bench.dir / name).stat().st_size / n_records(name, "SAMPLE")
                               for name in stats)
    bench.report("Its recording, for each sample", ours_bytes, their_bytes, unit="bytes",
                 peer_name="`perf record`", target=0.05)
    bench.report("Its losses", n_records("ours.data", "LOST"), unit="records", target=0)
