#include "codec/csv_read.h"

#include <csv.h>
#include <strings.h>

#include "base/text.h"
#include "base/utf8.h"
#include "codec/csv_write.h"

#define HEADER_WINDOW_BYTES (64 * KIB)
#define ABSENT SIZE_MAX

struct header {
	size_t offset;
	size_t lines_before;
	char separator;
	const char *missing; /* a required column that the likeliest line lacks */
};

struct reader {
	struct csv_parser parser;
	const struct csv_column *columns;
	size_t n_columns;
	csv_row_fn *on_row;
	void *context;

	size_t *places;	 /* of each wanted column in the file's rows */
	size_t n_fields; /* of the header; 0 until it is read */
	const char **cells;
	struct csv_row row;

	/* The row that is being parsed. */
	struct buffer text;
	ARRAY(size_t) starts;
	size_t row_bytes;
	size_t line;

	enum pmuinfo_status status;
	struct pmuinfo_error *err;
};

static bool is_column_name(const char *cell, size_t length, const char *name)
{
	/* Files that were joined have their marks in the middle. */
	size_t mark = utf8_mark_length(cell, length);

	cell += mark;
	length -= mark;
	while (length && *cell && strchr(" \t\"", *cell)) {
		cell++;
		length--;
	}
	while (length && cell[length - 1] && strchr(" \t\"", cell[length - 1]))
		length--;
	for (size_t i = 0; i < length; i++, name++) {
		bool joins = (cell[i] == ' ' || cell[i] == '-') && *name == '_';

		if (!*name || (!joins && text_lower(cell[i]) != text_lower(*name)))
			return false;
	}
	return !*name;
}

static bool line_has_column(const char *line, size_t length, char separator, const char *name)
{
	for (size_t start = 0, i = 0; i <= length; i++) {
		if (i < length && line[i] != separator)
			continue;
		if (is_column_name(line + start, i - start, name))
			return true;
		start = i + 1;
	}
	return false;
}

/* The length of the line, and through *next, with its ending. */
static size_t line_length(const char *text, size_t size, size_t *next)
{
	size_t length = 0;

	while (length < size && text[length] != '\n' && text[length] != '\r')
		length++;
	*next = MIN(length + 1, size);
	if (*next < size && text[length] == '\r' && text[*next] == '\n')
		(*next)++;
	return length;
}

/* How many wanted columns the line names. */
static size_t count_columns(const char *line, size_t length, char separator,
			    const struct csv_column *columns, size_t n_columns,
			    const char **missing)
{
	size_t found = 0;

	*missing = NULL;
	for (size_t i = 0; i < n_columns; i++) {
		if (line_has_column(line, length, separator, columns[i].name))
			found++;
		else if (columns[i].required && !*missing)
			*missing = columns[i].name;
	}
	return found;
}

/* Ten thousand files may each be tried for several formats, so a wrong one must fail fast. */
static bool has_required_words(const char *text, size_t size, const struct csv_column *columns,
			       size_t n_columns)
{
	for (size_t i = 0; i < n_columns; i++) {
		size_t length = strcspn(columns[i].name, "_"), at = 0;

		while (columns[i].required && at + length <= size &&
		       (text_lower(text[at]) != text_lower(*columns[i].name) ||
			strncasecmp(text + at, columns[i].name, length) != 0))
			at++;
		if (columns[i].required && at + length > size)
			return false;
	}
	return true;
}

static bool find_header(const char *text, size_t size, const struct csv_column *columns,
			size_t n_columns, struct header *header)
{
	size_t offset = 0, most = 0, next;

	*header = (struct header){ 0 };
	for (size_t line = 0; line <= CSV_MAX_TITLE_LINES && offset < size;
	     line++, offset += next) {
		size_t length = line_length(text + offset, size - offset, &next);

		for (const char *separator = ",;\t|"; *separator; separator++) {
			const char *missing;
			size_t found = count_columns(text + offset, length, *separator, columns,
						     n_columns, &missing);
			bool complete = found && !missing;

			if (complete || found > most)
				*header = (struct header){ offset, line, *separator, missing };
			if (complete)
				return true;
			most = MAX(most, found);
		}
	}
	return false;
}

bool csv_has_header(const void *start, size_t size, const struct csv_column *columns,
		    size_t n_columns)
{
	struct input *input = NULL;
	const uint8_t *text = NULL;
	struct header header;
	size_t length = 0;
	bool found;

	/* The start may end within a character, which is no reason to refuse what came before. */
	if (!input_open_memory("", start, size, &input, NULL) && !input_expect_text(input, NULL))
		input_peek(input, HEADER_WINDOW_BYTES, &text, &length, NULL);
	length = MIN(length, HEADER_WINDOW_BYTES);
	found = length && has_required_words((const char *)text, length, columns, n_columns) &&
		find_header((const char *)text, length, columns, n_columns, &header);
	input_free(input);
	return found;
}

