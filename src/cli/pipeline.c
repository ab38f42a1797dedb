#include "cli/pipeline.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/commands/groups.h"
#include "cli/input_options.h"
#include "cli/message.h"
#include "cli/output_guard.h"
#include "cli/outputs.h"
#include "cli/profile_options.h"
#include "cli/record/destination.h"
#include "host/io/live_inputs.h"

struct pipeline {
	const struct strings *paths;
	const char *default_path;
	struct strings default_paths;
	struct inputs_options reading;
	struct report_options options;
	struct outputs outputs;
	const struct writer *writers[OUTPUTS_MAX];
	struct inputs inputs;
};

static enum pmuinfo_status choose_outputs(struct outputs *outputs, const struct args *args,
					  struct pmuinfo_error *err)
{
	enum pmuinfo_status status = outputs_choose(outputs, args, FORMAT_TEXT, err);
	enum format format;

	if (status && outputs->count &&
	    !format_choose(args_value(args, "format"), outputs->items[outputs->count - 1].path,
			   FORMAT_TEXT, CONVERT_FORMATS & ~args->command->formats, &format, NULL))
		error_hint(err, "'pmuinfo convert' writes %s", format_name(format));
	return status;
}

/* The first input that is a pipe or a socket, or NULL. */
static const char *find_stream(const struct strings *paths)
{
	struct stat info;

	array_for_each(path, paths)
		if (text_equal(*path, "-") || live_input_is_socket(*path) ||
		    (stat(*path, &info) == 0 && !S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode)))
			return *path;
	return NULL;
}

static enum pmuinfo_status check_rereading(const struct pipeline *pipeline,
					   struct pmuinfo_error *err)
{
	const char *stream =
		find_stream(pipeline->paths) ?: find_stream(&pipeline->options.base_paths);

	if (pipeline->outputs.count == 1 || (!stream && !pipeline->reading.waits))
		return PMUINFO_OK;
	return error_set(err, PMUINFO_ERR_INVALID, 0,
			 "'%s' can be read only once, so there can be only one --output",
			 stream ?: pipeline->paths->items[0]);
}

/* What record wrote last when it was given no name. */
static const char *find_default_path(void)
{
	struct stat recorded, simulated;

	if (stat(DESTINATION_SIMULATED, &simulated) == 0 &&
	    (stat(DESTINATION_RECORDED, &recorded) != 0 ||
	     timespec_ns(simulated.st_mtim) > timespec_ns(recorded.st_mtim)))
		return DESTINATION_SIMULATED;
	return DESTINATION_RECORDED;
}

static enum pmuinfo_status read_options(struct pipeline *pipeline, const struct args *args,
					struct pmuinfo_error *err)
{
	enum pmuinfo_status status = choose_outputs(&pipeline->outputs, args, err);

	if (!status)
		status = profile_options_read(&pipeline->options.selection, args, err)
				 ?: input_options_read(&pipeline->reading, args, err);
	pipeline->paths = &args->operands;
	if (status || args->operands.count)
		return status ? status : check_rereading(pipeline, err);
	pipeline->default_path = find_default_path();
	pipeline->default_paths = (struct strings){ &pipeline->default_path, 1 };
	pipeline->paths = &pipeline->default_paths;
	for (size_t i = 0; !status && i < pipeline->outputs.count; i++)
		status = output_guard_input(&pipeline->outputs.items[i], pipeline->default_path,
					    err);
	if (status || access(pipeline->default_path, F_OK) == 0)
		return status;
	error_fill(err, PMUINFO_ERR_INVALID, 0, "%s needs a file to read", args->command->name);
	if (pipeline->options.source.function)
		error_hint(err, "'%s' was taken as a function's name, not as a file",
			   pipeline->options.source.function);
	else
		error_hint(err, "see 'pmuinfo %s --help'", args->command->name);
	return PMUINFO_ERR_INVALID;
}

