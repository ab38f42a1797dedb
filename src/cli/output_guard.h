/* What a result must not replace, and who may read it. */
#ifndef PMUINFO_CLI_OUTPUT_GUARD_H
#define PMUINFO_CLI_OUTPUT_GUARD_H

#include "cli/output.h"

/* Who may read all these files. */
struct audience output_guard_audience(const struct strings *paths);

/* Fails if the result would replace this input. Else no one reads it who cannot read the input. */
enum pmuinfo_status output_guard_input(struct output *output, const char *path,
				       struct pmuinfo_error *err);

/* The same for each file that the command line gives to a command that reads files. */
enum pmuinfo_status output_guard_inputs(struct output *output, const struct args *args,
					struct pmuinfo_error *err);

/* Fails if the result would replace a file that these words name, or our standard input. */
enum pmuinfo_status output_guard_command(const struct output *output, const struct strings *words,
					 struct pmuinfo_error *err);

#endif
