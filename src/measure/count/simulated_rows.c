#include "measure/count/simulated_rows.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"
#include "measure/count/simulated_regions.h"
#include "model/method.h"
#include "simulate/events.h"

/* What is the same in all rows of one request. */
struct column {
	struct simulated_event event;
	enum count_status status;
	struct causes causes;
};

struct sender {
	struct record_sink region_filter;
	struct record_sink *sink;
	const struct requests *requests;
	struct count common;
	struct column *columns;
	struct count *rows; /* of the present part */
	struct ratios *ratios;
	struct arena arena;
};

/* The digest comes last, so that a comparison names the fact that differs. */
static void add_method(struct count *row, const struct simulated_conditions *conditions,
		       struct arena *arena)
{
	char hex[24];

	method_add(&row->method, "simulator_model", number_u64(COSTS_MODEL_VERSION).text, arena);
	method_add(&row->method, "valgrind", conditions->valgrind_version, arena);
	/* The ranks of a job differ in their environments, and must still add up. */
	if (row->has_rank)
		return;
	snprintf(hex, sizeof(hex), "%#" PRIx64, conditions->cpu_features);
	method_add(&row->method, "cpu_features", hex, arena);
	method_add(&row->method, "environment_variables", number_u64(conditions->n_variables).text,
		   arena);
	method_add(&row->method, "environment_bytes",
		   number_u64(conditions->environment_bytes).text, arena);
	snprintf(hex, sizeof(hex), "%016" PRIx64, simulated_conditions_digest(conditions));
	method_add(&row->method, "digest", hex, arena);
}

static struct column describe_column(struct simulated_event event, const char *gaps,
				     const char *caches, struct arena *arena)
{
	struct column column = { event, COUNT_UNSUPPORTED };

	if (event.costs) {
		if (*gaps)
			causes_add(&column.causes, CAUSE_CODE_NOT_SIMULATED,
				   arena_printf(arena, "misses code: %s", gaps), arena);
		if (event.misses_kernel)
			causes_add(&column.causes, CAUSE_KERNEL_NOT_SIMULATED, NULL, arena);
		column.status = column.causes.count ? COUNT_PARTIAL : COUNT_SIMULATED;
		causes_add(&column.causes, CAUSE_SIMULATED, NULL, arena);
	}
	if (event.uses_caches)
		causes_add(&column.causes, CAUSE_SIMULATED_CACHES, caches, arena);
	if (event.note)
		causes_add(&column.causes, event.costs ? CAUSE_CAVEAT : CAUSE_UNSUPPORTED,
			   event.note, arena);
	return column;
}

static bool describe_columns(struct sender *sender, const struct simulated_results *results,
			     const struct caches *caches)
{
	const struct requests *requests = sender->requests;
	struct buffer gaps = { 0 }, geometry = { 0 };
	struct arena *arena = &sender->arena;

	simulated_gaps_describe(&results->gaps, &gaps);
	buffer_add_text(&geometry, "caches ");
	caches_describe(caches, &geometry);
	sender->columns = arena_alloc(arena, requests->count, sizeof(*sender->columns));
	sender->rows = arena_alloc(arena, requests->count, sizeof(*sender->rows));
	arena->failed |= gaps.failed || geometry.failed;
	for (size_t i = 0; !arena->failed && i < requests->count; i++)
		sender->columns[i] =
			describe_column(simulated_event_find(&requests->items[i], caches),
					buffer_text(&gaps), geometry.data, arena);
	buffer_free(&gaps);
	buffer_free(&geometry);
	return !arena->failed;
}

static enum pmuinfo_status send_ratio(struct sender *sender, size_t request,
				      struct pmuinfo_error *err)
{
	size_t other = ratios_denominator(sender->ratios, request);
	struct count ratio;

	if (other == RATIO_PER_ELAPSED ||
	    !ratios_compute(sender->ratios, request, &sender->rows[request], &sender->rows[other],
			    &ratio))
		return PMUINFO_OK;
	return record_put_count(sender->sink, &ratio, err);
}

static enum pmuinfo_status send_part(struct sender *sender, const struct count *part,
				     const struct costs *costs, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;

	for (size_t i = 0; i < sender->requests->count; i++) {
		const struct column *column = &sender->columns[i];
		struct count *row = &sender->rows[i];

		*row = *part;
		row->event = sender->requests->items[i].name;
		row->status = count_status_worst(column->status, part->status);
		row->causes = column->causes;
		if (column->event.costs)
			causes_merge(&row->causes, part->causes, &sender->arena);
		row->has_reading = column->event.costs;
		row->whole = row->raw = simulated_event_value(&column->event, costs);
	}
	if (sender->arena.failed)
		return error_no_memory(err);
	for (size_t i = 0; !status && i < sender->requests->count; i++)
		status = record_put_count(sender->sink, &sender->rows[i], err)
				 ?: send_ratio(sender, i, err);
	return status;
}

static enum pmuinfo_status send_task(struct sender *sender, const struct simulated_task *task,
				     struct pmuinfo_error *err)
{
	struct number_text id = number_i64(task->tid ?: task->pid);
	struct count part = sender->common;

	part.scope = task->tid ? SCOPE_THREAD : SCOPE_PROCESS;
	part.id = id.text;
	part.comm = task->name;
	return send_part(sender, &part, &task->costs, err);
}

/* A region's rows come as if they were counted, and gain what the totals say of their events. */
static enum pmuinfo_status put_region_row(struct record_sink *sink, const struct record *record,
					  struct pmuinfo_error *err)
{
	struct sender *sender = container_of(sink, struct sender, region_filter);
	struct count row = *record->count;

	for (size_t i = 0; i < sender->requests->count; i++) {
		const struct column *column = &sender->columns[i];

		if (row.event != sender->requests->items[i].name)
			continue;
		row.status = count_status_worst(row.status, column->status);
		causes_merge(&row.causes, column->causes, &sender->arena);
		row.has_reading &= column->event.costs != 0;
		row.has_times = false;
	}
	return sender->arena.failed ? error_no_memory(err)
				    : record_put_count(sender->sink, &row, err);
}

enum pmuinfo_status simulated_rows_send(const struct simulated_results *results,
					const struct simulated_rows_options *options,
					struct record_sink *sink, struct pmuinfo_error *err)
{
	const struct count_events *events = options->events;
	struct sender sender = { { put_region_row }, sink, &events->requests, *options->common };
	enum count_scope scope = options->count->scope;
	enum pmuinfo_status status = ratios_new(sender.requests, MIN(options->ratios, RATIOS_NAMED),
						&sender.ratios, err);

	add_method(&sender.common, &results->conditions, &sender.arena);
	if (!status)
		status = describe_columns(&sender, results, &events->caches)
				 ? send_part(&sender, &sender.common, &results->totals, err)
				 : error_no_memory(err);
	for (size_t i = 0; !status && scope == SCOPE_PROCESS && i < results->processes.count; i++)
		status = send_task(&sender, &results->processes.items[i], err);
	for (size_t i = 0; !status && scope == SCOPE_THREAD && i < results->threads.count; i++)
		status = send_task(&sender, &results->threads.items[i], err);
	if (!status && options->count->regions)
		status = simulated_regions_fill(options->regions, results, options->count, events,
						err)
				 ?: regions_send(options->regions, &sender.common, true,
						 &sender.region_filter, err);
	ratios_free(sender.ratios);
	arena_free(&sender.arena);
	return status;
}
