/*
 * libsmartcols measures and aligns. Long cells are wrapped and cut here first, because it would
 * break them inside words, and would cut numbers or drop columns on a narrow terminal.
 */
#include <libsmartcols.h>
#include <locale.h>

#include "base/text.h"
#include "base/utf8.h"
#include "render/terminal.h"

#define GAP "  "
#define NARROWEST_FLEXIBLE 16

struct shown_column {
	size_t index;
	size_t width;
	bool flexible;
	struct buffer text; /* of the present row */
	size_t written;
};

struct layout {
	const struct terminal *terminal;
	const struct table *table;
	ARRAY(struct shown_column) columns;
	struct libscols_table *scols;
	struct buffer scratch;
};

static size_t bytes_of_characters(const char *text, size_t count)
{
	size_t i = 0;

	while (text[i] && (utf8_continues(text[i]) || count--))
		i++;
	return i;
}

static void load_cell(const struct layout *layout, struct shown_column *shown, size_t row)
{
	struct number_text scratch;

	buffer_set_length(&shown->text, 0);
	shown->written = 0;
	text_add_printable(&shown->text,
			   cell_display(&table_row(layout->table, row)[shown->index],
					&layout->table->columns[shown->index], &scratch));
}

static bool choose_columns(struct layout *layout)
{
	const struct table *table = layout->table;

	for (size_t i = 0; i < table->n_columns; i++) {
		struct shown_column *shown;

		if (!table_shows_column(table, i))
			continue;
		shown = array_push(&layout->columns);
		if (!shown)
			return false;
		shown->index = i;
		shown->flexible = layout->terminal->width &&
				  table->columns[i].flags & (COLUMN_WRAP | COLUMN_CUT);
		shown->width = table->headless ? 0 : strlen(table->columns[i].name);
		for (size_t row = 0; layout->terminal->width && row < table_n_rows(table); row++) {
			size_t width;

			load_cell(layout, shown, row);
			width = terminal_width_of(buffer_text(&shown->text));
			shown->width = MAX(shown->width, width);
		}
	}
	return true;
}

/* The width that the table cannot do without. */
static size_t least_width(const struct layout *layout, unsigned int indent)
{
	size_t total = indent;

	array_for_each(shown, &layout->columns)
		total += (shown->flexible ? MIN(shown->width, NARROWEST_FLEXIBLE) : shown->width) +
			 (shown > layout->columns.items ? strlen(GAP) : 0);
	return total;
}

/* Of those with any of these flags. */
static void drop_columns(struct layout *layout, unsigned int indent, unsigned int flags)
{
	bool dropped = false;

	for (size_t i = layout->columns.count; layout->terminal->width && i--;) {
		struct shown_column *shown = &layout->columns.items[i];
		unsigned int own = layout->table->columns[shown->index].flags;

		dropped = (dropped && own & COLUMN_PAIRED) ||
			  (own & flags && least_width(layout, indent) > layout->terminal->width);
		if (!dropped)
			continue;
		buffer_free(&shown->text);
		memmove(shown, shown + 1, (--layout->columns.count - i) * sizeof(*shown));
	}
}

/* Narrows the widest flexible column, again and again, until the table fits or none can give. */
static bool fit(struct layout *layout, unsigned int indent)
{
	size_t total = indent;

	drop_columns(layout, indent, COLUMN_SPARE);
	drop_columns(layout, indent, COLUMN_LAST_SPARE);
	array_for_each(shown, &layout->columns) {
		if (shown->flexible)
			shown->width = MIN(shown->width, layout->terminal->width);
		total += shown->width + (shown > layout->columns.items ? strlen(GAP) : 0);
	}
	for (; total > layout->terminal->width; total--) {
		struct shown_column *widest = NULL;

		array_for_each(shown, &layout->columns)
			if (shown->flexible &&
			    shown->width > (widest ? widest->width : NARROWEST_FLEXIBLE))
				widest = shown;
		if (!widest)
			return !layout->terminal->width;
		widest->width--;
	}
	return true;
}

/* Moves the next line of the cell into the scratch buffer. */
static void take_line(struct layout *layout, struct shown_column *shown)
{
	const char *rest = buffer_text(&shown->text) + shown->written;
	size_t length = strlen(rest);
	size_t fitting = shown->flexible ? bytes_of_characters(rest, shown->width) : length;

	buffer_set_length(&layout->scratch, 0);
	if (fitting == length) {
		buffer_add(&layout->scratch, rest, length);
	} else if (layout->table->columns[shown->index].flags & COLUMN_WRAP) {
		length = terminal_line_length(rest, shown->width);
		length = MIN(length, fitting);
		buffer_add(&layout->scratch, rest, length);
		length += strspn(rest + length, " ");
	} else {
		buffer_add(&layout->scratch, rest, bytes_of_characters(rest, shown->width - 3));
		buffer_add_text(&layout->scratch, "...");
	}
	shown->written += length;
}

