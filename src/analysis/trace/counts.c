#include "analysis/trace/counts.h"

#include "base/number.h"
#include "base/text.h"
#include "model/trace_source.h"

/* The latest interval of one run, on one machine or rank. */
struct interval {
	uint64_t start_ns;
	uint64_t end_ns;
};

/* Consecutive intervals that have the same status, other than "counted". */
struct status_span {
	struct interval interval;
	uint32_t track;
	enum count_status status;
	const char *note;
};

/* What a task's counter shows for an interval that has no row, since the task did not run. */
enum idle_mark {
	IDLE_UNMARKED, /* it is no task's, or its latest row had no value */
	IDLE_ZERO,
	IDLE_GAP,
};

struct counter {
	struct status_span span;
	enum idle_mark idle_mark;
	uint32_t run;
	uint64_t end_ns; /* of its latest row */
};

struct filter {
	struct record_sink sink;
	struct trace_source source;
	struct buffer name;
	struct intern runs;
	ARRAY(struct interval) intervals; /* by run */
	ARRAY(struct counter) counters;	  /* by track */
	/* A thread's row does not say whose it is, unless all rows are of one process. */
	int32_t pid;
	bool has_several_processes;
	const char *endings[N_CAUSE_KINDS]; /* the notices that were made of them */
};

static bool parse_id(const struct count *row, int32_t *out)
{
	uint64_t id;

	if (!row->id || !number_parse_u64(row->id, &id) || id > INT32_MAX)
		return false;
	*out = (int32_t)id;
	return true;
}

static void note_process(struct filter *filter, const struct count *row)
{
	int32_t pid;

	if (row->scope != SCOPE_PROCESS || !parse_id(row, &pid))
		return;
	if (filter->pid && filter->pid != pid)
		filter->has_several_processes = true;
	filter->pid = pid;
}

static uint32_t find_owner(struct filter *filter, const struct count *row)
{
	struct trace_source *source = &filter->source;
	uint32_t track = TRACK_NONE;
	int32_t id;

	if (!parse_id(row, &id))
		return TRACK_NONE;
	if (row->scope == SCOPE_CPU)
		return trace_source_cpu(source, id);
	if (row->scope == SCOPE_PROCESS)
		track = trace_source_process(source, id);
	if (row->scope == SCOPE_THREAD)
		track = trace_source_thread(
			source, filter->pid && !filter->has_several_processes ? filter->pid : id,
			id);
	if (track != TRACK_NONE)
		trace_source_rename(source, track, row->comm);
	return track;
}

static void qualify(struct buffer *name, const char *key, const char *value)
{
	if (!text_is_empty(value))
		buffer_printf(name, " [%s %s]", key, value);
}

static void qualify_run(struct buffer *name, const struct count *row)
{
	if (row->run)
		qualify(name, "run", number_u64(row->run).text);
	if (row->has_rank)
		qualify(name, "rank", number_u64(row->rank).text);
}

/* All that tells the row from the others of its interval and owner. */
static const char *name_counter(struct buffer *name, const struct count *row, bool has_owner)
{
	buffer_set_length(name, 0);
	buffer_add_text(name, text_or_empty(row->event));
	qualify(name, "pmu", row->pmu);
	if (!has_owner && row->scope != SCOPE_TOTAL)
		qualify(name, count_scope_name(row->scope), row->id);
	qualify(name, "cgroup", row->cgroup);
	qualify(name, row->self ? "self of" : "region", row->region);
	qualify_run(name, row);
	return buffer_text(name);
}

static void end_interval(struct filter *filter, const struct interval *interval, uint32_t run)
{
	struct slice slice = { .phase = SLICE_COMPLETE,
			       .duration_ns = interval->end_ns,
			       .name = "counting",
			       .category = "counts" };

	buffer_set_length(&filter->name, 0);
	buffer_printf(&filter->name, "Intervals%s", intern_text(&filter->runs, run));
	slice.track = trace_source_named(&filter->source, TRACK_PLAIN, TRACK_NONE,
					 buffer_text(&filter->name), NULL);
	trace_source_put_slice(&filter->source, &slice);
}

/* A row has only its end. It starts where the rows before it ended. */
static bool find_interval(struct filter *filter, const struct count *row, uint32_t *out_run,
			  struct interval *out)
{
	struct interval *latest;
	uint32_t run;

	buffer_set_length(&filter->name, 0);
	qualify_run(&filter->name, row);
	run = intern_add_text(&filter->runs, buffer_text(&filter->name));
	if (run == INTERN_NONE ||
	    (run == filter->intervals.count && !array_push(&filter->intervals)))
		return false;
	latest = &filter->intervals.items[run];
	if (row->time_ns != latest->end_ns)
		*latest = (struct interval){ row->time_ns > latest->end_ns ? latest->end_ns : 0,
					     row->time_ns };
	*out_run = run;
	*out = *latest;
	return true;
}

