/* The summary of a trace, as tables for people. */
#include <math.h>

#include "base/text.h"
#include "model/profile_unit.h"
#include "report/profile/top.h"
#include "report/trace/summary.h"

#define DEFAULT_ROWS 30
#define DEFAULT_COUNTER_ROWS 15

static struct cell cell_duration(struct table *table, double ns)
{
	return cell_printf(table, "%s", number_duration(ns).text);
}

static struct cell cell_amount(struct table *table, const char *unit, double value)
{
	struct profile_unit known = profile_unit_parse(text_or_empty(unit));
	bool is_whole = value == round(value) || fabs(value) >= 1000;

	if (isnan(value))
		return cell_empty();
	if (known.quantity != QUANTITY_OTHER)
		return cell_printf(table, "%s", profile_unit_show(known, value).text);
	return cell_printf(table, "%s", number_grouped_real(value, is_whole ? 0 : 3).text);
}

/* NULL where cell_amount() has shown it, or there is none to show. */
static const char *other_unit(const char *unit)
{
	bool is_other = profile_unit_parse(text_or_empty(unit)).quantity == QUANTITY_OTHER;

	return is_other && !text_equal(unit, "count") ? unit : NULL;
}

static enum pmuinfo_status show_table(struct trace_report *report, struct table *table,
				      size_t n_omitted, struct pmuinfo_error *err)
{
	const struct document *document = report->document;
	enum pmuinfo_status status = PMUINFO_OK;
	struct top_options limits = report->options->top;

	if (!report->options->has_limit && !report->options->has_percent_limit)
		limits.max_rows = DEFAULT_ROWS;
	if (table_n_rows(table) || table_failed(table)) {
		if (document->style == STYLE_TEXT)
			fputc('\n', document->terminal.stream);
		status = document_table(document, table, err);
		if (document->style == STYLE_MARKDOWN)
			fputc('\n', document->terminal.stream);
	}
	report_put_omitted(document, n_omitted, "Rows", &limits);
	table_free(table);
	return status;
}

static enum pmuinfo_status show_slices(struct trace_report *report, struct pmuinfo_error *err)
{
	enum {
		SHARE,
		SELF,
		TOTAL,
		CALLS,
		UNENDED,
		MEAN,
		LONGEST,
		NAME
	};
	static const struct column columns[] = {
		{ "self%", COLUMN_RIGHT },
		{ "self", COLUMN_RIGHT },
		{ "total", COLUMN_RIGHT },
		{ "count" },
		{ "unended", COLUMN_OPTIONAL },
		{ "mean", COLUMN_RIGHT | COLUMN_SPARE },
		{ "max", COLUMN_RIGHT | COLUMN_SPARE },
		{ "slice", COLUMN_CUT },
	};
	size_t n_shown = trace_report_n_slices(report, DEFAULT_ROWS);
	struct table table = TABLE_OF(columns);

	for (size_t i = 0; i < n_shown; i++) {
		const struct slice_totals *totals = &report->slices.items[i];
		uint64_t n_ended = totals->count - totals->n_unended;
		struct cell cells[ARRAY_SIZE(columns)] = {
			[CALLS] = cell_uint(totals->count),
			[UNENDED] = totals->n_unended ? cell_uint(totals->n_unended) : cell_empty(),
			[NAME] = cell_text(totals->name),
		};

		if (n_ended) {
			cells[SHARE] = cell_printf(
				&table, "%s%%",
				number_grouped_real(trace_report_percent(report, totals->self_ns),
						    2)
					.text);
			cells[SELF] = cell_duration(&table, (double)totals->self_ns);
			cells[TOTAL] = cell_duration(&table, (double)totals->total_ns);
			cells[MEAN] = cell_duration(&table, totals->sum_ns / (double)n_ended);
			cells[LONGEST] = cell_duration(&table, (double)totals->max_ns);
		}
		table_add_row(&table, cells);
	}
	return show_table(report, &table, report->slices.count - n_shown, err);
}

static enum pmuinfo_status show_threads(struct trace_report *report, struct pmuinfo_error *err)
{
	static const struct column columns[] = {
		{ "on-cpu", COLUMN_RIGHT }, { "cpu-wait", COLUMN_RIGHT },	    { "runs" },
		{ "thread", COLUMN_CUT },   { "of", COLUMN_OPTIONAL | COLUMN_CUT },
	};
	size_t n_shown =
		MIN(report->threads.count, trace_report_max_rows(report, DEFAULT_COUNTER_ROWS));
	struct table table = TABLE_OF(columns);

