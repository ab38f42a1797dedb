#include "cli/stat/output.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "analysis/counts/metric_rows.h"
#include "analysis/counts/repeats.h"
#include "base/text.h"
#include "cli/writers.h"
#include "format/counts/columns.h"
#include "format/table/writer.h"
#include "report/counts/live.h"

static enum pmuinfo_status choose_dialect(struct stat_output *out, const struct args *args,
					  struct pmuinfo_error *err)
{
	const char *separator = args_value(args, "field-separator");
	struct output *output = &out->output;
	enum format wanted = separator ? FORMAT_PERF_CSV : FORMAT_PERF_JSONL;

	out->separator = separator ?: ",";
	if (text_equal(separator, "\\t"))
		out->separator = "\t";
	if (!*out->separator)
		return error_set(err, PMUINFO_ERR_INVALID, 0, "the field separator is empty");
	if (args_flag(args, "format") && output->format != wanted)
		return error_set(err, PMUINFO_ERR_INVALID, 0, "%s writes %s, not %s",
				 separator ? "-x" : "-j", format_name(wanted),
				 format_name(output->format));
	output->format = wanted;
	return args_exclusive(args, err, "field-separator", "json-output", NULL);
}

/* Checked before pmuinfo opens any file, which could get the same descriptor. */
static enum pmuinfo_status choose_descriptor(struct stat_output *out, const struct args *args,
					     struct pmuinfo_error *err)
{
	enum pmuinfo_status status;
	uint64_t fd = 0;
	int flags;

	if (!args_flag(args, "log-fd"))
		return PMUINFO_OK;
	status = args_exclusive(args, err, "log-fd", "output", NULL)
			 ?: args_uint(args, "log-fd", 1, INT_MAX, &fd, err);
	if (status || fd == STDERR_FILENO)
		return status;
	flags = fcntl((int)fd, F_GETFL);
	if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
		return error_set(err, PMUINFO_ERR_INVALID, 0,
				 "--log-fd: descriptor %d is not open for writing", (int)fd);
	snprintf(out->descriptor_path, sizeof(out->descriptor_path), "/dev/fd/%d", (int)fd);
	out->output.path = out->descriptor_path;
	return PMUINFO_OK;
}

static enum pmuinfo_status check_columns(const struct output *output, struct pmuinfo_error *err)
{
	struct table_layout layout = { 0 };
	enum pmuinfo_status status;

	if (!output->columns)
		return PMUINFO_OK;
	status = output_check_takes_columns(output, err)
			 ?: table_layout_init(&layout, counts_columns, COUNTS_N_COLUMNS,
					      output->columns, err);
	table_layout_release(&layout);
	return status;
}

/* Whether more rows can follow those that are in a file. */
static bool can_grow(enum format format)
{
	return !format_is_binary(format) && format != FORMAT_PROMETHEUS;
}

enum pmuinfo_status stat_output_choose(struct stat_output *out, const struct output_choice *choice,
				       const struct args *args, const struct stat_options *options,
				       struct pmuinfo_error *err)
{
	struct output *output = &out->output;
	bool appends = args_flag(args, "append");
	enum pmuinfo_status status;
	enum format asked;