static void end_span(struct filter *filter, struct status_span *span)
{
	const struct slice_arg note = { "note", ARG_TEXT, .text = span->note };
	const struct slice slice = {
		.track = span->track,
		.phase = SLICE_COMPLETE,
		.time_ns = span->interval.start_ns,
		.duration_ns = span->interval.end_ns - span->interval.start_ns,
		.name = count_status_name(span->status),
		.category = "status",
		.args = &note,
		.n_args = !text_is_empty(span->note),
	};

	if (span->status != COUNT_COUNTED)
		trace_source_put_slice(&filter->source, &slice);
	span->status = COUNT_COUNTED;
}

static uint32_t status_track(struct filter *filter, uint32_t counter)
{
	const struct track *track = &filter->source.tracks.items[counter];

	buffer_set_length(&filter->name, 0);
	buffer_printf(&filter->name, "%s status", track->name);
	return trace_source_named(&filter->source, TRACK_PLAIN, track->parent,
				  buffer_text(&filter->name), NULL);
}

static const char *keep_note(struct trace_source *source, const struct count *row)
{
	struct arena arena = { 0 };
	const char *note = trace_source_keep(source, causes_note(row->causes, &arena));

	arena_free(&arena);
	return note;
}

/* A counter track cannot show a value's status, so a track beside it does. */
static void note_status(struct filter *filter, const struct count *row, uint32_t counter,
			struct interval interval)
{
	struct trace_source *source = &filter->source;
	struct status_span *span = &filter->counters.items[counter].span;

	if (span->status == row->status && span->interval.end_ns == interval.start_ns) {
		span->interval.end_ns = interval.end_ns;
		return;
	}
	end_span(filter, span);
	if (row->status == COUNT_COUNTED)
		return;
	*span = (struct status_span){ .interval = interval, .status = row->status };
	span->note = keep_note(source, row);
	span->track = status_track(filter, counter);
}

static enum idle_mark idle_mark_of(const struct count *row)
{
	if ((row->scope != SCOPE_THREAD && row->scope != SCOPE_PROCESS) ||
	    !text_is_empty(row->region) || !count_status_has_value(row->status))
		return IDLE_UNMARKED;
	return row->kind == COUNT_METRIC || text_equal(row->event, COUNT_DURATION) ? IDLE_GAP
										   : IDLE_ZERO;
}

/* Marks the time from the counter's latest row on. Its value would otherwise hold. */
static void mark_idle(struct filter *filter, uint32_t track, uint64_t until_ns)
{
	const struct counter *counter = &filter->counters.items[track];
	const struct counter_value zero = { .track = track, .time_ns = counter->end_ns };
	struct slice gap = { .phase = SLICE_COMPLETE,
			     .time_ns = counter->end_ns,
			     .duration_ns = sub_saturating(until_ns, counter->end_ns),
			     .name = "did not run",
			     .category = "status" };

	if (gap.duration_ns && counter->idle_mark == IDLE_ZERO)
		trace_source_put_value(&filter->source, &zero);
	if (gap.duration_ns && counter->idle_mark == IDLE_GAP) {
		gap.track = status_track(filter, track);
		trace_source_put_slice(&filter->source, &gap);
	}
}

static void note_row(struct filter *filter, const struct count *row, uint32_t track, uint32_t run,
		     struct interval interval)
{
	struct counter *counter = &filter->counters.items[track];
	enum idle_mark idle_mark = idle_mark_of(row);

	/* All tasks' counts start at time 0, so that their means add up to that of the total. */
	if (!counter->end_ns && idle_mark == IDLE_ZERO)
		counter->idle_mark = IDLE_ZERO;
	mark_idle(filter, track, interval.start_ns);
	counter->idle_mark = idle_mark;
	counter->run = run;
	counter->end_ns = interval.end_ns;
}

static void take_interval(struct filter *filter, const struct count *row)
{
	struct trace_source *source = &filter->source;
	struct counter_value value = { .is_real = row->is_real || row->whole > INT64_MAX,
				       .whole = (int64_t)row->whole,
				       .real = count_value(row) };
	const char *unit = text_or_null(row->unit);
	uint32_t owner = find_owner(filter, row), run = 0;
	struct interval interval = { 0 };

	if (!trace_source_check(source, find_interval(filter, row, &run, &interval)))
		return;
	value.time_ns = interval.start_ns;
	value.track = trace_source_named(source, TRACK_COUNTER, owner,
					 name_counter(&filter->name, row, owner != TRACK_NONE),
					 unit || row->kind == COUNT_METRIC ? unit : "count");
	while (!source->status && filter->counters.count <= value.track)
		trace_source_check(source, array_push(&filter->counters));
	if (source->status)
		return;
	note_row(filter, row, value.track, run, interval);
	if (count_status_has_value(row->status))
		trace_source_put_value(source, &value);
	if (!source->status)
		note_status(filter, row, value.track, interval);
}

