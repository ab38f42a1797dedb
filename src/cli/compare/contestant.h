/* One of the commands that are compared. */
#ifndef PMUINFO_CLI_COMPARE_CONTESTANT_H
#define PMUINFO_CLI_COMPARE_CONTESTANT_H

#include "base/shell_words.h"
#include "cli/args.h"

/* All zeros may be released. */
struct contestant {
	const char *line;
	struct shell_words words;
	size_t n_runs; /* that were measured */
	size_t n_failures;
};

/* Splits the line, or under --shell hands it to one. Release it either way. */
enum pmuinfo_status contestant_init(struct contestant *contestant, const char *line,
				    const struct args *args, struct pmuinfo_error *err);

/* Adds a hint to the error of a command that could not be started, if the slip is a common one. */
void contestant_explain_failure(const struct contestant *contestant, struct pmuinfo_error *err);

void contestant_release(struct contestant *contestant);

#endif