	*out = (struct stat_output){ .separator = ",", .file_flags = OUTFILE_KEEP };
	status = output_init(output, args->command, choice, FORMAT_TEXT, err);
	if (status && !format_choose(choice->format, choice->path, FORMAT_TEXT, BIT(FORMAT_HTML),
				     &asked, NULL))
		error_hint(err, "save with '-o counts.csv', then run 'pmuinfo report counts.csv -o "
				"counts.html'");
	if (!status && choice->has_dialect)
		status = choose_dialect(out, args, err);
	if (!status)
		status = choose_descriptor(out, args, err);
	if (!status && !options->dry_run)
		status = check_columns(output, err);
	if (status)
		return status;
	if (options->list_runs && output->format != FORMAT_TEXT)
		return error_set(err, PMUINFO_ERR_INVALID, 0,
				 "--table needs text; csv and json have every run anyway");
	if (options->count.region_calls && output->format != FORMAT_CSV &&
	    output->format != FORMAT_JSON)
		return error_set(err, PMUINFO_ERR_INVALID, 0,
				 "--region-calls needs csv or json, not %s",
				 format_name(output->format));
	if (appends && !can_grow(output->format))
		return error_set(err, PMUINFO_ERR_INVALID, 0, "%s cannot be appended to",
				 format_name(output->format));
	if (appends)
		out->file_flags |= OUTFILE_APPEND;
	/* Half a JSON document would hide all that are appended after it. */
	if (options->count.choice.timing.interval_ns && can_grow(output->format) &&
	    !(appends && output->format == FORMAT_JSON))
		out->file_flags |= OUTFILE_STREAM;
	return PMUINFO_OK;
}

static enum pmuinfo_status flusher_put(struct record_sink *sink, const struct record *record,
				       struct pmuinfo_error *err)
{
	struct stat_output *out = container_of(sink, struct stat_output, flusher);
	enum pmuinfo_status status = record_put(out->writer, record, err);

	if (status || record->kind != RECORD_FLUSH)
		return status;
	return output_flush(&out->output, err);
}

static enum pmuinfo_status flusher_finish(struct record_sink *sink, struct pmuinfo_error *err)
{
	return record_sink_finish(container_of(sink, struct stat_output, flusher)->writer, err);
}

/* Takes over a filter that feeds the present head, and makes it the head. */
static enum pmuinfo_status push(struct stat_output *out, struct record_sink *filter,
				struct pmuinfo_error *err)
{
	if (!array_append(&out->filters, filter)) {
		record_sink_free(filter);
		return error_no_memory(err);
	}
	out->head = filter;
	return PMUINFO_OK;
}

/* Rows pass through the filters in the reverse of this order. */
static enum pmuinfo_status add_filters(struct stat_output *out, const struct stat_options *options,
				       const struct count_events *events, struct pmuinfo_error *err)
{
	const struct output *output = &out->output;
	enum pmuinfo_status status = PMUINFO_OK;
	struct record_sink *filter = NULL;

	/* A table may be all that is kept of a measurement, and CSV has no place for notices. */
	if (out->exits && (output->format == FORMAT_CSV || output->format == FORMAT_JSON)) {
		out->exits_filter = exits_filter_of(out->exits, out->head);
		out->head = &out->exits_filter.sink;
	}
	if (options->count.n_runs)
		status = repeats_sink_new(out->head, &filter, err) ?: push(out, filter, err);
	if (!status && out->shows_live && terminal_describe(stderr, STDERR_FILENO).interactive)
		status = live_sink_new(out->head, !output->terminal.interactive, &filter, err)
				 ?: push(out, filter, err);
	if (!status && events->metrics && metric_set_metrics(events->metrics)->count)
		status = metric_rows_add(metric_set_metrics(events->metrics), out->head, &filter,
					 err)
				 ?: push(out, filter, err);
	return status;
}

enum pmuinfo_status stat_output_open(struct stat_output *out, const struct stat_options *options,
				     const struct count_events *events, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = output_open(&out->output, out->file_flags, err);

	out->shown = (struct report_options){
		.separator = out->separator,
		.other_host = options->host.files ? options->host.files->identity.host : NULL,
		.list_runs = options->list_runs,
		.typed = events->requests.items,
		.n_typed = events->n_typed,
		.unasked = events->requests.items + events->n_named,
		.n_unasked = events->requests.count - events->n_named,
	};
	if (!status)
		status = writer_find_for_stat(out->output.format)(
			output_result(&out->output, &out->shown), &out->writer, err);
	if (status)
		return status;
	out->flusher = (struct record_sink){ .put = flusher_put, .finish = flusher_finish };
	out->head = &out->flusher;
	return add_filters(out, options, events, err);
}

