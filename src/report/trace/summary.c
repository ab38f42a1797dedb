#include "report/trace/summary.h"

#include "base/text.h"

static int by_self(const void *left, const void *right)
{
	const struct slice_totals *a = left, *b = right;

	return COMPARE(b->self_ns, a->self_ns)
		       ?: COMPARE(b->count, a->count) ?: strcmp(a->name, b->name);
}

static int by_total(const void *left, const void *right)
{
	const struct slice_totals *a = left, *b = right;

	return COMPARE(b->total_ns, a->total_ns) ?: by_self(a, b);
}

static int by_running(const void *left, const void *right)
{
	const struct summary_track *const *a = left, *const *b = right;

	return COMPARE((*b)->running_ns, (*a)->running_ns)
		       ?: COMPARE((*a)->track.id, (*b)->track.id);
}

/* A system trace has several counters for the memory of every process, which would hide the rest.
 */
enum counter_rank {
	RANK_ORDINARY,
	RANK_MEMORY,
	RANK_ADDRESS_SPACE,
	RANK_OOM_SCORE,
};

static enum counter_rank rank_of(const struct report_counter *counter)
{
	const char *name = text_or_empty(counter->track->track.name);

	if (text_equal(name, "oom_score_adj"))
		return RANK_OOM_SCORE;
	if (text_equal(name, "mem.virt"))
		return RANK_ADDRESS_SPACE;
	return text_after(name, "mem.") && !text_equal(name, "mem.lmk") ? RANK_MEMORY
									: RANK_ORDINARY;
}

static int by_rank(const void *left, const void *right)
{
	const struct report_counter *a = left, *b = right;
	int order = COMPARE(rank_of(a), rank_of(b));

	if (!order && rank_of(a) != RANK_ORDINARY)
		order = COMPARE(b->totals.max, a->totals.max);
	return order ?: COMPARE(a->track->track.id, b->track->track.id);
}

static bool add_track(struct trace_report *report, const struct summary_track *track)
{
	struct report_counter counter = { track };

	if (track->n_runs && !array_append(&report->threads, track))
		return false;
	if (!track->values.count)
		return true;
	counter.totals = trace_summary_counter(&report->summary, track);
	return array_append(&report->counters, counter);
}

bool trace_report_finish(struct trace_report *report)
{
	if (!trace_summary_finish(&report->summary) ||
	    !trace_summary_slices(&report->summary, &report->slices))
		return false;
	array_for_each(track, &report->summary.tracks)
		if (!add_track(report, track))
			return false;
	array_for_each(totals, &report->slices)
		report->self_ns += (double)totals->self_ns;
	array_sort(&report->slices, report->options->top.by_total ? by_total : by_self);
	array_sort(&report->threads, by_running);
	array_sort(&report->counters, by_rank);
	return true;
}

void trace_report_release(struct trace_report *report)
{
	trace_summary_free(&report->summary);
	array_free(&report->slices);
	array_free(&report->threads);
	array_free(&report->counters);
}

double trace_report_percent(const struct trace_report *report, uint64_t ns)
{
	return report->self_ns > 0 ? 100 * (double)ns / report->self_ns : 0;
}

size_t trace_report_max_rows(const struct trace_report *report, size_t fallback)
{
	const struct report_options *options = report->options;

	if (!options->has_limit && !options->has_percent_limit)
		return fallback;
	return options->top.max_rows ? options->top.max_rows : SIZE_MAX;
}

size_t trace_report_n_slices(const struct trace_report *report, size_t fallback)
{
	const struct top_options *top = &report->options->top;
	size_t count = 0;

	for (; count < MIN(report->slices.count, trace_report_max_rows(report, fallback));
	     count++) {
		const struct slice_totals *totals = &report->slices.items[count];

		if (trace_report_percent(report,
					 top->by_total ? totals->total_ns : totals->self_ns) <
		    top->min_percent)
			break;
	}
	return count;
}

const char *trace_report_name_thread(struct trace_summary *summary, const struct track *thread)
{
	return arena_printf(&summary->arena, "%s %d", thread->name ?: "thread", thread->tid);
}

const char *trace_report_name_owner(struct trace_summary *summary,
				    const struct summary_track *counter)
{
	const char *source =
		summary->sources.count > 1 ? summary->sources.items[counter->source].name : NULL;
	const char *owner = NULL;

	if (counter->track.parent != TRACK_NONE) {
		const struct track *parent = &summary->tracks.items[counter->track.parent].track;

		owner = parent->name;
		if (parent->kind == TRACK_THREAD)
			owner = trace_report_name_thread(summary, parent);
		else if (parent->kind == TRACK_PROCESS)
			owner = arena_printf(&summary->arena, "%s %d", owner ?: "process",
					     parent->pid);
	}
	if (source && owner)
		return arena_printf(&summary->arena, "%s in %s", owner, source);
	return owner ? owner : source;
}

bool trace_report_knows_waits(const struct trace_report *report, const struct summary_track *thread)
{
	return report->summary.sources.items[thread->source].has_wakeups;
}
