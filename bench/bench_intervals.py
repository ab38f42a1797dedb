"""What it costs to count the whole machine a hundred times a second."""

import os

from harness import Bench, Skip

EVENTS = ["-a", "-e", "cpu-clock,context-switches,cpu-migrations,page-faults"]


def run(bench: Bench) -> None:
    if os.geteuid() != 0:
        raise Skip("needs root")
    for title, flags in ("text", ""), ("`-x,`", "-x,"):
        args = ["stat", *EVENTS, "-I", "10", "--interval-count", "200", "-o", "out",
                *flags.split()]
        ours, perfs, bare = bench.measure([bench.pmuinfo, *args], [bench.peer("perf"), *args],
                                          [bench.program("bare-intervals"), "out"], seconds=0, runs=5)
        bench.report(f"CPU time of `stat -a -I 10` for 2 s, as {title}", ours.cpu_s, perfs.cpu_s,
                     peer_name="`perf stat`", target=0.5, peak_mib=ours.peak_mib)
        bench.report("The same", ours.cpu_s, bare.cpu_s, peer_name="its bare system calls")

    def log(interval_ms: int, seconds: float) -> float:
        return bench.measure_once([bench.pmuinfo, "stat", *EVENTS, "-I", interval_ms, "--duration",
                                   str(seconds), "-o", "log.csv"]).peak_mib

    log(10, 10)
    rows = (bench.dir / "log.csv").read_text().count("\npage-faults,") - 1
    bench.report("Deadlines missed of 1,000, in 10 s at `-I 10`", 1000 - rows, unit="rows",
                 target=0)
    bench.report("Memory after 10,000 intervals", log(1, 10), log(1, 0.1), unit="MiB",
                 peer_name="after 100", target=1.1)
