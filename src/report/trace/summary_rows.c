/* The summary of a trace, as rows for scripts. */
#include "report/profile/rows.h"
#include "report/trace/summary.h"

enum {
	ROW_KIND,
	ROW_NAME,
	ROW_OWNER,
	ROW_COUNT,
	ROW_UNENDED,
	ROW_TOTAL,
	ROW_SELF,
	ROW_MIN,
	ROW_MEAN,
	ROW_MAX,
	ROW_LAST,
	ROW_UNIT,
	ROW_NOTE,
	N_ROW_COLUMNS,
};

static void put_slice_row(struct profile_rows *rows, const struct slice_totals *totals)
{
	uint64_t n_ended = totals->count - totals->n_unended;
	struct cell cells[N_ROW_COLUMNS] = {
		[ROW_KIND] = cell_text("slice"),
		[ROW_NAME] = cell_text(totals->name),
		[ROW_COUNT] = cell_uint(totals->count),
		[ROW_UNENDED] = cell_uint(totals->n_unended),
		[ROW_UNIT] = cell_text("ns"),
	};

	if (n_ended) {
		cells[ROW_TOTAL] = cell_uint(totals->total_ns);
		cells[ROW_SELF] = cell_uint(totals->self_ns);
		cells[ROW_MIN] = cell_uint(totals->min_ns);
		cells[ROW_MEAN] = cell_real(totals->sum_ns / (double)n_ended);
		cells[ROW_MAX] = cell_uint(totals->max_ns);
	}
	profile_rows_put(rows, cells);
}

static void put_counter_row(struct profile_rows *rows, struct trace_summary *summary,
			    const struct report_counter *counter)
{
	const struct summary_track *track = counter->track;
	struct counter_totals totals = counter->totals;
	struct cell cells[N_ROW_COLUMNS] = {
		[ROW_KIND] = cell_text("counter"),
		[ROW_NAME] = cell_text(track->track.name),
		[ROW_OWNER] = cell_text(trace_report_name_owner(summary, track)),
		[ROW_COUNT] = cell_uint(track->values.count),
		[ROW_MIN] = cell_real(totals.min),
		[ROW_MEAN] = cell_real(totals.mean),
		[ROW_MAX] = cell_real(totals.max),
		[ROW_LAST] = cell_real(totals.last),
		[ROW_UNIT] = cell_text(track->track.unit),
	};

	profile_rows_put(rows, cells);
}

static void put_thread_row(struct profile_rows *rows, struct trace_summary *summary,
			   const struct summary_track *thread, bool is_wait)
{
	struct cell cells[N_ROW_COLUMNS] = {
		[ROW_KIND] = cell_text(
			thread_time_name(is_wait ? THREAD_TIME_RUNNABLE : THREAD_TIME_RUNNING)),
		[ROW_NAME] = cell_text(trace_report_name_thread(summary, &thread->track)),
		[ROW_OWNER] = cell_text(trace_report_name_owner(summary, thread)),
		[ROW_COUNT] = cell_uint(is_wait ? thread->n_waits : thread->n_runs),
		[ROW_TOTAL] = cell_uint(is_wait ? thread->waiting_ns : thread->running_ns),
		[ROW_UNIT] = cell_text("ns"),
	};

	profile_rows_put(rows, cells);
}

static void put_rows(struct trace_report *report, struct profile_rows *rows)
{
	size_t n_shown = trace_report_n_slices(report, SIZE_MAX);

	for (size_t i = 0; i < n_shown; i++)
		put_slice_row(rows, &report->slices.items[i]);
	for (size_t i = 0; i < MIN(report->threads.count, trace_report_max_rows(report, SIZE_MAX));
	     i++) {
		put_thread_row(rows, &report->summary, report->threads.items[i], false);
		if (trace_report_knows_waits(report, report->threads.items[i]))
			put_thread_row(rows, &report->summary, report->threads.items[i], true);
	}
	for (size_t i = 0; i < MIN(report->counters.count, trace_report_max_rows(report, SIZE_MAX));
	     i++)
		put_counter_row(rows, &report->summary, &report->counters.items[i]);
	array_for_each(event, &report->summary.events)
		profile_rows_put(rows, (struct cell[N_ROW_COLUMNS]){
					       [ROW_KIND] = cell_text("sample"),
					       [ROW_NAME] = cell_text(event->name),
					       [ROW_COUNT] = cell_uint(event->n_samples),
					       [ROW_TOTAL] = cell_uint(event->weight),
					       [ROW_UNIT] = cell_text(event->unit),
				       });
}

enum pmuinfo_status trace_report_write_rows(struct trace_report *report, struct pmuinfo_error *err)
{
	static const struct column columns[N_ROW_COLUMNS] = {
		{ "kind" },  { "name" }, { "owner" }, { "count" }, { "unended" },
		{ "total" }, { "self" }, { "min" },   { "mean" },  { "max" },
		{ "last" },  { "unit" }, { "note" },
	};
	static const struct rows_schema schema = { "pmuinfo-trace", columns, N_ROW_COLUMNS };
	struct profile warnings = { 0 };
	struct profile_rows rows = { 0 };
	enum pmuinfo_status status;

	array_for_each(warning, &report->summary.warnings)
		profile_add_comment(&warnings, PROFILE_WARNING "%s", *warning);
	status = profile_status(&warnings, err)
			 ?: profile_rows_begin(&rows, &schema, report->document, &warnings, err);
	if (!status) {
		put_rows(report, &rows);
		status = profile_rows_end(&rows, err);
	}
	profile_rows_release(&rows);
	profile_free(&warnings);
	return status;
}
