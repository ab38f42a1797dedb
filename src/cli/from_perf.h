/* What to do in place of a command or an option that perf has, and pmuinfo has not. */
#ifndef PMUINFO_CLI_FROM_PERF_H
#define PMUINFO_CLI_FROM_PERF_H

#include "base/error.h"

/* These set the hint. False, with err untouched, for a word that perf's users would not type. */
bool from_perf_hint_command(const char *command, struct pmuinfo_error *err);
bool from_perf_hint_option(const char *command, const char *option, struct pmuinfo_error *err);

#endif
