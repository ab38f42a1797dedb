#ifndef PMUINFO_CLI_COMMANDS_COMPARE_H
#define PMUINFO_CLI_COMMANDS_COMPARE_H

#include "cli/command.h"

/* Its options that mean nothing with --results, ending in NULL. */
extern const struct option_group *const compare_running_groups[];

#endif