/* `cells` gives the tones; it is NULL for the header. */
static bool add_lines(struct layout *layout, const struct cell *cells)
{
	bool more = true;

	while (more) {
		struct libscols_line *line = scols_table_new_line(layout->scols, NULL);

		if (!line)
			return false;
		more = false;
		for (size_t i = 0; i < layout->columns.count; i++) {
			struct shown_column *shown = &layout->columns.items[i];
			const char *color = terminal_tone_code(
				layout->terminal, cells ? cells[shown->index].tone : TONE_DIM);

			take_line(layout, shown);
			more |= shown->written < shown->text.length;
			if (shown->text.failed || layout->scratch.failed ||
			    scols_line_set_data(line, i, buffer_text(&layout->scratch)) ||
			    (color && layout->scratch.length &&
			     scols_cell_set_color(scols_line_get_cell(line, i), color)))
				return false;
		}
	}
	return true;
}

static bool add_header(struct layout *layout)
{
	array_for_each(shown, &layout->columns) {
		char *name;

		buffer_set_length(&shown->text, 0);
		shown->written = 0;
		text_add_printable(&shown->text, layout->table->columns[shown->index].name);
		for (name = shown->text.data; name && *name; name++)
			if (*name >= 'a' && *name <= 'z')
				*name = (char)(*name - 'a' + 'A');
	}
	return add_lines(layout, NULL);
}

static bool fill(struct layout *layout)
{
	const struct table *table = layout->table;

	layout->scols = scols_new_table();
	if (!layout->scols || scols_table_set_column_separator(layout->scols, GAP))
		return false;
	scols_table_set_termforce(layout->scols, SCOLS_TERMFORCE_NEVER);
	scols_table_enable_noheadings(layout->scols, true);
	scols_table_enable_noencoding(layout->scols, true);
	scols_table_enable_colors(layout->scols, layout->terminal->color);
	array_for_each(shown, &layout->columns)
		if (!scols_table_new_column(layout->scols, "", 0,
					    table_aligns_right(table, shown->index) ? SCOLS_FL_RIGHT
										    : 0))
			return false;

	if (!table->headless && !add_header(layout))
		return false;
	for (size_t row = 0; row < table_n_rows(table); row++) {
		array_for_each(shown, &layout->columns)
			load_cell(layout, shown, row);
		if (!add_lines(layout, table_row(table, row)))
			return false;
	}
	return true;
}

static bool is_ascii(const struct table *table)
{
	array_for_each(cell, &table->cells)
		for (const char *c = cell->type == CELL_TEXT ? cell->text : ""; *c; c++)
			if (*c & 0x80)
				return false;
	return true;
}

static ssize_t add_to_buffer(void *buffer, const char *data, size_t size)
{
	buffer_add(buffer, data, size);
	return (ssize_t)size;
}

/* scols_print_table_to_string() would hide that it ran out of memory, and give half a table. */
static bool print_to_buffer(struct libscols_table *scols, struct buffer *text)
{
	FILE *stream = fopencookie(text, "w", (cookie_io_functions_t){ .write = add_to_buffer });
	bool printed;

	if (!stream)
		return false;
	printed = scols_table_set_stream(scols, stream) == 0 && scols_print_table(scols) == 0;
	return fclose(stream) == 0 && printed && !text->failed;
}

/* libsmartcols measures characters by the locale, which is loaded only if it matters. */
static bool align(const struct layout *layout, struct buffer *text)
{
	locale_t utf8 = is_ascii(layout->table) ? (locale_t)0
						: newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	locale_t former = uselocale(utf8);
	bool ok = print_to_buffer(layout->scols, text);

	uselocale(former);
	if (utf8)
		freelocale(utf8);
	return ok;
}

static void write_indented(FILE *stream, const char *text, unsigned int indent)
{
	while (*text) {
		size_t length = strcspn(text, "\n"), kept = length;

		while (kept && text[kept - 1] == ' ')
			kept--;
		fprintf(stream, "%*s%.*s\n", kept ? (int)indent : 0, "", (int)kept, text);
		text += length + (text[length] == '\n');
	}
}

static void release(struct layout *layout)
{
	scols_unref_table(layout->scols);
	array_for_each(shown, &layout->columns)
		buffer_free(&shown->text);
	array_free(&layout->columns);
	buffer_free(&layout->scratch);
}

bool terminal_table_fits(const struct terminal *terminal, const struct table *table,
			 unsigned int indent)
{
	struct layout layout = { .terminal = terminal, .table = table };
	bool fits = table_failed(table) || !choose_columns(&layout) || fit(&layout, indent);

	release(&layout);
	return fits;
}

enum pmuinfo_status terminal_table(const struct terminal *terminal, const struct table *table,
				   unsigned int indent, struct pmuinfo_error *err)
{
	struct layout layout = { .terminal = terminal, .table = table };
	enum pmuinfo_status status = PMUINFO_OK;
	struct buffer text = { 0 };

	if (table_failed(table) || !choose_columns(&layout)) {
		status = error_no_memory(err);
	} else if (table_n_rows(table) && layout.columns.count) {
		fit(&layout, indent);
		if (fill(&layout) && align(&layout, &text))
			write_indented(terminal->stream, buffer_text(&text), indent);
		else
			status = error_no_memory(err);
	}
	buffer_free(&text);
	release(&layout);
	return status;
}
