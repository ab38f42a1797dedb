/*
 * Records in an SQLite database in memory, whose tables pmuinfo-query(1) describes. Its SQL can
 * reach no file, load no extension and change none of those tables; it may add views and tables.
 */
#ifndef PMUINFO_SQL_SQL_H
#define PMUINFO_SQL_SQL_H

#include <stdio.h>

#include "base/notice.h"
#include "catalog/catalog.h"
#include "codec/input.h"
#include "host/host.h"
#include "model/record.h"
#include "model/table.h"

struct sql;

/* Lends the catalog for the table `events`, when a query first reads that. */
struct sql_catalog_source {
	enum pmuinfo_status (*open)(void *context, struct catalog **out, struct pmuinfo_error *err);
	void *context;
};

/* Its tables are empty. With no `open`, `events` stays so. */
enum pmuinfo_status sql_new(struct sql_catalog_source catalog, struct sql **out,
			    struct pmuinfo_error *err);

/* Accepts NULL. Free its sink first. */
void sql_free(struct sql *sql);

/*
 * Fills the tables, which are complete once it is finished. A database takes one sink. Unless it
 * is NULL, the notifier is told of slices that were dropped.
 */
enum pmuinfo_status sql_sink_new(struct sql *sql, struct notifier *notifier,
				 struct record_sink **out, struct pmuinfo_error *err);

/* 0 means none. */
struct sql_limits {
	uint64_t time_ns;
	uint64_t memory_bytes; /* each for the work, the result and the user's tables */
	bool uses_worker;      /* forks, so that even one long call of a function can be stopped */
};

/*
 * Runs the statements. *out has the rows of the last that has columns, and no columns if none has.
 * A repeated column name gets ":1" and so on; a blob comes as hex. Call table_free() either way.
 */
enum pmuinfo_status sql_query(struct sql *sql, const char *text, struct sql_limits limits,
			      struct table *out, struct pmuinfo_error *err);

/*
 * True if the last query read tables of measurements, and all were empty. It then appends a note
 * that names those, and the ones that have rows or else says `if_none`.
 */
bool sql_missed_the_data(struct sql *sql, const char *if_none, struct buffer *note);

/* Reports each loss and warning that the table `stats` holds. */
enum pmuinfo_status sql_warnings(struct sql *sql, void (*warn)(void *context, const char *text),
				 void *context, struct pmuinfo_error *err);

/* A row for each table: its name, its columns and what it holds. As for sql_query(). */
enum pmuinfo_status sql_describe(struct sql *sql, struct table *out, struct pmuinfo_error *err);

/* Replaces the empty tables with those of a file from sql_save(). Free it after a failure. */
enum pmuinfo_status sql_restore(struct sql *sql, struct input *input, struct pmuinfo_error *err);

/* Writes an SQLite file. Write errors stay in the stream. */
enum pmuinfo_status sql_save(struct sql *sql, FILE *stream, struct pmuinfo_error *err);

#endif
