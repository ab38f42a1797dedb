#include "cli/catalog/open.h"
#include "cli/command_table.h"

static const struct option_spec options[] = {
	{ "conflicts", 0, NULL, "instead, the events whose sources disagree" },
	{ "prefix", 0, "NAME", "what a C header's identifiers start with" },
	{ 0 },
};

static const struct option_group export_options = { "What to write", options };

static const struct option_group *const groups[] = {
	&export_options, &model_options, &machine_options, &output_options, NULL,
};

static const struct example examples[] = {
	{ "Every CPU's events, for a spreadsheet", "pmuinfo export --all-models -o events.csv" },
	{ "The same as a page to search", "pmuinfo export --all-models -o events.html" },
	{ "Some codes for a C program", "pmuinfo export --model skylake -o skylake.h l2_rqsts" },
	{ "A table for perf", "pmuinfo export --model zen3 --format pmu-events" },
	{ 0 },
};

const struct command export_command = {
	.name = "export",
	.summary = "Write event tables for other tools",
	.operands = "[WORD...]",
	.description = "Writes the events of this machine, of another CPU or of all, in a stable "
		       "order and with their sources. Words filter. The default format is csv.",
	.groups = groups,
	.examples = examples,
	.formats = FORMAT_BIT(CSV) | FORMAT_BIT(JSON) | FORMAT_BIT(C) | FORMAT_BIT(PMU_EVENTS) |
		   FORMAT_BIT(HTML),
};
