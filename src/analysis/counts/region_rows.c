#include "analysis/counts/region_rows.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "analysis/counts/region_tree.h"
#include "base/number.h"
#include "base/text.h"
#include "engine/engine.h"

#define MOST_NOTICES 20

struct sender {
	const struct region_area *area;
	const struct region_rows_options *options;
	struct record_sink *sink;
	struct region_tree tree;
	size_t n_taken; /* events in the area */
	struct buffer path;
	struct arena notes;
	struct pmuinfo_error *err;
};

/* Some visits of one path, which make one set of rows. */
struct share {
	const struct region_visit *visits;
	size_t n_visits;
	struct count row;
	uint64_t n_ended;
	uint64_t n_open; /* when the program ended */
	uint64_t n_cut;
	uint64_t n_stray;
};

static enum pmuinfo_status send(struct sender *sender, const struct count *row)
{
	if (sender->notes.failed)
		return error_no_memory(sender->err);
	return record_put(sender->sink, &(struct record){ .kind = RECORD_COUNT, .count = row },
			  sender->err);
}

static struct share share_of(const struct sender *sender, const struct region_visit *visits,
			     size_t n_visits)
{
	struct share share = { visits, n_visits, .row = *sender->options->common };

	share.row.region = buffer_text(&sender->path);
	for (size_t i = 0; i < n_visits; i++) {
		const struct region_node *node = visits[i].node;

		share.n_ended += node->n_ended;
		share.n_open += node->n_begun - MIN(node->n_begun, node->n_ended);
		share.n_cut += node->n_cut;
		share.n_stray += node->n_stray;
	}
	return share;
}

/* Says so if calls are missing from the row, or ran on. */
static void qualify(struct sender *sender, const struct share *share, struct count *row)
{
	enum cause_kind kind = share->n_open ? CAUSE_ENDED_IN_REGION : CAUSE_REGION_NOT_ENDED;

	if ((!share->n_open && !share->n_cut) || !count_status_has_value(row->status))
		return;
	row->status = count_status_worst(row->status, COUNT_PARTIAL);
	causes_add(&row->causes, kind, NULL, &sender->notes);
	if (!share->n_ended && !text_equal(row->event, REGION_CALLS)) {
		row->causes = causes_only(kind);
		row->status = COUNT_NOT_SCHEDULED;
		row->has_reading = row->has_times = false;
	}
}

/* A request's part of the rows of a region. All zeros is empty. */
struct request_sum {
	struct tally tally;
	enum count_status worst;       /* of the threads' verdicts */
	struct region_verdict verdict; /* the worst one */
};

/* Each thread and each core type is scaled by itself. */
static void add_part(struct request_sum *sum, const struct sender *sender,
		     const struct region_visit *visit, size_t column, bool self)
{
	const struct region_total *total = &visit->node->totals[column];
	const struct region_sum *part = self ? &total->self : &total->inclusive;
	struct reading reading = { part->raw, part->enabled_ns, part->running_ns };
	struct tally scaled;

	if (column < sender->n_taken) {
		const struct region_verdict *verdict = &visit->thread->verdicts[column];

		reading.status = (enum count_status)MIN(verdict->status, COUNT_DENIED);
		if (verdict->lacking_type && !reading.enabled_ns)
			return;
		if (verdict->lacking_type)
			reading.enabled_ns = 0;
		if (reading.status > sum->worst || !sum->verdict.text[0])
			sum->verdict = *verdict;
		sum->worst = count_status_worst(sum->worst, reading.status);
	}
	scaled = reading_scale(&reading);
	tally_add(&sum->tally, &scaled);
}

/* The program wrote the verdict, perhaps with the library of another release. */
static struct cause cause_of(struct region_verdict *verdict, const struct event *event)
{
	bool is_known = verdict->cause > CAUSE_UNKNOWN && verdict->cause < N_CAUSE_KINDS;

	verdict->text[sizeof(verdict->text) - 1] = '\0';
	if (verdict->text[0])
		return (struct cause){ is_known ? verdict->cause : CAUSE_CAVEAT, verdict->text };
	return (struct cause){ event->note ? CAUSE_CAVEAT : CAUSE_NONE, event->note };
}

/* `column` is its first event's among those that the area took, or past them for elapsed time. */
static enum pmuinfo_status send_sum(struct sender *sender, const struct share *share,
				    const struct request *request, size_t column, struct count row)
{
	const struct event *event = request->events;
	struct request_sum sum = { 0 };
	struct cause cause;

	for (size_t visit = 0; visit < share->n_visits; visit++)
		for (size_t i = 0; i < request->n_events; i++)
			add_part(&sum, sender, &share->visits[visit], column + i, row.self);
	count_set_tally(&row, &sum.tally, event->scale);
	row.has_times &= column < sender->n_taken;
	cause = cause_of(&sum.verdict, event);
	if (sum.tally.n_missing && count_status_has_value(sum.worst))
		cause = (struct cause){ CAUSE_NEVER_SCHEDULED,
					"multiplexed: a thread's events were never scheduled" };
	row.causes = causes_of(cause.kind, cause.detail, &sender->notes);
	if (count_status_has_value(row.status)) {
		row.status = count_status_worst(row.status, share->row.status);
		causes_merge(&row.causes, share->row.causes, &sender->notes);
	}
	qualify(sender, share, &row);
	count_add_multiplexed(&row, &sender->notes);
	return send(sender, &row);
}

