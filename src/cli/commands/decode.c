#include "cli/catalog/open.h"
#include "cli/command_table.h"

const struct command decode_command = {
	.name = "decode",
	.summary = "Name a raw event code",
	.operands = "CODE...",
	.description = "Takes r3f24, 0x3f24, a register's value or perf's terms, and gives each "
		       "name that has that code, with its flags.",
	.groups = (const struct option_group *const[]){ &model_options, &machine_options,
							&output_options, NULL },
	.examples =
		(const struct example[]){
			{ "A code from an old script", "pmuinfo decode --model skylake r3f24" },
			{ "perf's terms", "pmuinfo decode --model zen4 cpu/event=0x64,umask=0x9/" },
			{ 0 },
		},
	.formats = TABLE_FORMATS,
};