static const char *field(const struct reader *reader, size_t index)
{
	return reader->text.data + reader->starts.items[index];
}

static bool field_names(const struct reader *reader, size_t index, size_t column)
{
	const char *text = field(reader, index);

	return is_column_name(text, strlen(text), reader->columns[column].name);
}

static enum pmuinfo_status take_header(struct reader *reader, size_t n_fields)
{
	reader->n_fields = n_fields;
	for (size_t column = 0; column < reader->n_columns; column++) {
		const char *name = reader->columns[column].name;

		reader->places[column] = ABSENT;
		for (size_t i = 0; i < n_fields; i++) {
			if (!field_names(reader, i, column))
				continue;
			if (reader->places[column] != ABSENT)
				return error_set(reader->err, PMUINFO_ERR_FORMAT, 0,
						 "two columns are named '%s'", name);
			reader->places[column] = i;
		}
		if (reader->places[column] == ABSENT && reader->columns[column].required)
			return error_set(reader->err, PMUINFO_ERR_FORMAT, 0,
					 "the header has no column '%s'", name);
	}
	return PMUINFO_OK;
}

static bool repeats_header(const struct reader *reader)
{
	for (size_t column = 0; column < reader->n_columns; column++) {
		size_t place = reader->places[column];

		if (place != ABSENT &&
		    (place >= reader->starts.count || !field_names(reader, place, column)))
			return false;
	}
	return true;
}

static const char *unguarded(const char *cell)
{
	return cell[0] == '\'' && cell[1] && strchr(CSV_GUARDED_STARTS, cell[1]) ? cell + 1 : cell;
}

static enum pmuinfo_status take_row(struct reader *reader)
{
	size_t n_filled = reader->starts.count;

	while (n_filled && !*field(reader, n_filled - 1))
		n_filled--;
	if (!n_filled)
		return PMUINFO_OK;
	if (!reader->n_fields)
		return take_header(reader, n_filled);
	if (repeats_header(reader))
		return PMUINFO_OK;
	if (n_filled > reader->n_fields) {
		error_fill(reader->err, PMUINFO_ERR_FORMAT, 0,
			   "the row has %zu cells and the header %zu", n_filled, reader->n_fields);
		error_hint(reader->err, "put a cell that holds the separator in double quotes");
		return PMUINFO_ERR_FORMAT;
	}
	reader->row.all_cells = field(reader, 0);
	reader->row.n_all_cells = n_filled;
	reader->row.cut_short = reader->starts.count < reader->n_fields;
	for (size_t column = 0; column < reader->n_columns; column++) {
		size_t place = reader->places[column];

		if (place == ABSENT)
			reader->cells[column] = NULL;
		else
			reader->cells[column] =
				place < n_filled ? unguarded(field(reader, place)) : "";
	}
	return reader->on_row(reader->context, &reader->row, reader->err);
}

static void end_field(void *data, size_t size, void *context)
{
	struct reader *reader = context;

	if (reader->status)
		return;
	if (size && memchr(data, '\0', size))
		reader->status = error_set(reader->err, PMUINFO_ERR_FORMAT, 0,
					   "a cell holds a NUL byte, so this is not text");
	else if (reader->starts.count == CSV_MAX_COLUMNS)
		reader->status = error_set(reader->err, PMUINFO_ERR_LIMIT, 0,
					   "more than %d columns", CSV_MAX_COLUMNS);
	else if (!array_append(&reader->starts, reader->text.length))
		reader->status = error_no_memory(reader->err);
	buffer_add(&reader->text, data, size);
	buffer_add_char(&reader->text, '\0');
}

static void end_row(int ending UNUSED, void *context)
{
	struct reader *reader = context;

	if (!reader->status)
		reader->status =
			reader->text.failed ? error_no_memory(reader->err) : take_row(reader);
	buffer_set_length(&reader->text, 0);
	reader->starts.count = 0;
	reader->row_bytes = 0;
}

static int is_blank_not_tab(unsigned char c)
{
	return c == ' ';
}

