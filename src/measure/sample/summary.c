#include "measure/sample/summary.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"

#define CUT_WARNING_PERCENT 2
#define CUT_WARNING_SAMPLES 5
#define MAX_BURST_BYTES (32 * MIB)

/*
 * During an exec or an exit there is no user stack to copy, and nothing to advise. A wait with no
 * kernel frames has its stack from /proc, which no option changes.
 */
static bool is_avoidably_cut(const struct summary *summary, const struct sample *sample)
{
	if (!sample->n_kernel_addresses &&
	    thread_time_is_wait(summary->events.items[sample->event].name))
		return false;
	return sample->cut && sample->n_addresses &&
	       (!sample->n_kernel_addresses ||
		sample->n_addresses > sample->n_kernel_addresses + 1);
}

static bool add_record(struct summary *summary, const struct record *record)
{
	switch (record->kind) {
	case RECORD_SAMPLE:
		summary->events.items[record->sample->event].n_samples++;
		summary->events.items[record->sample->event].weight += record->sample->weight;
		summary->n_samples++;
		summary->n_cut += is_avoidably_cut(summary, record->sample);
		return true;
	case RECORD_LOSS:
		summary->n_lost += record->loss->n_lost;
		summary->n_throttled += record->loss->n_throttled;
		return true;
	case RECORD_ORIGIN:
		summary->duration_ns = record->origin->duration_ns;
		return true;
	case RECORD_NOTICE:
		return array_append(&summary->notices,
				    arena_strdup(&summary->arena, record->notice));
	case RECORD_SAMPLED_EVENT:
		return array_append(&summary->events,
				    (struct event_total){ arena_strdup(&summary->arena,
								       record->sampled_event->name),
							  record->sampled_event->period,
							  record->sampled_event->frequency });
	default:
		return true;
	}
}

static enum pmuinfo_status put(struct record_sink *sink, const struct record *record,
			       struct pmuinfo_error *err)
{
	struct summary *summary = container_of(sink, struct summary, sink);

	if (!add_record(summary, record) || summary->arena.failed)
		return error_no_memory(err);
	return record_put(summary->next, record, err);
}

static enum pmuinfo_status finish(struct record_sink *sink, struct pmuinfo_error *err)
{
	return record_sink_finish(container_of(sink, struct summary, sink)->next, err);
}

void summary_init(struct summary *summary, struct record_sink *next)
{
	*summary = (struct summary){ .sink = { .put = put, .finish = finish }, .next = next };
}

void summary_release(struct summary *summary)
{
	array_free(&summary->events);
	array_free(&summary->notices);
	arena_free(&summary->arena);
}

static double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

static const char *advice_on_cuts(const struct sampling *sampling)
{
	if (sampling->call_graph != CALL_GRAPH_DWARF)
		return "they are deeper than kernel.perf_event_max_stack";
	if (sampling->stack_bytes < SAMPLING_MAX_STACK_BYTES)
		return "--call-graph dwarf,64K copies more of each";
	return "they pass 64 KiB, or run through code that has no unwind tables";
}

/* It is the likeliest to have filled the buffers. */
static const struct event_total *most_sampled(const struct summary *summary)
{
	const struct event_total *most = summary->events.items;

	array_for_each(event, &summary->events)
		if (event->n_samples > most->n_samples)
			most = event;
	return most;
}

/* The option that would have made about half as many samples as could be read. */
static void add_slower_rate(struct buffer *hint, const struct summary *summary)
{
	const struct event_total *event = most_sampled(summary);
	uint64_t factor = 2 + 2 * summary->n_lost / MAX(summary->n_samples, 1);

	if (thread_time_is_name(event->name))
		buffer_add_text(hint, "fewer threads, with -t");
	else if (event->frequency)
		buffer_printf(hint, "%s%" PRIu64, summary->has_rate_terms ? "freq=" : "-F ",
			      MAX(event->frequency / factor, 1));
	else
		buffer_printf(hint, "%s%" PRIu64, summary->has_rate_terms ? "period=" : "-c ",
			      mul_div(event->period, factor, 1));
}

