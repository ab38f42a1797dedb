#include "model/table.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"

struct cell cell_text(const char *text)
{
	return text_is_empty(text) ? cell_empty()
				   : (struct cell){ .type = CELL_TEXT, .text = text };
}

struct cell cell_uint(uint64_t value)
{
	return (struct cell){ .type = CELL_UINT, .uint = value };
}

struct cell cell_int(int64_t value)
{
	return (struct cell){ .type = CELL_INT, .integer = value };
}

struct cell cell_real(double value)
{
	return isfinite(value) ? (struct cell){ .type = CELL_REAL, .real = value } : cell_empty();
}

struct cell cell_hex(uint64_t value)
{
	return (struct cell){ .type = CELL_HEX, .uint = value };
}

struct cell cell_bool(bool value)
{
	return (struct cell){ .type = CELL_BOOL, .uint = value };
}

const char *cell_format(const struct cell *cell, struct number_text *scratch)
{
	switch (cell->type) {
	case CELL_EMPTY:
		return "";
	case CELL_TEXT:
		return cell->text;
	case CELL_BOOL:
		return cell->uint ? "yes" : "no";
	case CELL_UINT:
		*scratch = number_u64(cell->uint);
		break;
	case CELL_INT:
		*scratch = number_i64(cell->integer);
		break;
	case CELL_REAL:
		*scratch = number_real(cell->real);
		break;
	case CELL_HEX:
		*scratch = number_hex(cell->uint);
		break;
	}
	return scratch->text;
}

/* Two decimals, and more where fewer than three digits would show: a small value is not 0.00. */
static int decimals_for(double value)
{
	double size = value < 0 ? -value : value;
	int decimals = 2;

	for (; size > 0 && size < 1 && decimals < 12; decimals++)
		size *= 10;
	return decimals;
}

const char *cell_display(const struct cell *cell, const struct column *column,
			 struct number_text *scratch)
{
	bool grouped = !(column->flags & COLUMN_ID);

	if (cell->type == CELL_REAL)
		*scratch = number_grouped_real(cell->real,
					       column->decimals ?: decimals_for(cell->real));
	else if (grouped &&
		 (cell->type == CELL_UINT || (cell->type == CELL_INT && cell->integer >= 0)))
		*scratch = number_grouped(cell->uint);
	else if (grouped && cell->type == CELL_INT)
		snprintf(scratch->text, sizeof(scratch->text), "-%.40s",
			 number_grouped(0 - cell->uint).text);
	else
		return cell_format(cell, scratch);
	return scratch->text;
}

void table_add_row(struct table *table, const struct cell *cells)
{
	if (!array_reserve(&table->cells, table->n_columns)) {
		table->arena.failed = true;
		return;
	}
	for (size_t i = 0; i < table->n_columns; i++) {
		struct cell cell = cells[i];

		if (cell.type == CELL_TEXT)
			cell = cell_toned(cell_text(arena_strdup(&table->arena, cell.text)),
					  cell.tone);
		table->cells.items[table->cells.count++] = cell;
	}
}

bool table_aligns_right(const struct table *table, size_t column)
{
	for (size_t row = 0; row < table_n_rows(table); row++)
		if (cell_is_number(&table_row(table, row)[column]))
			return true;
	return table->columns[column].flags & COLUMN_RIGHT;
}

bool table_shows_column(const struct table *table, size_t column)
{
	for (size_t row = 0; row < table_n_rows(table); row++)
		if (table_row(table, row)[column].type != CELL_EMPTY)
			return true;
	return !(table->columns[column].flags & COLUMN_OPTIONAL);
}

void table_free(struct table *table)
{
	array_free(&table->cells);
	arena_free(&table->arena);
}
