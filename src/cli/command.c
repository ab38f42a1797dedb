#include "cli/command.h"

#include <stdio.h>
#include <string.h>

#include "cli/command_table.h"

#define DESCRIPTION(name) &name##_command,
const struct command *const commands[] = { COMMAND_TABLE(DESCRIPTION, DESCRIPTION, DESCRIPTION)
						   NULL };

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

bool option_list_has(const char *list, const char *name)
{
	char word[64];

	snprintf(word, sizeof(word), " %s ", name);
	return strstr(list, word);
}
