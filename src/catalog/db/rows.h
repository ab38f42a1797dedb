/* Events and metrics as rows of CSV files. */
#ifndef PMUINFO_CATALOG_DB_ROWS_H
#define PMUINFO_CATALOG_DB_ROWS_H

#include <stdio.h>

#include "base/arena.h"
#include "catalog/db/db.h"
#include "catalog/db/models.h"
#include "codec/csv_read.h"
#include "model/definition_set.h"

enum db_table {
	DB_TABLE_PORTABLE = DB_EVENTS_PORTABLE,
	DB_TABLE_GENERIC = DB_EVENTS_GENERIC,
	DB_TABLE_EVENTS = DB_EVENTS_NATIVE,
	DB_TABLE_METRICS,
	DB_N_TABLES,
};

struct db_row {
	const char *models;
	bool in_layer; /* of the installed vendors' tables */
	union {
		struct event_def event;
		struct metric_def metric;
	};
};

struct db_rows {
	ARRAY_MEMBERS(struct db_row);
};

/* Its file's name, less ".csv", which is also that of its folder of files for single models. */
const char *db_table_name(enum db_table table);

struct db_file {
	const char *path;
	enum db_table table;
	const char *source;	       /* NULL takes each row's own, which imports have */
	const struct db_models *known; /* unless NULL, a `models` cell may name only these */
};

/* Appends a file's rows. */
enum pmuinfo_status db_rows_read(struct db_file file, struct arena *arena, struct db_rows *rows,
				 struct pmuinfo_error *err);

/* Write a header and rows. False if out of memory; write errors stay in the stream. */
bool db_rows_write_events(FILE *stream, const struct def_list *defs);
bool db_rows_write_metrics(FILE *stream, const struct def_list *defs);

/* Whether a `models` cell takes this model, which may be NULL. */
bool db_row_is_for(const char *models, const struct cpu_model *model);

/* The first is sure that there is no such file. The second also takes one that is out of reach. */
bool db_is_missing(const char *path);
bool db_is_absent(const char *path);

/*
 * Whether a read failed for what the file is. A file that could not be read, as for want of
 * permission or memory, may be whole, and nothing may replace or remove it.
 */
bool db_is_damage(enum pmuinfo_status status);

/* Appends the names in a folder but those that start with a dot. One that is missing has none. */
enum pmuinfo_status db_list_folder(const char *parent, const char *folder, struct arena *arena,
				   struct strings *names, struct pmuinfo_error *err);

/* As csv_read_file(), but a file that is missing has no rows. */
enum pmuinfo_status db_read_optional(const char *path, const struct csv_column *columns,
				     size_t n_columns, csv_row_fn *on_row, void *context,
				     struct pmuinfo_error *err);

void db_write_header(FILE *stream, const struct csv_column *columns, size_t n_columns);
void db_write_row(FILE *stream, const char *const *cells, size_t n_cells);

/* A copy of a cell, or "" for one that is empty or absent. A failure shows in arena->failed. */
const char *db_keep(struct arena *arena, const char *cell);

/* The same in lower case, for a name that a spreadsheet or its user may have capitalised. */
const char *db_keep_lower(struct arena *arena, const char *cell);

#endif