	for (size_t i = 0; i < n_shown; i++) {
		const struct summary_track *thread = report->threads.items[i];

		table_add_row(&table,
			      (struct cell[]){
				      cell_duration(&table, (double)thread->running_ns),
				      trace_report_knows_waits(report, thread)
					      ? cell_duration(&table, (double)thread->waiting_ns)
					      : cell_empty(),
				      cell_uint(thread->n_runs),
				      cell_text(trace_report_name_thread(&report->summary,
									 &thread->track)),
				      cell_text(trace_report_name_owner(&report->summary, thread)),
			      });
	}
	return show_table(report, &table, report->threads.count - n_shown, err);
}

static enum pmuinfo_status show_counters(struct trace_report *report, struct pmuinfo_error *err)
{
	static const struct column columns[] = {
		{ "values" },
		{ "min", COLUMN_RIGHT | COLUMN_SPARE },
		{ "mean", COLUMN_RIGHT | COLUMN_SPARE },
		{ "max", COLUMN_RIGHT | COLUMN_SPARE },
		{ "last", COLUMN_RIGHT },
		{ "unit", COLUMN_OPTIONAL },
		{ "counter", COLUMN_CUT },
		{ "of", COLUMN_OPTIONAL | COLUMN_CUT },
	};
	struct table table = TABLE_OF(columns);
	size_t n_shown =
		MIN(report->counters.count, trace_report_max_rows(report, DEFAULT_COUNTER_ROWS));

	for (size_t i = 0; i < n_shown; i++) {
		const struct summary_track *track = report->counters.items[i].track;
		struct counter_totals totals = report->counters.items[i].totals;
		const char *unit = track->track.unit;

		table_add_row(&table,
			      (struct cell[]){
				      cell_uint(track->values.count),
				      cell_amount(&table, unit, totals.min),
				      cell_amount(&table, unit, totals.mean),
				      cell_amount(&table, unit, totals.max),
				      cell_amount(&table, unit, totals.last),
				      cell_text(other_unit(unit)),
				      cell_text(track->track.name),
				      cell_text(trace_report_name_owner(&report->summary, track)),
			      });
	}
	return show_table(report, &table, report->counters.count - n_shown, err);
}

static enum pmuinfo_status show_samples(struct trace_report *report, struct pmuinfo_error *err)
{
	static const struct column columns[] = { { "samples" },
						 { "total", COLUMN_RIGHT },
						 { "event" } };
	struct table table = TABLE_OF(columns);
	enum pmuinfo_status status;

	array_for_each(event, &report->summary.events)
		table_add_row(&table, (struct cell[]){ cell_uint(event->n_samples),
						       cell_amount(&table, event->unit,
								   (double)event->weight),
						       cell_text(event->name) });
	status = show_table(report, &table, 0, err);
	if (report->summary.events.count)
		report_put_line(report->document, TONE_DIM,
				"-e EVENT shows where its samples fell.");
	return status;
}

static void add_count(struct buffer *text, uint64_t count, const char *noun)
{
	if (!count)
		return;
	buffer_separate(text, ", ");
	buffer_printf(text, "%s %s%s", number_grouped(count).text, noun, text_plural(count));
}

static void describe(const struct trace_summary *summary, struct buffer *text)
{
	uint64_t n_values = 0, n_samples = 0, span_ns = 0;

	array_for_each(track, &summary->tracks)
		n_values += track->values.count;
	array_for_each(event, &summary->events)
		n_samples += event->n_samples;
	array_for_each(source, &summary->sources)
		span_ns = add_saturating(span_ns, sub_saturating(source->end_ns, source->start_ns));
	add_count(text, summary->slices.list.count, "slice");
	add_count(text, summary->slices.flows.links.count, "flow");
	add_count(text, summary->n_switches, "CPU run");
	add_count(text, n_values, "counter value");
	add_count(text, n_samples, "sample");
	add_count(text, summary->n_log_lines, "log line");
	add_count(text, summary->n_heap_events, "heap event");
	if (text->length)
		buffer_printf(text, " in %s", number_duration((double)span_ns).text);
	else
		buffer_add_text(text, "The trace holds no slices, counter values or samples.");
}

enum pmuinfo_status trace_report_write_text(struct trace_report *report, struct pmuinfo_error *err)
{
	const struct document *document = report->document;
	struct buffer text = { 0 };
	enum pmuinfo_status status;

	describe(&report->summary, &text);
	report_put_line(document, TONE_STRONG, buffer_text(&text));
	status = show_slices(report, err) ?: show_threads(report, err);
	if (!status)
		status = show_counters(report, err) ?: show_samples(report, err);
	if (report->summary.warnings.count && document->style == STYLE_TEXT)
		fputc('\n', document->terminal.stream);
	array_for_each(warning, &report->summary.warnings) {
		buffer_set_length(&text, 0);
		buffer_printf(&text, PROFILE_WARNING "%s", *warning);
		report_put_line(document, TONE_WARN, buffer_text(&text));
	}
	if (!status && text.failed)
		status = error_no_memory(err);
	buffer_free(&text);
	return status;
}