/* libcsv counts no lines, so it is given one at a time. */
static void feed_line(struct reader *reader, const char *text, size_t size)
{
	if (!reader->row_bytes)
		reader->row.line = reader->line;
	reader->row_bytes += size;
	if (reader->row_bytes > CSV_MAX_ROW_BYTES) {
		reader->status = error_set(reader->err, PMUINFO_ERR_LIMIT, 0,
					   "the row is longer than %zu MiB; is a quote left open?",
					   CSV_MAX_ROW_BYTES / MIB);
	} else if (csv_parse(&reader->parser, text, size, end_field, end_row, reader) != size &&
		   !reader->status) {
		reader->status = error_no_memory(reader->err);
	}
}

static enum pmuinfo_status feed_all(struct reader *reader, struct input *input)
{
	bool after_cr = false;

	while (!reader->status) {
		const uint8_t *data;
		size_t size, next, length;
		enum pmuinfo_status status = input_peek(input, 1, &data, &size, reader->err);

		if (status)
			return status;
		if (!size)
			break;
		length = line_length((const char *)data, size, &next);
		feed_line(reader, (const char *)data, next);
		reader->line += length < size && !(after_cr && data[0] == '\n');
		after_cr = data[next - 1] == '\r';
		input_consume(input, next);
	}
	/* An empty line ends a last row that has no line ending, unless a quote is open. */
	if (!reader->status && reader->row_bytes) {
		reader->row.unterminated = true;
		feed_line(reader, "\n", 1);
	}
	if (!reader->status && reader->row_bytes)
		reader->status = error_set(reader->err, PMUINFO_ERR_FORMAT, 0,
					   "a quote in this row is never closed");
	if (reader->status && reader->status != PMUINFO_ERR_NO_MEMORY)
		error_prefix(reader->err, "%s:%zu", reader->row.file, reader->row.line);
	return reader->status;
}

static enum pmuinfo_status skip_to_header(struct reader *reader, struct input *input)
{
	enum pmuinfo_status status = input_expect_text(input, reader->err);
	struct header header;
	const uint8_t *data;
	size_t size;

	if (!status)
		status = input_peek(input, HEADER_WINDOW_BYTES, &data, &size, reader->err);
	if (status)
		return status;
	if (find_header((const char *)data, size, reader->columns, reader->n_columns, &header)) {
		input_consume(input, header.offset);
		reader->line = header.lines_before + 1;
		reader->row.separator = header.separator;
		return PMUINFO_OK;
	}
	if (header.missing)
		return error_set(reader->err, PMUINFO_ERR_FORMAT, 0,
				 "%s:%zu: the header has no column '%s'", input_name(input),
				 header.lines_before + 1, header.missing);
	if (!size)
		return error_set(reader->err, PMUINFO_ERR_FORMAT, 0, "%s: the file is empty",
				 input_name(input));
	return error_set(reader->err, PMUINFO_ERR_FORMAT, 0,
			 "%s: no header with a column '%s' in the first %d lines",
			 input_name(input), reader->columns[0].name, CSV_MAX_TITLE_LINES);
}

enum pmuinfo_status csv_read(struct input *input, const struct csv_column *columns,
			     size_t n_columns, csv_row_fn *on_row, void *context,
			     struct pmuinfo_error *err)
{
	struct reader reader = {
		.columns = columns,
		.n_columns = n_columns,
		.on_row = on_row,
		.context = context,
		.row.file = input_name(input),
		.err = err,
	};
	enum pmuinfo_status status = skip_to_header(&reader, input);

	if (status)
		return status;
	/* Not strict: a stray quote inside a cell is text, as it is to a spreadsheet. */
	csv_init(&reader.parser, CSV_REPALL_NL);
	csv_set_delim(&reader.parser, (unsigned char)reader.row.separator);
	csv_set_space_func(&reader.parser, reader.row.separator == '\t' ? is_blank_not_tab : NULL);
	csv_set_blk_size(&reader.parser, 4 * KIB);
	reader.places = calloc(n_columns, sizeof(*reader.places));
	reader.cells = calloc(n_columns, sizeof(*reader.cells));
	reader.row.cells = reader.cells;
	status = reader.places && reader.cells ? feed_all(&reader, input) : error_no_memory(err);

	csv_free(&reader.parser);
	free(reader.places);
	free(reader.cells);
	buffer_free(&reader.text);
	array_free(&reader.starts);
	return status;
}

enum pmuinfo_status csv_read_file(const char *path, const struct csv_column *columns,
				  size_t n_columns, csv_row_fn *on_row, void *context,
				  struct pmuinfo_error *err)
{
	struct input *input = NULL;
	enum pmuinfo_status status = input_open(path, &input, err);

	if (!status)
		status = csv_read(input, columns, n_columns, on_row, context, err);
	input_free(input);
	return status;
}