static bool is_obeyed(const struct pipeline *pipeline, size_t index, const struct option_spec *spec)
{
	const struct writer *writer = pipeline->writers[index];
	const struct output *output = &pipeline->outputs.items[index];
	enum format format = output->format;
	bool is_systemview_text = writer->write_cores && format == FORMAT_TEXT;

	if (option_group_has(&grouping_options, spec) || text_equal(spec->name, "base"))
		return writer->write_view;
	if (option_group_has(&filter_options, spec))
		return writer->write_view || writer->write_profile;
	if (option_group_has(&source_view_options, spec))
		return writer->shows_source;
	if (option_group_has(&top_row_options, spec))
		return writer->has_top_rows ||
		       (writer->shows_source && pipeline->options.source.is_wanted);
	if (option_group_has(&symbol_options, spec))
		return !writer->write_cores;
	if (option_group_has(&systemview_text_options, spec))
		return is_systemview_text;
	if (option_group_has(&systemview_options, spec))
		return pipeline->inputs.cores.count || pipeline->paths->count > 1;
	return !text_equal(spec->name, "columns") || !output->columns ||
	       (BIT(format) & TABLE_FORMATS && !is_systemview_text);
}

/* The first file decides. An option that the writer would ignore is refused. */
static enum pmuinfo_status choose_writer(struct pipeline *pipeline, size_t index,
					 const struct args *args, enum writer_use use,
					 struct pmuinfo_error *err)
{
	const struct input_format *from = pipeline->inputs.format;
	const char *name = input_name(pipeline->inputs.input);
	enum format to = pipeline->outputs.items[index].format;

	pipeline->writers[index] = writer_find(to, use, from->content, &pipeline->options);
	if (!pipeline->writers[index])
		return error_set(err, PMUINFO_ERR_INVALID, 0, "'%s' (%s) cannot be written as %s",
				 name, from->name, format_name(to));
	array_for_each(given, &args->options) {
		if (is_obeyed(pipeline, index, given->spec))
			continue;
		error_fill(err, PMUINFO_ERR_INVALID, 0, "--%s does not apply to '%s' (%s) as %s",
			   given->spec->name, name, from->name, format_name(to));
		if (text_equal(given->spec->name, "base") && from->content & CONTENT_COUNTS)
			error_hint(err, "'pmuinfo compare --results' compares saved counts");
		return PMUINFO_ERR_INVALID;
	}
	return PMUINFO_OK;
}

/* A recording is private, even if it comes through a pipe, which has no permissions to follow. */
static bool is_private(const struct pipeline *pipeline, const struct output *output)
{
	return format_is_private(output->format) ||
	       (pipeline->inputs.format->content & CONTENT_SAMPLES && find_stream(pipeline->paths));
}

/* Each result after the first reads the inputs again. */
static enum pmuinfo_status write_result(struct pipeline *pipeline, size_t index,
					struct pmuinfo_error *err)
{
	struct output *output = &pipeline->outputs.items[index];
	enum pmuinfo_status status = PMUINFO_OK;
	struct result *result;

	if (index) {
		inputs_release(&pipeline->inputs);
		status = inputs_open(&pipeline->inputs, &pipeline->reading, pipeline->paths, err);
	}
	if (!status)
		status = output_open(output, is_private(pipeline, output) ? OUTFILE_PRIVATE : 0,
				     err);
	if (status)
		return status;
	result = output_result(output, &pipeline->options);
	result->inputs = &pipeline->inputs;
	return writer_run(pipeline->writers[index], result, err) ?: output_commit(output, err);
}

enum pmuinfo_status pipeline_run(const struct args *args, enum writer_use use,
				 const struct report_options *options, int *exit_status,
				 struct pmuinfo_error *err)
{
	struct pipeline pipeline = { .options = *options };
	enum pmuinfo_status status = read_options(&pipeline, args, err);
	const struct result *first = &pipeline.outputs.items[0].result;

	if (!status)
		status = inputs_open(&pipeline.inputs, &pipeline.reading, pipeline.paths, err);
	for (size_t i = 0; !status && i < pipeline.outputs.count; i++)
		status = choose_writer(&pipeline, i, args, use, err);
	for (size_t i = 0; !status && i < pipeline.outputs.count; i++)
		status = write_result(&pipeline, i, err);
	if (!status)
		status = inputs_check(&pipeline.inputs, err) ?: inputs_check(&first->base, err);
	if (!status && first->found_nothing) {
		message_note("no sample passes the filters");
		*exit_status = EXIT_NO;
	}
	outputs_release(&pipeline.outputs);
	inputs_release(&pipeline.inputs);
	for (size_t i = 0; i < pipeline.outputs.count; i++)
		inputs_release(&pipeline.outputs.items[i].result.base);
	input_options_release(&pipeline.reading);
	profile_selection_release(&pipeline.options.selection);
	return status;
}
