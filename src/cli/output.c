#include "cli/output.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/message.h"
#include "codec/input.h"
#include "format/table/writer.h"

static const char *value_if_accepted(const struct args *args, const char *name)
{
	return args_accepts(args, name) ? args_value(args, name) : NULL;
}

static int stat_input(const char *path, struct stat *out)
{
	char inner[PATH_MAX];

	return text_equal(path, "-") ? fstat(STDIN_FILENO, out)
				     : stat(input_main_file(path, inner), out);
}

enum pmuinfo_status output_check_input(const struct output *output, const char *path,
				       struct pmuinfo_error *err)
{
	struct stat file, input;

	if (!output->path || text_equal(output->path, "-") || stat(output->path, &file) != 0 ||
	    !S_ISREG(file.st_mode) || stat_input(path, &input) != 0 ||
	    input.st_dev != file.st_dev || input.st_ino != file.st_ino)
		return PMUINFO_OK;
	return error_set(err, PMUINFO_ERR_INVALID, 0,
			 "'%s' is an input, and the result would replace it", output->path);
}

static bool names_input(const struct option_spec *spec)
{
	return !text_equal(spec->name, "output") &&
	       (text_equal(spec->value, "FILE") || text_equal(spec->name, "base"));
}

static enum pmuinfo_status check_named_inputs(const struct output *output, const struct args *args,
					      struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;

	if (!args->command->reads_files)
		return PMUINFO_OK;
	array_for_each(operand, &args->operands)
		if (!status)
			status = output_check_input(output, *operand, err);
	array_for_each(given, &args->options)
		if (!status && names_input(given->spec))
			status = output_check_input(output, given->value, err);
	return status;
}

/* stat's -x and -j choose one too. */
static bool names_format(const struct args *args)
{
	return value_if_accepted(args, "format") || value_if_accepted(args, "field-separator") ||
	       (args_accepts(args, "json-output") && args_flag(args, "json-output"));
}

enum pmuinfo_status output_choose(struct output *output, const struct args *args,
				  enum format fallback, struct pmuinfo_error *err)
{
	const char *format = value_if_accepted(args, "format");
	enum pmuinfo_status status;

	*output = (struct output){
		.path = value_if_accepted(args, "output"),
		.columns = value_if_accepted(args, "columns"),
		.to_stderr = args->command->wraps,
	};
	status = check_named_inputs(output, args, err);
	if (!status)
		status = format_choose(format, output->path, fallback,
				       args->command->formats ?: BIT(fallback), &output->format,
				       err);
	if (!status && !names_format(args) && format_is_foreign(output->path))
		message_warn("'%s' will be written as %s, whatever its name says; see --format",
			     output->path, format_name(output->format));
	return status;
}

enum pmuinfo_status output_check_takes_columns(const struct output *output,
					       struct pmuinfo_error *err)
{
	if (output->columns && output->format != FORMAT_CSV && output->format != FORMAT_JSON)
		return error_set(err, PMUINFO_ERR_INVALID, 0, "--columns needs csv or json, not %s",
				 format_name(output->format));
	return PMUINFO_OK;
}

enum pmuinfo_status output_open(struct output *output, unsigned int flags,
				struct pmuinfo_error *err)
{
	enum pmuinfo_status status;

	if (!output->path && output->to_stderr)
		status = outfile_open_stderr(&output->file, err);
	else
		status = outfile_open(output->path ?: "-", flags, &output->file, err);
	if (status)
		return status;
	output->stream = outfile_stream(output->file);
	output->terminal = terminal_describe(output->stream, outfile_fd(output->file));
	if (output->terminal.width && format_is_binary(output->format)) {
		error_fill(err, PMUINFO_ERR_INVALID, 0,
			   "%s is binary, and would garble the terminal",
			   format_name(output->format));
		error_hint(err, "name a file with -o");
		return PMUINFO_ERR_INVALID;
	}
	return PMUINFO_OK;
}

static enum pmuinfo_status write_picked_text(struct output *output, const struct table *table,
					     const struct table_layout *layout,
					     struct pmuinfo_error *err)
{
	struct table picked = { .n_columns = layout->picked.count, .headless = table->headless };
	struct column *columns = arena_alloc(&picked.arena, picked.n_columns, sizeof(*columns));
	struct cell *cells = arena_alloc(&picked.arena, picked.n_columns, sizeof(*cells));
	enum pmuinfo_status status;

	picked.columns = columns;
	for (size_t row = 0; columns && cells && row < table_n_rows(table); row++) {
		for (size_t i = 0; i < picked.n_columns; i++) {
			columns[i] = table->columns[layout->picked.items[i]];
			columns[i].flags &=
				~(unsigned int)(COLUMN_OPTIONAL | COLUMN_SPARE | COLUMN_LAST_SPARE);
			cells[i] = table_row(table, row)[layout->picked.items[i]];
		}
		table_add_row(&picked, cells);
	}
	status = table_n_rows(table) ? terminal_table(&output->terminal, &picked, 0, err)
				     : PMUINFO_OK;
	table_free(&picked);
	return status;
}

static void write_csv(FILE *stream, const struct table_layout *layout, const struct table *table)
{
	table_csv_header(stream, layout);
	for (size_t row = 0; row < table_n_rows(table); row++)
		table_csv_row(stream, layout, table_row(table, row));
}

/* Markdown is for people, so it leaves out the same empty columns as text. */
static void write_markdown(struct output *output, struct table_layout *layout,
			   const struct table *table)
{
	size_t n_shown = 0;

	array_for_each(index, &layout->picked)
		if (output->columns || table_shows_column(table, *index))
			layout->picked.items[n_shown++] = *index;
	layout->picked.count = n_shown;
	table_markdown(output->stream, layout, table);
}

static void write_json(FILE *stream, const struct table_layout *layout, const struct table *table)
{
	struct json_writer json = { .stream = stream, .indent_depth = 1 };

	json_begin_array(&json, NULL);
	for (size_t row = 0; row < table_n_rows(table); row++)
		table_json_row(&json, layout, table_row(table, row));
	json_end_array(&json);
}

enum pmuinfo_status output_table(struct output *output, const struct table *table,
				 struct pmuinfo_error *err)
{
	struct table_layout layout;
	enum pmuinfo_status status;

	if (table_failed(table))
		return error_no_memory(err);
	status = table_layout_init(&layout, table->columns, table->n_columns, output->columns, err);
	if (status)
		return status;
	message_progress_end();
	if (output->format == FORMAT_CSV)
		write_csv(output->stream, &layout, table);
	else if (output->format == FORMAT_JSON)
		write_json(output->stream, &layout, table);
	else if (output->format == FORMAT_MARKDOWN)
		write_markdown(output, &layout, table);
	else if (output->columns)
		status = write_picked_text(output, table, &layout, err);
	else
		status = terminal_table(&output->terminal, table, 0, err);
	table_layout_release(&layout);
	return status;
}

enum pmuinfo_status output_commit(struct output *output, struct pmuinfo_error *err)
{
	message_progress_end();
	return outfile_commit(output->file, err);
}

void output_release(struct output *output)
{
	outfile_free(output->file);
	output->file = NULL;
	output->stream = NULL;
}
