/* doctor --check: counts loops whose true counts follow from arithmetic. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/doctor/doctor.h"
#include "engine/engine.h"
#include "host/loops.h"

/* A loop's value may lie between these multiples of its rounds. */
static const struct check {
	const char *event; /* NULL for writes to the loop's word */
	enum loop_kind loop;
	uint64_t rounds;
	double least;
	double most;
	const char *what;
} checks[] = {
	{ "instructions:u", LOOP_COUNT_DOWN, 20000000, 1.998, 2.002, "a loop of two instructions" },
	{ "branches:u", LOOP_COUNT_DOWN, 20000000, 0.999, 1.001, "its one branch" },
	{ "branch-misses:u", LOOP_COUNT_DOWN, 20000000, 0, 0.001, "which is easy to predict" },
	/* Some cores fold the steps of such a loop, and some take three cycles for its branch. */
	{ "cycles:u", LOOP_COUNT_DOWN, 20000000, 0.4, 4, "about a cycle a round" },
	/* Page walks and prefetches add to the misses on some cores. */
	{ "L1-dcache-load-misses:u", LOOP_CHASE, 262144, 0.9, 4, "random lines of 16 MiB" },
	{ "page-faults:u", LOOP_TOUCH_PAGES, 2000, 1, 1.01, "fresh pages" },
	{ NULL, LOOP_WRITE_WORD, 1000, 1, 1, "writes to a watched word" },
};

static const struct column columns[] = {
	{ "event" },
	{ "verdict" },
	{ "value" },
	{ "least", COLUMN_PAIRED },
	{ "most", COLUMN_SPARE },
	{ "note", COLUMN_WRAP | COLUMN_LAST_SPARE },
};

static enum pmuinfo_status count_loop(struct engine *engine, struct loop *loop, struct tally *sum,
				      struct pmuinfo_error *err)
{
	struct engine_cursor cursor = { 0 };
	struct engine_reading reading;
	enum pmuinfo_status status = engine_enable(engine, err);

	if (status)
		return status;
	loop_run(loop);
	status = engine_disable(engine, err);
	if (!status)
		status = engine_read(engine, err);
	while (!status && engine_next(engine, &cursor, &reading)) {
		struct tally part = reading_scale(&reading.total);

		tally_add(sum, &part);
	}
	return status;
}

/* Returns false if the counter disagrees. */
static bool add_row(struct table *table, const struct check *check, const struct tally *sum,
		    const struct pmuinfo_error *failure)
{
	uint64_t least = (uint64_t)(check->least * (double)check->rounds + 0.5);
	uint64_t most = (uint64_t)(check->most * (double)check->rounds + 0.5);
	bool counted = !failure && count_status_has_value(sum->status);
	bool agrees = sum->value >= least && sum->value <= most;
	struct cell verdict = cell_toned(cell_text(agrees ? "agrees" : "disagrees"),
					 agrees ? TONE_GOOD : TONE_BAD);

	if (!counted)
		verdict = cell_text(
			count_status_name(failure ? engine_failure_status(failure) : sum->status));
	table_add_row(table,
		      (struct cell[]){ cell_text(check->event ?: "mem:ADDR:wu"), verdict,
				       counted ? cell_uint(sum->value) : cell_empty(),
				       cell_uint(least), cell_uint(most),
				       cell_text(failure ? failure->message : check->what) });
	return agrees || !counted;
}

static enum pmuinfo_status run_check(struct host *host, struct catalog *catalog,
				     const struct check *check, struct loop *loop,
				     struct table *table, bool *all_agree,
				     struct pmuinfo_error *err)
{
	struct target target = { .kind = TARGET_TASKS, .no_inherit = true };
	struct requests requests = { 0 };
	struct engine_opts opts = { .requests = &requests, .target = &target };
	struct engine *engine = NULL;
	struct tally sum = { 0 };
	enum pmuinfo_status status;
	char watch[64];

	snprintf(watch, sizeof(watch), "mem:0x%" PRIxPTR "/8:w:u", (uintptr_t)loop->memory);
	status = catalog_resolve(catalog, check->event ?: watch, &requests, err);
	if (!status && !idset_add(&target.tids, loop->tid))
		status = error_no_memory(err);
	if (!status)
		status = engine_new(host, &opts, &engine, err);
	if (!status)
		status = engine_open(engine, 0, -1, err);
	if (!status && !engine_failure(engine, 0))
		status = count_loop(engine, loop, &sum, err);
	if (!status)
		*all_agree &= add_row(table, check, &sum, engine_failure(engine, 0));
	engine_free(engine);
	target_release(&target);
	array_free(&requests);
	return status;
}

enum pmuinfo_status doctor_check(struct host *host, struct catalog *catalog, struct table *out,
				 bool *all_agree, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;

	*out = TABLE_OF(columns);
	for (size_t i = 0; !status && i < ARRAY_SIZE(checks); i++) {
		struct loop loop;

		if (!loop_exists(checks[i].loop))
			continue;
		status = loop_prepare(&loop, checks[i].loop, checks[i].rounds, err);
		if (!status)
			status = run_check(host, catalog, &checks[i], &loop, out, all_agree, err);
		loop_release(&loop);
	}
	return status;
}
