/* Which runs' command failed or was cut short, and a filter that adds that to their rows. */
#ifndef PMUINFO_MEASURE_COUNT_EXITS_H
#define PMUINFO_MEASURE_COUNT_EXITS_H

#include "base/arena.h"
#include "host/process/child.h"
#include "model/record.h"

struct run_exit {
	int status;	 /* both are 0 unless it failed */
	int signal;	 /* that killed it; or with a status of 0, that interrupted it */
	const char *cut; /* the details, if pmuinfo ended the command that was being counted */
};

/* All zeros is no runs. */
struct exits {
	ARRAY(struct run_exit) runs;
	uint32_t n_failed;
	struct run_exit first_failure;
	const char *last_cut;
	struct arena arena; /* for the text of the cuts */
};

struct exits_filter {
	struct record_sink sink;
	const struct exits *exits;
	struct record_sink *next;
};

/* For the next run, before its totals are sent. Borrows `cut`. False if out of memory. */
bool exits_add(struct exits *exits, const struct child_outcome *failure, const char *cut);

/* How the command failed in that run, or with 0 in all of them. NULL if out of memory. */
const char *exits_describe_failure(const struct exits *exits, uint32_t run, struct arena *arena);

/* Borrows both. It leaves intervals, and rows with no value, as they are. */
struct exits_filter exits_filter_of(const struct exits *exits, struct record_sink *next);

void exits_release(struct exits *exits);

#endif
