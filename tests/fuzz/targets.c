#include <dirent.h>
#include <stdio.h>

#include "format/callgrind/callgrind.h"
#include "format/chrome/chrome.h"
#include "format/counts/comparison.h"
#include "format/counts/reader.h"
#include "format/folded/folded.h"
#include "format/perfdata/reader.h"
#include "format/perfetto/perfetto.h"
#include "format/pprof/pprof.h"
#include "format/systemview/reader.h"
#include "fuzz/fuzz.h"

#define PROFILE_USES                                                                          \
	"report in -o out", "report --tree --by line in -o out",                              \
		"report --callers in -o out.json", "report --base in in in -o out",           \
		"report in -o out.html", "convert in -o out.csv", "convert in -o out.folded", \
		"convert in in -o out.pb.gz; convert out.pb.gz -o again.pb.gz",               \
		"convert in --format pprof-json -o next; convert next -o again.pb.gz",        \
		"convert in -o out.callgrind; convert out.callgrind -o again.callgrind",      \
		"query --analysis hot_functions in -o out"
#define TIMELINE_USES                                                                     \
	"convert in --format perfetto -o next; convert next -o again.pftrace",            \
		"convert in --format chrome-json -o next; convert next -o again.pftrace", \
		"query --analysis slices in -o out"

static const char *const machines[] = { "alder-lake", "skylake-server", "big-little", NULL };
static const char *const routes[] = { "/query", "/compute_metric", NULL };
static const char *const profiles[] = { PROFILE_USES, NULL };
static const char *const traces[] = { "report in -o out", "report in in -o out.json", TIMELINE_USES,
				      NULL };
static const char *const system_traces[] = {
	"report in -o out",
	"query --analysis android_mem in -o out",
	"query select*from(thread_state)join(sched)using(utid) in in -o out",
	TIMELINE_USES,
	NULL,
};
static const char *const recordings[] = {
	PROFILE_USES,
	TIMELINE_USES,
	"convert in -o out.data; convert out.data -o again.data",
	NULL,
};
static const char *const firmware[] = {
	"report in --include all -o out",
	"report in in --include all --print-events -o out",
	"report in --dump-events -o out",
	"convert in --format sysview-json -o out",
	"convert in -o out.pb.gz",
	TIMELINE_USES,
	NULL,
};
static const char *const maps[] = {
	"report in --events-map map --dump-events -o out",
	"convert in --events-map map --format sysview-json -o out",
	"convert in --events-map map -o out.pftrace",
	NULL,
};
static const char *const counts[] = {
	"report in -o out",
	"report in -o out.html",
	"report in -o out.md",
	"convert in -o out.csv; convert out.csv -o next.json",
	"convert in -o out.json; convert out.json -o next.csv",
	"convert in --format perf-csv -o out",
	"convert in -o out.pb.gz",
	"convert in -o out.pftrace",
	"query --analysis cpu_time in -o out",
	NULL,
};
static const char *const results[] = {
	"compare --results in in -o out",
	"compare --results in in --ignore-failure --fail-if cs>1% -o out.md",
	"compare --results in in -o out.csv; compare --results out.csv -o next.json",
	NULL,
};
static const char *const reports[] = { "report in -o out", "report in -o out.html",
				       "report in -o out.json", NULL };
static const char *const databases[] = {
	"list --model m -o out",
	"list --model m --metrics -v -o out",
	"show --model m E ratio -o out",
	"encode --model m E.U cycles misses -o out.csv",
	"export --model m -o out.h",
	"export --model m --format pmu-events -o out",
	NULL,
};
static const char *const imports[] = {
	"import --model bonnell tree -o out; list --model bonnell zz -o out",
	"import --model bonnell tree/t/t.json -o out; list --model bonnell --metrics zz -o out",
	"import --dry-run tree -o out.json",
	NULL,
};

static const char *const archives[] = { "import --dry-run --model bonnell in -o out", NULL };
static const char *const catalogs[] = { "import --repair; import --list -o out",
					"list --model bonnell cycles -o out", NULL };