static void take_call(struct filter *filter, const struct count *row)
{
	const struct slice_arg path = { "region", ARG_TEXT, .text = row->region };
	struct slice slice = { .track = find_owner(filter, row),
			       .phase = SLICE_COMPLETE,
			       .name = text_file_name(row->region),
			       .category = "region",
			       .args = &path,
			       .n_args = 1 };

	if (slice.track == TRACK_NONE || !count_status_has_value(row->status) || row->is_real) {
		trace_source_skip(&filter->source, "calls of regions with no thread or duration");
		return;
	}
	slice.duration_ns = MIN(row->whole, row->time_ns);
	slice.time_ns = row->time_ns - slice.duration_ns;
	trace_source_put_slice(&filter->source, &slice);
}

/* Only totals say how the command ended, and a trace leaves them out. */
static void take_endings(struct filter *filter, const struct count *row)
{
	struct arena arena = { 0 };

	array_for_each(cause, &row->causes) {
		const char **told = &filter->endings[cause->kind];

		if (!cause_is_ending(cause) || *told)
			continue;
		*told = trace_source_keep(&filter->source, cause_sentence(cause, &arena));
		if (trace_source_check(&filter->source, !arena.failed))
			trace_source_put(&filter->source,
					 &(struct record){ RECORD_NOTICE, .notice = *told,
							   .is_caveat = true });
	}
	arena_free(&arena);
}

static bool was_told(const struct filter *filter, const char *notice)
{
	for (size_t i = 0; i < N_CAUSE_KINDS; i++)
		if (text_equal(notice, filter->endings[i]))
			return true;
	return false;
}

static void take_row(struct filter *filter, const struct count *row)
{
	note_process(filter, row);
	take_endings(filter, row);
	if (!row->has_time || row->time_ns > TRACE_MAX_TIME_NS)
		return;
	if (!text_is_empty(row->region) && row->scope == SCOPE_THREAD &&
	    text_equal(row->event, COUNT_DURATION))
		take_call(filter, row);
	else
		take_interval(filter, row);
	trace_source_check(&filter->source, !filter->name.failed);
}

static void release(struct filter *filter)
{
	trace_source_release(&filter->source);
	buffer_free(&filter->name);
	intern_free(&filter->runs);
	array_free(&filter->intervals);
	array_free(&filter->counters);
	filter->pid = 0;
	filter->has_several_processes = false;
	memset(filter->endings, 0, sizeof(filter->endings));
}

static enum pmuinfo_status end_source(struct filter *filter)
{
	enum pmuinfo_status status;

	for (uint32_t track = 0; track < filter->counters.count; track++) {
		struct counter *counter = &filter->counters.items[track];

		end_span(filter, &counter->span);
		mark_idle(filter, track, filter->intervals.items[counter->run].end_ns);
	}
	/* Without this, a viewer would end the trace where the last interval starts. */
	for (uint32_t run = 0; run < filter->intervals.count; run++)
		end_interval(filter, &filter->intervals.items[run], run);
	trace_source_check(&filter->source, !filter->name.failed);
	status = trace_source_end(&filter->source);
	release(filter);
	return status;
}

static enum pmuinfo_status filter_put(struct record_sink *sink, const struct record *record,
				      struct pmuinfo_error *err)
{
	struct filter *filter = container_of(sink, struct filter, sink);

	filter->source.err = err;
	if (record->kind == RECORD_SOURCE)
		filter->source.status = end_source(filter);
	if (record->kind != RECORD_NOTICE || !was_told(filter, record->notice))
		trace_source_put(&filter->source, record);
	if (record->kind == RECORD_COUNT)
		take_row(filter, record->count);
	return filter->source.status;
}

static enum pmuinfo_status filter_finish(struct record_sink *sink, struct pmuinfo_error *err)
{
	struct filter *filter = container_of(sink, struct filter, sink);

	filter->source.err = err;
	return end_source(filter) ?: record_sink_finish(filter->source.sink, err);
}

static void filter_free(struct record_sink *sink)
{
	struct filter *filter = container_of(sink, struct filter, sink);

	record_sink_free(filter->source.sink);
	release(filter);
	free(filter);
}

enum pmuinfo_status trace_counts_new(struct record_sink *next, struct record_sink **out,
				     struct pmuinfo_error *err)
{
	struct filter *filter = calloc(1, sizeof(*filter));

	if (!filter) {
		record_sink_free(next);
		return error_no_memory(err);
	}
	filter->sink = (struct record_sink){ filter_put, filter_finish, filter_free };
	filter->source.sink = next;
	*out = &filter->sink;
	return PMUINFO_OK;
}
