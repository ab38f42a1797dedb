/* Saved results have no row for a region in a run that never entered it. These put such runs in. */
#ifndef PMUINFO_CLI_COMPARE_ABSENT_RUNS_H
#define PMUINFO_CLI_COMPARE_ABSENT_RUNS_H

#include "model/comparison.h"

/* For one file. The counts start at 0. */
struct absent_runs {
	struct comparison *comparison;
	size_t candidate;
	size_t n_runs;
	size_t n_filled;
};

/* comparison_add() for the file's rows, in their order. */
enum pmuinfo_status absent_runs_add(struct absent_runs *absent, const struct count *row,
				    struct pmuinfo_error *err);

/* After its last row. */
enum pmuinfo_status absent_runs_finish(struct absent_runs *absent, struct pmuinfo_error *err);

#endif