static enum pmuinfo_status send_absent(struct sender *sender, const struct request *request,
				       struct count row)
{
	struct cause cause = { CAUSE_UNSUPPORTED,
			       "it cannot be counted for one thread, and so not for a region" };

	row.status = COUNT_UNSUPPORTED;
	row.causes = (struct causes){ &cause, 1 };
	for (size_t i = 0; i < request->n_events; i++) {
		if (request->events[i].refusal) {
			row.status = engine_failure_status(request->events[i].refusal);
			cause = request->events[i].left_to_another_rank
					? (struct cause){ CAUSE_OTHER_RANK }
					: engine_failure_cause(request->events[i].refusal);
		}
	}
	return send(sender, &row);
}

static size_t n_columns_of(const struct request *request)
{
	return region_area_takes(request) ? request->n_events : 0;
}

static enum pmuinfo_status send_events(struct sender *sender, const struct share *share, bool self)
{
	const struct requests *requests = sender->options->requests;
	enum pmuinfo_status status = PMUINFO_OK;
	size_t column = 0;

	for (size_t i = 0; !status && i < requests->count; i++) {
		const struct request *request = &requests->items[i];
		struct count row = share->row;

		row.event = request->name;
		row.unit = request->events->unit;
		row.self = self;
		if (region_area_takes(request))
			status = send_sum(sender, share, request, column, row);
		else if (request_is_duration(request))
			status = send_sum(sender, share, request, sender->n_taken, row);
		else if (i < sender->options->n_wanted)
			status = send_absent(sender, request, row);
		column += n_columns_of(request);
	}
	return status;
}

static enum pmuinfo_status send_share(struct sender *sender, const struct share *share)
{
	struct count calls = share->row;
	enum pmuinfo_status status;

	/* It was only ever ended. */
	if (!share->n_ended && !share->n_open)
		return PMUINFO_OK;
	calls.event = REGION_CALLS;
	calls.whole = share->n_ended;
	qualify(sender, share, &calls);
	status = send(sender, &calls);
	if (!status)
		status = send_events(sender, share, false);
	return status ? status : send_events(sender, share, true);
}

struct task_text {
	struct number_text id;
	char comm[sizeof(((struct region_thread *)NULL)->comm)];
};

static void name_task(struct count *row, enum count_scope scope, const struct region_thread *thread,
		      struct task_text *text)
{
	*text = (struct task_text){ number_u64(
		(uint32_t)(scope == SCOPE_THREAD ? thread->tid : thread->pid)) };
	memcpy(text->comm, thread->comm, sizeof(text->comm) - 1);
	row->scope = scope;
	row->id = text->id.text;
	text_mend_task_name(text->comm);
	row->comm = text->comm;
}

static int compare_tasks(const void *a, const void *b)
{
	const struct region_thread *x = ((const struct region_visit *)a)->thread;
	const struct region_thread *y = ((const struct region_visit *)b)->thread;

	return COMPARE(x->pid, y->pid) ?: COMPARE(x->tid, y->tid);
}

/* The visits are in the order of their tasks. */
static enum pmuinfo_status send_tasks(struct sender *sender, const struct region_visit *visits,
				      size_t n_visits)
{
	enum count_scope scope = sender->options->scope;
	enum pmuinfo_status status = PMUINFO_OK;

	for (size_t first = 0, end = 0; !status && first < n_visits; first = end) {
		const struct region_thread *thread = visits[first].thread;
		struct task_text text;
		struct share share;

		for (end++; end < n_visits && visits[end].thread->pid == thread->pid &&
			    (scope == SCOPE_PROCESS || visits[end].thread->tid == thread->tid);)
			end++;
		share = share_of(sender, visits + first, end - first);
		name_task(&share.row, scope, thread, &text);
		status = send_share(sender, &share);
	}
	return status;
}

static void PRINTF_LIKE(3, 4)
	notice(struct arena *arena, struct strings *notices, const char *format, ...)
{
	char text[512] = "more calls are unbalanced";
	va_list args;

	if (notices->count > MOST_NOTICES)
		return;
	va_start(args, format);
	if (notices->count < MOST_NOTICES)
		vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (!array_append(notices, arena_strdup(arena, text)))
		arena->failed = true;
}

static void notice_imbalance(const struct share *share, struct arena *arena,
			     struct strings *notices)
{
	const char *path = share->row.region;

	if (share->n_open)
		notice(arena, notices,
		       "the program ended inside region '%s'; calls missing: %" PRIu64, path,
		       share->n_open);
	if (share->n_cut)
		notice(arena, notices, "region '%s' was begun and not ended; such calls: %" PRIu64,
		       path, share->n_cut);
	if (share->n_stray)
		notice(arena, notices, "region '%s' was ended and not begun; such calls: %" PRIu64,
		       path, share->n_stray);
}

