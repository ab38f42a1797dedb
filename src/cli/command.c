#include "cli/command.h"

#include <string.h>

#include "cli/command_table.h"

#define DESCRIPTION(name) &name##_command,
const struct command *const commands[] = { COMMAND_TABLE(DESCRIPTION, DESCRIPTION, DESCRIPTION)
						   NULL };

const struct option_group output_options = {
	.title = "Output",
	.options =
		(const struct option_spec[]){
			{ "output", 'o', "FILE", "write to FILE; - is standard output" },
			{ "format", 0, "NAME", "the format, if FILE's extension does not say" },
			{ "columns", 0, "LIST", "write only these columns of a table" },
			{ 0 },
		},
};

const struct option_group machine_options = {
	.title = "Another machine",
	.options =
		(const struct option_spec[]){
			{ "sysroot", 0, "DIR", "read sys/ and proc/ from a snapshot" },
			{ 0 },
		},
};

const struct option_group general_options = {
	.title = "General",
	.options =
		(const struct option_spec[]){
			{ "verbose", 'v', NULL, "say more about what is done" },
			{ "help", 'h', NULL, "show this help" },
			{ 0 },
		},
};

const struct command *command_find(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (strcmp((*command)->name, name) == 0)
			return *command;
	return NULL;
}

const struct option_group *command_group(const struct command *command, size_t index)
{
	size_t count = 0;

	while (command->groups && command->groups[count])
		count++;
	if (index < count)
		return command->groups[index];
	return index == count ? &general_options : NULL;
}

const struct option_spec *command_find_option(const struct command *command, const char *name,
					      size_t length, char letter)
{
	const struct option_group *group;

	for (size_t i = 0; (group = command_group(command, i)); i++)
		for (const struct option_spec *spec = group->options; spec->name; spec++)
			if (name ? !strncmp(spec->name, name, length) && !spec->name[length]
				 : spec->letter == letter)
				return spec;
	return NULL;
}

bool option_group_has(const struct option_group *group, const struct option_spec *spec)
{
	for (const struct option_spec *own = group->options; own->name; own++)
		if (own == spec)
			return true;
	return false;
}
