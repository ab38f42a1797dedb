#include "cli/catalog/open.h"
#include "cli/command_table.h"

const struct command encode_command = {
	.name = "encode",
	.summary = "Turn event names into perf_event_attr fields",
	.operands = "EVENT...",
	.description = "Takes perf's, libpfm's and the vendors' spellings, and gives the type and "
		       "config for perf_event_open(2), with a spelling that perf accepts.",
	.groups = (const struct option_group *const[]){ &model_options, &machine_options,
							&output_options, NULL },
	.examples =
		(const struct example[]){
			{ "An event's code", "pmuinfo encode --model skylake L2_RQSTS.MISS:u" },
			{ "One name on every CPU", "pmuinfo encode --all-models l2-misses" },
			{ 0 },
		},
	.formats = TABLE_FORMATS,
};
