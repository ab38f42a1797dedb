"""What it costs to count a command that does nothing."""

from harness import Bench


def run(bench: Bench) -> None:
    args = ["stat", "-e", "task-clock,page-faults", "--", "true"]
    ours, perfs, bare = bench.measure([bench.pmuinfo, *args], [bench.peer("perf"), *args],
                                      [bench.program("bare-stat"), "true"])
    bench.report(f"`{' '.join(args)}`", ours.wall_s, perfs.wall_s, peer_name="`perf stat`",
                 target=0.20, peak_mib=ours.peak_mib, target_mib=5)
    bench.report("The same", ours.wall_s, bare.wall_s, peer_name="its bare system calls")
