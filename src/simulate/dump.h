/* One of Callgrind's dumps: what a process did since the dump before. */
#ifndef PMUINFO_SIMULATE_DUMP_H
#define PMUINFO_SIMULATE_DUMP_H

#include "base/error.h"

/* What the simulator counts. */
enum cost {
	COST_FETCHES, /* one for each instruction */
	COST_READS,
	COST_WRITES,
	COST_L1_FETCH_MISSES,
	COST_L1_READ_MISSES,
	COST_L1_WRITE_MISSES,
	COST_LL_FETCH_MISSES,
	COST_LL_READ_MISSES,
	COST_LL_WRITE_MISSES,
	COST_CONDITIONALS,
	COST_CONDITIONAL_MISSES,
	COST_INDIRECTS,
	COST_INDIRECT_MISSES,
	N_COSTS,
};

struct costs {
	uint64_t of[N_COSTS];
};

enum dump_cause {
	DUMP_PERIODIC,
	DUMP_BEFORE_FORK,
	DUMP_BEFORE_EXEC,
	DUMP_AT_EXIT,
};

struct dump {
	enum dump_cause cause;
	/* Its span, in basic blocks since exec. A fork's child carries on the count. */
	uint64_t first_block;
	uint64_t last_block;
	struct costs totals;

	/* For dump_walk(). */
	char *body;
	enum cost columns[N_COSTS];
};

/*
 * Reads the head and totals of a dump's text, which it borrows. False if it is not a whole dump,
 * as when its process was killed while writing it.
 */
bool dump_parse(char *text, struct dump *out);

/* What one line of source cost by itself. NULL and 0 stand for what is not known. */
struct dump_line {
	const char *object;
	const char *function;
	const char *file;
	uint64_t line;
	struct costs costs;
};

typedef void dump_line_fn(void *context, const struct dump_line *line);

/* Uses up the text. Fails if the lines do not add up to the totals. */
enum pmuinfo_status dump_walk(struct dump *dump, dump_line_fn *visit, void *context,
			      struct pmuinfo_error *err);

#endif
