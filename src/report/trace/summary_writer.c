/* The summary of a trace, as a sink of records. */
#include "report/profile/rows.h"
#include "report/trace/summary.h"
#include "report/writers.h"

struct summary_writer {
	struct record_sink sink;
	struct trace_report report;
};

static enum pmuinfo_status writer_put(struct record_sink *sink, const struct record *record,
				      struct pmuinfo_error *err)
{
	struct trace_report *report = &container_of(sink, struct summary_writer, sink)->report;

	return trace_summary_add(&report->summary, record) ? PMUINFO_OK : error_no_memory(err);
}

static enum pmuinfo_status writer_finish(struct record_sink *sink, struct pmuinfo_error *err)
{
	struct trace_report *report = &container_of(sink, struct summary_writer, sink)->report;
	enum pmuinfo_status status;

	if (!trace_report_finish(report))
		return error_no_memory(err);
	status = profile_rows_are_wanted(report->document) ? trace_report_write_rows(report, err)
							   : trace_report_write_text(report, err);
	return !status && report->summary.arena.failed ? error_no_memory(err) : status;
}

static void writer_free(struct record_sink *sink)
{
	struct summary_writer *writer = container_of(sink, struct summary_writer, sink);

	trace_report_release(&writer->report);
	free(writer);
}

bool trace_summary_suits(const struct report_options *options)
{
	return options->top.layout == TOP_FLAT && !options->base_paths.count &&
	       !options->source.is_wanted && !profile_selection_any(&options->selection);
}

enum pmuinfo_status trace_summary_writer_new(struct result *result, struct record_sink **out,
					     struct pmuinfo_error *err)
{
	struct summary_writer *writer = calloc(1, sizeof(*writer));

	if (!writer)
		return error_no_memory(err);
	writer->sink = (struct record_sink){ writer_put, writer_finish, writer_free };
	writer->report = (struct trace_report){ &result->document, result->options };
	*out = &writer->sink;
	return PMUINFO_OK;
}