/* The transport plays back what an agent once said, and takes no notice of the command. */
static const char *const remote_stats[] = {
	"stat --remote cat<in&&: -e page-faults:u -r 2 -o out -o out.json true", NULL
};
static const char *const remote_records[] = {
	"record --remote cat<in&&: -e page-faults:u -c 8 -g -o out.pb.gz -o out.data true", NULL
};
static const char *const snapshots[] = { "doctor --sysroot in -o out", NULL };

const struct fuzz_target fuzz_targets[] = {
	{ "remote-stat", fuzz_commands, remote_stats, { "in" } },
	{ "remote-record", fuzz_commands, remote_records, { "in" } },
	{ "snapshot", fuzz_commands, snapshots, { "in" } },
	{ "event-names", fuzz_event_names, machines },
	{ "formula", fuzz_formula },
	{ "assignments", fuzz_assignments },
	{ "pmu-db",
	  fuzz_commands,
	  databases,
	  { "models.csv", "pmus.csv", "events.csv", "generic.csv", "portable.csv", "metrics.csv" },
	  .is_database = true },
	{ "vendor",
	  fuzz_commands,
	  imports,
	  { "tree/t/t.json", "tree/mapfile.csv", "tree/common.json" } },
	{ "archive", fuzz_commands, archives, { "in" } },
	{ "imports",
	  fuzz_commands,
	  catalogs,
	  { "catalog/imports.csv", "catalog/imports/a-0000000000000000/files.csv",
	    "catalog/imports/a-0000000000000000/import.csv" } },
	{ "counts-csv", fuzz_commands, counts, { "in" }, counts_recognise_csv },
	{ "counts-json", fuzz_commands, counts, { "in" }, counts_recognise_json },
	{ "results", fuzz_commands, results, { "in" }, counts_recognise_csv },
	{ "comparison", fuzz_commands, reports, { "in" }, comparison_recognise },
	{ "perf-data", fuzz_commands, recordings, { "in" }, perfdata_recognise },
	{ "pprof", fuzz_commands, profiles, { "in" }, pprof_recognise },
	{ "pprof-json", fuzz_commands, profiles, { "in" }, pprof_recognise_json },
	{ "folded", fuzz_commands, profiles, { "in" }, folded_recognise },
	{ "callgrind-profile", fuzz_commands, profiles, { "in" }, callgrind_recognise },
	{ "perfetto", fuzz_commands, traces, { "in" }, perfetto_recognise },
	{ "ftrace", fuzz_commands, system_traces, { "in" }, perfetto_recognise },
	{ "chrome-json", fuzz_commands, traces, { "in" }, chrome_recognise },
	{ "systemview", fuzz_commands, firmware, { "in" }, sysview_recognise },
	{ "events-map", fuzz_commands, maps, { "in", "map" }, sysview_recognise },
	{ "jitdump", fuzz_jitdump, .survives_no_memory = true },
	{ "simulator-stream", fuzz_simulator_stream, .survives_no_memory = true },
	{ "rpc-request", fuzz_rpc_request, routes },
	{ "rpc-reply", fuzz_rpc_reply },
	{ "control", fuzz_control },
	{ "perf-control", fuzz_perf_control },
	{ "http", fuzz_http },
	{ "index", fuzz_index },
	{ "symbol-index", fuzz_symbol_index },
	{ 0 },
};

size_t fuzz_count_uses(const struct fuzz_target *target)
{
	size_t n_uses = 1;

	while (target->uses && target->uses[n_uses])
		n_uses++;
	return n_uses;
}

void fuzz_fail(const char *condition, const char *file, int line)
{
	fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
	abort();
}

static size_t count_descriptors(void)
{
	DIR *dir = opendir("/proc/self/fd");
	size_t count = 0;

	fuzz_require(dir);
	while (readdir(dir))
		count++;
	closedir(dir);
	return count;
}

bool fuzz_run(struct fuzz_input input)
{
	size_t n_descriptors = count_descriptors();
	bool accepted = input.target->run(input);

	fuzz_require(count_descriptors() == n_descriptors);
	return accepted;
}
