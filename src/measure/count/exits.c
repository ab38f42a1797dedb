#include "measure/count/exits.h"

static bool is_failure(struct run_exit run)
{
	return run.status || run.signal;
}

bool exits_add(struct exits *exits, const struct child_outcome *failure, const char *cut)
{
	struct run_exit run = { failure->exit_status, failure->signal, cut };

	exits->last_cut = cut ?: exits->last_cut;
	if (is_failure(run) && !exits->n_failed++)
		exits->first_failure = run;
	return array_append(&exits->runs, run);
}

static struct run_exit exit_of(const struct exits *exits, uint32_t run)
{
	struct run_exit all = { exits->first_failure.status, exits->first_failure.signal,
				exits->last_cut };

	return run ? exits->runs.items[run - 1] : all;
}

const char *exits_describe_failure(const struct exits *exits, uint32_t run, struct arena *arena)
{
	struct run_exit failure = exit_of(exits, run);
	const char *how = failure.signal
				  ? arena_printf(arena, "it was %s by signal %d (%s)",
						 failure.status ? "killed" : "interrupted",
						 failure.signal, strsignal(failure.signal))
				  : arena_printf(arena, "it exited with status %d", failure.status);

	if (!how || run || exits->runs.count <= 1)
		return how;
	return arena_printf(arena, "in %u of %zu runs, and the first time %s", exits->n_failed,
			    exits->runs.count, how);
}

static enum pmuinfo_status filter_put(struct record_sink *sink, const struct record *record,
				      struct pmuinfo_error *err)
{
	const struct exits_filter *filter = container_of(sink, struct exits_filter, sink);
	const struct exits *exits = filter->exits;
	enum pmuinfo_status status;
	struct arena arena = { 0 };
	struct run_exit ending;
	struct count row;

	if (record->kind != RECORD_COUNT || (!exits->n_failed && !exits->last_cut) ||
	    record->count->has_time)
		return record_put(filter->next, record, err);
	row = *record->count;
	ending = exit_of(exits, row.run);
	if (!count_status_has_value(row.status) || (!is_failure(ending) && !ending.cut))
		return record_put(filter->next, record, err);
	if (ending.cut)
		causes_add(&row.causes, CAUSE_CUT_SHORT, ending.cut, &arena);
	if (is_failure(ending))
		causes_add(&row.causes, CAUSE_COMMAND_FAILED,
			   exits_describe_failure(exits, row.run, &arena), &arena);
	status = arena.failed ? error_no_memory(err)
			      : record_put(filter->next,
					   &(struct record){ RECORD_COUNT, .count = &row }, err);
	arena_free(&arena);
	return status;
}

static enum pmuinfo_status filter_finish(struct record_sink *sink, struct pmuinfo_error *err)
{
	return record_sink_finish(container_of(sink, struct exits_filter, sink)->next, err);
}

struct exits_filter exits_filter_of(const struct exits *exits, struct record_sink *next)
{
	return (struct exits_filter){ { .put = filter_put, .finish = filter_finish }, exits, next };
}

void exits_release(struct exits *exits)
{
	array_free(&exits->runs);
	arena_free(&exits->arena);
}
