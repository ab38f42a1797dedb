/*
 * CSV as people save it: any byte order mark and line ending, commas, semicolons or tabs, blank
 * rows, a title above the header, and columns in any order and letter case.
 */
#ifndef PMUINFO_CODEC_CSV_READ_H
#define PMUINFO_CODEC_CSV_READ_H

#include "codec/input.h"

#define CSV_MAX_ROW_BYTES MIB
#define CSV_MAX_COLUMNS 1024
#define CSV_MAX_TITLE_LINES 50

struct csv_column {
	const char *name; /* case is ignored, and a blank or '-' matches '_' */
	bool required;	  /* the header is the first line that has all such columns */
};

struct csv_row {
	/*
	 * One per wanted column, trimmed unless quoted, and without the spreadsheet guard: "" if
	 * empty, NULL if the file has no such column. Lent for the call.
	 */
	const char *const *cells;
	const char *all_cells; /* those of other columns too, each ended by a NUL */
	size_t n_all_cells;
	const char *file;
	size_t line;	/* where the row starts, from 1 */
	char separator; /* ';' often comes with decimal commas */

	/* People leave both in sound rows; together they are the mark of a file that was cut. */
	bool cut_short;	   /* it has fewer cells than the header */
	bool unterminated; /* it is the last, and has no line ending */
};

/* The reader puts "FILE:LINE: " ahead of the message of a failure. */
typedef enum pmuinfo_status csv_row_fn(void *context, const struct csv_row *row,
				       struct pmuinfo_error *err);

/* Passes over other columns, blank rows and repeats of the header, which joined files have. */
enum pmuinfo_status csv_read(struct input *input, const struct csv_column *columns,
			     size_t n_columns, csv_row_fn *on_row, void *context,
			     struct pmuinfo_error *err);

/* The same, from a path. */
enum pmuinfo_status csv_read_file(const char *path, const struct csv_column *columns,
				  size_t n_columns, csv_row_fn *on_row, void *context,
				  struct pmuinfo_error *err);

/* True if the start of a file, in UTF-8 or UTF-16, has a header with the required columns. */
bool csv_has_header(const void *start, size_t size, const struct csv_column *columns,
		    size_t n_columns);

#endif
