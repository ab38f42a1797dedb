#include "serve/metric_text.h"

#include "base/text.h"
#include "format/table/writer.h"

static void put_identifier(FILE *stream, const char *name)
{
	for (; *name; name++)
		putc(strchr(TEXT_LETTERS TEXT_DIGITS, *name) ? *name : '_', stream);
}

static void put_quoted(FILE *stream, const char *text)
{
	putc('"', stream);
	for (; *text; text++) {
		if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
			fprintf(stream, *text < ' ' ? "\\%03o" : "\\%c", *text);
		else
			putc(*text, stream);
	}
	putc('"', stream);
}

static void put_text_row(FILE *stream, const char *name, const struct table *table,
			 const struct cell *cells)
{
	struct number_text scratch;

	put_identifier(stream, name);
	fputs(" {\n", stream);
	for (size_t i = 0; i < table->n_columns; i++) {
		if (cells[i].type == CELL_EMPTY)
			continue;
		fputs("  ", stream);
		put_identifier(stream, table->columns[i].name);
		fputs(": ", stream);
		if (cells[i].type == CELL_TEXT)
			put_quoted(stream, cells[i].text);
		else
			fputs(cell_format(&cells[i], &scratch), stream);
		putc('\n', stream);
	}
	fputs("}\n", stream);
}

void metric_put_text(FILE *stream, const char *name, const struct table *table)
{
	for (size_t row = 0; row < table_n_rows(table); row++)
		put_text_row(stream, name, table, table_row(table, row));
}

void metric_put_json(struct json_writer *json, const char *name, const struct table *table)
{
	json_begin_array(json, name);
	for (size_t row = 0; row < table_n_rows(table); row++) {
		json_begin_object(json, NULL);
		for (size_t i = 0; i < table->n_columns; i++)
			table_json_cell(json, table->columns[i].name, &table_row(table, row)[i]);
		json_end_object(json);
	}
	json_end_array(json);
}
