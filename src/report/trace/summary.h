/* The summary of a trace: its slices by name, its threads, its counters and its samples. */
#ifndef PMUINFO_REPORT_TRACE_SUMMARY_H
#define PMUINFO_REPORT_TRACE_SUMMARY_H

#include "analysis/trace/summary.h"
#include "report/writer.h"

struct report_counter {
	const struct summary_track *track;
	struct counter_totals totals;
};

struct trace_report {
	const struct document *document;
	const struct report_options *options;
	struct trace_summary summary;
	struct slice_totals_list slices;
	ARRAY(const struct summary_track *) threads; /* that were scheduled, the busiest first */
	ARRAY(struct report_counter) counters;
	double self_ns; /* of all slices */
};

/* Fills and orders the lists, once the summary has every record. False if out of memory. */
bool trace_report_finish(struct trace_report *report);
void trace_report_release(struct trace_report *report);

/* Of the time in all slices. */
double trace_report_percent(const struct trace_report *report, uint64_t ns);

/* How many rows are shown. `fallback` is for when the user gave no limit. */
size_t trace_report_max_rows(const struct trace_report *report, size_t fallback);
size_t trace_report_n_slices(const struct trace_report *report, size_t fallback);

const char *trace_report_name_thread(struct trace_summary *summary, const struct track *thread);
const char *trace_report_name_owner(struct trace_summary *summary,
				    const struct summary_track *counter);

/* Without wake-ups, only the waits after a preemption would show. */
bool trace_report_knows_waits(const struct trace_report *report,
			      const struct summary_track *thread);

/* summary_text.c and summary_rows.c */
enum pmuinfo_status trace_report_write_text(struct trace_report *report, struct pmuinfo_error *err);
enum pmuinfo_status trace_report_write_rows(struct trace_report *report, struct pmuinfo_error *err);

#endif
