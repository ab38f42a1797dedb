/* Named analyses: files analyses/NAME.sql, in the user's catalog or else the installed one. */
#ifndef PMUINFO_CATALOG_DB_ANALYSES_H
#define PMUINFO_CATALOG_DB_ANALYSES_H

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"

struct db_analysis {
	const char *name;
	const char *path;
};

struct db_analyses {
	ARRAY_MEMBERS(struct db_analysis);
	struct arena arena;
};

/* Fills a zeroed list, in the order of the names. Call db_analyses_free() either way. */
enum pmuinfo_status db_analyses_scan(struct db_analyses *all, struct pmuinfo_error *err);

/* NULL if there is none of that name. */
const struct db_analysis *db_analyses_find(const struct db_analyses *all, const char *name);

void db_analyses_free(struct db_analyses *all);

#endif
