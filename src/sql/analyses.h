/* SQL from files: the user's own, and the analyses that catalog/db/analyses.h finds. */
#ifndef PMUINFO_SQL_ANALYSES_H
#define PMUINFO_SQL_ANALYSES_H

#include "base/buffer.h"
#include "base/error.h"
#include "model/table.h"

#define ANALYSES_MAX_SQL_BYTES MIB

/* Appends a file's SQL, without a byte order mark. "-" is standard input. */
enum pmuinfo_status analyses_read_file(const char *path, struct buffer *sql,
				       struct pmuinfo_error *err);

/* The same for a name, which is only ever compared with those of the files. */
enum pmuinfo_status analyses_read(const char *name, struct buffer *sql, struct pmuinfo_error *err);

/* Name, first line of comment and path of each, by name. Call table_free() either way. */
enum pmuinfo_status analyses_list(struct table *out, struct pmuinfo_error *err);

#endif