/* True if the result goes to standard error in a form that any other line would spoil. */
static bool is_bare(const struct stat_output *out)
{
	const struct output *output = &out->output;

	return !output->path &&
	       (output->format == FORMAT_CSV || output->format == FORMAT_PERF_JSONL);
}

/* True if the result is sure to have a place to say that the command failed. */
static bool shows_failure(const struct stat_output *out)
{
	enum format format = out->output.format;

	if (format == FORMAT_CSV)
		return !out->output.columns;
	return format == FORMAT_TEXT || format == FORMAT_JSON || format == FORMAT_PPROF;
}

static bool is_perf_dialect(enum format format)
{
	return format == FORMAT_PERF_CSV || format == FORMAT_PERF_JSONL;
}

bool stat_output_names_machine(const struct stat_output *out)
{
	return out->output.format != FORMAT_TEXT && !is_perf_dialect(out->output.format);
}

struct row_selection stat_output_rows(const struct stat_output *out,
				      const struct count_events *events, bool verbose)
{
	enum format format = out->output.format;
	bool as_text = format == FORMAT_TEXT;
	bool as_perf = is_perf_dialect(format);
	bool as_table = format == FORMAT_CSV || format == FORMAT_JSON;
	struct row_selection rows = {
		.omit_times = !as_text && !(as_table && events->defaults),
		.omit_boxes = as_text && !verbose,
		.omit_obvious_notes = as_text && !verbose,
		.omit_repeat_numbers = as_perf,
		.omit_profile = format != FORMAT_PPROF,
	};

	if (as_text || as_perf)
		rows.ratios = RATIOS_ALL;
	else if (events->n_wanted > events->n_named)
		rows.ratios = RATIOS_NAMED;
	return rows;
}

enum pmuinfo_status stat_output_notify(struct stat_output *out, enum runs_notice_kind kind,
				       const char *text, bool *needs_note,
				       struct pmuinfo_error *err)
{
	const struct output *output = &out->output;
	const struct record record = { RECORD_NOTICE, .notice = text };

	if (kind == RUNS_NOTICE_IN_ROWS && output->path)
		*needs_note = true;
	if (kind == RUNS_NOTICE_IN_ROWS || (kind == RUNS_NOTICE_DETAIL && is_bare(out)) ||
	    (kind == RUNS_NOTICE_ADVICE && (output->path || output->format != FORMAT_TEXT)))
		return PMUINFO_OK;
	/* Our own exit status says the same, so no line is added to standard error. */
	if (kind == RUNS_NOTICE_EXIT_STATUS && (shows_failure(out) || is_bare(out)))
		return record_put(out->head, &record, err);

	if (!output->path &&
	    (output->format == FORMAT_PERF_CSV || output->format == FORMAT_PROMETHEUS))
		terminal_print(&output->terminal, TONE_PLAIN, "# %s\n", text);
	else if (output->path || is_bare(out))
		*needs_note = true;
	return record_put(out->head, &record, err);
}

enum pmuinfo_status stat_output_commit(struct stat_output *out, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = record_sink_finish(out->head, err);

	return status ? status : output_commit(&out->output, err);
}

void stat_output_release(struct stat_output *out)
{
	array_for_each(filter, &out->filters)
		record_sink_free(*filter);
	array_free(&out->filters);
	record_sink_free(out->writer);
	out->head = out->writer = NULL;
	output_release(&out->output);
}

enum pmuinfo_status stat_output_open_status(struct stat_output *out, unsigned int form,
					    const char *path, const struct host *host,
					    const struct count_events *events,
					    struct pmuinfo_error *err)
{
	*out = (struct stat_output){ .output = { .path = path, .format = (enum format)form } };
	return stat_output_open(out, &(struct stat_options){ .host = *host }, events, err);
}