/* A larger buffer helps through a burst, but not when samples keep coming faster than they go. */
static void add_larger_buffer(struct buffer *hint, const struct summary *summary,
			      const struct sampling *sampling)
{
	size_t ring_bytes = summary->ring_bytes;
	uint64_t lost_bytes = mul_div(summary->n_lost, sample_typical_bytes(sampling), 1);

	if (ring_bytes < sampling->ring_bytes)
		buffer_printf(hint, ", or raise 'ulimit -l', which held each buffer to %s",
			      number_size((double)ring_bytes).text);
	else if (lost_bytes <= MAX_BURST_BYTES)
		buffer_printf(hint, ", or make room for bursts (-m %" PRIu64 "M)",
			      2 * (ring_bytes + lost_bytes) / MIB + 1);
}

static void warn_of_losses(const struct summary *summary, const struct sampling *sampling,
			   struct notifier *notifier)
{
	bool was_full = summary->filled_a_ring;
	struct pmuinfo_error warning = { 0 };
	struct buffer hint = { 0 };

	error_fill(&warning, PMUINFO_ERR_RESOURCE, 0, "%s samples were lost (%.1f%%): %s",
		   number_grouped(summary->n_lost).text,
		   percent(summary->n_lost, summary->n_lost + summary->n_samples),
		   was_full ? "they came faster than they could be read"
			    : "the kernel dropped them, though no buffer was full");
	if (was_full && sampling->call_graph == CALL_GRAPH_DWARF)
		buffer_printf(&hint, "each copies %s of stack, so copy less (%s), or ",
			      number_size(sampling->stack_bytes).text,
			      sampling->stack_bytes > 4 * KIB
				      ? "--call-graph dwarf,4K, or -g if there are frame pointers"
				      : "-g if there are frame pointers, or --call-graph none");
	buffer_add_text(&hint, "sample less often (");
	add_slower_rate(&hint, summary);
	buffer_add_char(&hint, ')');
	if (was_full)
		add_larger_buffer(&hint, summary, sampling);
	error_hint(&warning, "%s", buffer_text(&hint));
	notice_emit_error(notifier, NOTICE_WARNING, &warning);
	buffer_free(&hint);
}

void summary_warn(const struct summary *summary, const struct sampling *sampling,
		  struct notifier *notifier)
{
	double cut_percent = percent(summary->n_cut, summary->n_samples);

	array_for_each(notice, &summary->notices)
		notice_emit(notifier, NOTICE_WARNING, "%s", *notice);
	if (summary->n_lost && summary->events.count)
		warn_of_losses(summary, sampling, notifier);
	if (summary->n_throttled)
		notice_emit(notifier, NOTICE_WARNING,
			    "the kernel throttled sampling %s times, so busy periods are "
			    "under-represented: sample less often",
			    number_grouped(summary->n_throttled).text);
	if (cut_percent >= CUT_WARNING_PERCENT && summary->n_cut >= CUT_WARNING_SAMPLES)
		notice_emit(notifier, NOTICE_WARNING,
			    "%.0f%% of the stacks lack their outermost callers: %s", cut_percent,
			    advice_on_cuts(sampling));
}

static void add_event(struct buffer *text, const struct event_total *event)
{
	buffer_separate(text, ", ");
	if (thread_time_is_name(event->name)) {
		buffer_printf(text, "%s %s", number_duration((double)event->weight).text,
			      event->name);
		return;
	}
	buffer_printf(text, "%s sample%s of %s", number_grouped(event->n_samples).text,
		      text_plural(event->n_samples), event->name);
	if (event->frequency)
		buffer_printf(text, " at %" PRIu64 " Hz", event->frequency);
	else
		buffer_printf(text, " at period %" PRIu64, event->period);
}

void summary_tell(const struct summary *summary, const char *host, struct notifier *notifier)
{
	struct buffer text = { 0 };

	array_for_each(event, &summary->events)
		add_event(&text, event);
	notice_emit(notifier, NOTICE_INFO, "%s in %s%s%s; %s lost, %s throttled",
		    buffer_text(&text), number_duration((double)summary->duration_ns).text,
		    host ? " on " : "", text_or_empty(host), number_grouped(summary->n_lost).text,
		    number_grouped(summary->n_throttled).text);
	buffer_free(&text);
}