static void notice_losses(const struct sender *sender, struct arena *arena, struct strings *notices)
{
	const struct region_area *area = sender->area;

	if (sender->tree.damaged)
		notice(arena, notices,
		       "the program wrote over the record of its regions; some are missing");
	else if (!sender->tree.visits.count && !area->n_dropped && !sender->options->may_be_empty)
		notice(arena, notices,
		       "no region was entered: the program must call pmuinfo_region_begin() of "
		       "libpmuinfo " PACKAGE_VERSION ", as this user, with " REGION_AREA_VARIABLE
		       " kept");
	if (area->n_dropped)
		notice(arena, notices,
		       "%" PRIu64 " %s: the name was empty or over %d bytes, the depth was over "
		       "%d, or there were too many regions",
		       (uint64_t)area->n_dropped,
		       area->n_dropped == 1 ? "call is counted as part of the region around it"
					    : "calls are counted as part of the region around them",
		       REGION_MAX_NAME_BYTES, REGION_MAX_DEPTH);
	if (area->n_dropped_spans)
		notice(arena, notices,
		       "%" PRIu64 " calls are counted, but there was no room for their times",
		       (uint64_t)area->n_dropped_spans);
}

static enum pmuinfo_status send_path(struct sender *sender, uint32_t number, struct arena *arena,
				     struct strings *notices)
{
	const struct region_path *path = &sender->tree.paths.items[number];
	enum count_scope scope = sender->options->scope;
	ARRAY(struct region_visit) visits = { 0 };
	enum pmuinfo_status status;
	struct share share;

	region_tree_spell(&sender->tree, number, &sender->path);
	if (sender->path.failed || !array_reserve(&visits, path->visits.count))
		return error_no_memory(sender->err);
	array_for_each(index, &path->visits)
		visits.items[visits.count++] = sender->tree.visits.items[*index];
	array_sort(&visits, compare_tasks);
	share = share_of(sender, visits.items, visits.count);
	notice_imbalance(&share, arena, notices);
	status = send_share(sender, &share);
	if (!status && (scope == SCOPE_THREAD || scope == SCOPE_PROCESS))
		status = send_tasks(sender, visits.items, visits.count);
	array_free(&visits);
	return status;
}

static enum pmuinfo_status sender_read(struct sender *sender)
{
	array_for_each(request, sender->options->requests)
		sender->n_taken += n_columns_of(request);
	if (!region_tree_read(&sender->tree, sender->area, sender->n_taken))
		return error_no_memory(sender->err);
	return PMUINFO_OK;
}

static void sender_release(struct sender *sender)
{
	region_tree_release(&sender->tree);
	buffer_free(&sender->path);
	arena_free(&sender->notes);
}

enum pmuinfo_status region_rows_send(const struct region_area *area,
				     const struct region_rows_options *options,
				     struct record_sink *sink, struct arena *arena,
				     struct strings *notices, struct pmuinfo_error *err)
{
	struct sender sender = { area, options, sink, .err = err };
	enum pmuinfo_status status = sender_read(&sender);

	if (!status)
		notice_losses(&sender, arena, notices);
	for (uint32_t path = REGION_ROOT; !status && (path = region_tree_next(&sender.tree, path));)
		status = send_path(&sender, path, arena, notices);
	sender_release(&sender);
	return !status && arena->failed ? error_no_memory(err) : status;
}

static enum pmuinfo_status send_call(struct sender *sender, struct region_span span)
{
	const uint64_t *index = hashmap_find(&sender->tree.visit_at, span.node);
	const struct region_visit *visit = index ? &sender->tree.visits.items[*index] : NULL;
	struct count row = *sender->options->common;
	struct task_text text;

	if (!visit || span.end_ns < span.begin_ns)
		return PMUINFO_OK;
	region_tree_spell(&sender->tree, visit->path, &sender->path);
	name_task(&row, SCOPE_THREAD, visit->thread, &text);
	row.event = COUNT_DURATION;
	row.unit = "ns";
	row.whole = span.end_ns - span.begin_ns;
	row.region = buffer_text(&sender->path);
	row.has_time = true;
	row.time_ns = span.end_ns - MIN(span.end_ns, sender->options->start_ns);
	return sender->path.failed ? error_no_memory(sender->err) : send(sender, &row);
}

enum pmuinfo_status region_rows_send_calls(const struct region_area *area,
					   const struct region_rows_options *options,
					   struct record_sink *sink, struct pmuinfo_error *err)
{
	struct sender sender = { area, options, sink, .err = err };
	enum pmuinfo_status status = sender_read(&sender);

	array_for_each(block, &sender.tree.spans) {
		const struct region_span *span = (*block)->spans;
		size_t room = (size_t)((const char *)area + REGION_AREA_BYTES - (const char *)span);
		uint64_t count =
			MIN((*block)->count, MIN(room, (*block)->block.size_bytes) / sizeof(*span));

		for (; !status && count; count--)
			status = send_call(&sender, *span++);
	}
	sender_release(&sender);
	return status;
}
