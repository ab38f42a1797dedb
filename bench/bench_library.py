"""What libpmuinfo adds to the bare read of a group of two events."""

from harness import Bench


def run(bench: Bench) -> None:
    reads = bench.program("lib/reads")
    ours, bare = map(float, bench.output([reads, "read"]).split())
    bench.report("`pmuinfo_counters_read`", ours / 1e9, bare / 1e9, peer_name="a bare `read`",
                 target=1.15)
    stat = ["stat", "--regions", "-e", "task-clock:u,page-faults:u", "-o", "regions.csv", "--"]
    ours, bare = map(float, bench.output([bench.pmuinfo, *stat, reads, "region"]).split())
    bench.report("A region's begin and end", ours / 1e9, bare / 1e9, peer_name="two bare reads",
                 target=1.25)
    ours, _ = map(float, bench.output([reads, "region"]).split())
    bench.report("The same without `--regions`", ours / 1e9)
