#include "cli/command_table.h"
#include "cli/commands/groups.h"
#include "cli/target.h"

static const struct option_spec sampling[] = {
	{ "freq", 'F', "HZ", "take this many samples a second (1000), or 'max'" },
	{ "count", 'c', "N", "take a sample every N events instead" },
	{ "mem", 0, NULL, "keep the address of each access, for 'report --by data'" },
	{ "call-graph", 0, "HOW", "find callers by dwarf[,SIZE] (the default), fp or none",
	  .choices = CHOICES("dwarf", "fp", "none") },
	{ "frame-pointers", 'g', NULL, "the same as --call-graph fp" },
	{ "off-cpu", 0, NULL, "show where threads block, wait for a CPU and run, in wall time" },
	{ "sample-by", 0, "WHAT", "cpu (the default, if allowed and cheap) or task",
	  .choices = CHOICES("cpu", "task") },
	{ "mmap-pages", 'm', "SIZE", "the kernel's buffer for each CPU: pages, or a size like 4M" },
	{ 0 },
};

static const struct option_spec result[] = {
	{ "output", 'o', "FILE",
	  "write to FILE (perf.data or simulated.pb.gz); - is standard output", .repeats = true },
	{ "format", 0, "NAME", "the format, if FILE's extension does not say" },
	{ "quiet", 'q', NULL, "print warnings, but no summary" },
	{ 0 },
};

static const struct option_group sampling_options = { "Sampling", sampling };
static const struct option_group result_options = { "Output", result };

static const struct option_group *const groups[] = {
	&event_options,	 &sampling_options, &simulator_options,
	&target_options, &timing_options,   &symbol_options,
	&result_options, &remote_options,   NULL,
};

static const struct example examples[] = {
	{ "Record a command into perf.data, for 'pmuinfo report'", "pmuinfo record -- ./a.out" },
	{ "Go straight to pprof", "pmuinfo record -o sort.pb.gz -- sort big.txt" },
	{ "Find where a server misses the cache",
	  "pmuinfo record -e cache-misses:P --app nginx --duration 10" },
	{ "Find where a command misses the cache, with no PMU",
	  "pmuinfo record --simulate -e cache-misses -o misses.html -- ./a.out" },
	{ "Find where a command waits", "pmuinfo record --off-cpu -o waits.html -- ./a.out" },
	{ "See who writes to an address", "pmuinfo record -e mem:0x404040:w -c 1 -- ./a.out" },
	{ 0 },
};

const struct command record_command = {
	.name = "record",
	.summary = "Sample the stacks of a command, of running tasks or of the machine",
	.operands = "[-- COMMAND [ARG...]]",
	.description = "Samples cycles, or else the CPU clock, until the command ends, --duration "
		       "passes, the target exits or a signal comes. Stacks are unwound while "
		       "recording, so programs need no frame pointers and the file stays small. "
		       "The exit status is the command's.",
	.groups = groups,
	.examples = examples,
	.formats = RECORD_FORMATS,
	.wraps = true,
};
