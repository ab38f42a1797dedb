/*
 * imports.csv, the list of the imports in a catalog: the user's, or the installed one. Only the
 * folders that it names are read, and they never change, so replacing this one file is what makes
 * an import or a removal happen. Its title line has the number of rows, by which a cut shows.
 */
#ifndef PMUINFO_CATALOG_DB_INDEX_H
#define PMUINFO_CATALOG_DB_INDEX_H

#include "base/error.h"
#include "catalog/db/manifest.h"
#include "model/definition_set.h"

/* Of an import's files. Raise it only if an older pmuinfo would misread them. */
#define DB_IMPORT_FORMAT 1

/* A text that is not known is NULL or empty. */
struct db_import {
	const char *name;
	const char *folder;  /* under imports/; its name changes with its contents */
	const char *path;    /* what was imported, or its URL */
	const char *options; /* those that chose what became of it, such as "--model zen5" */
	const char *sources; /* separated by blanks, as the models are */
	const char *models;
	uint64_t n_events;
	uint64_t n_metrics;
	const char *version;   /* of the whole tree */
	const char *licence;   /* as SPDX names it */
	const char *validator; /* by which the server of a URL tells whether it has changed */
	uint64_t order;	       /* higher for a later import; 0 in those of the first release */

	struct db_manifest files; /* empty until a check needs it */
};

/* Oldest first. All zeros is an empty index. */
struct db_index {
	ARRAY_MEMBERS(struct db_import);
	struct arena arena;
	const char *dir;
	bool installed;	 /* set it before reading, for the remedy that errors name */
	bool is_damaged; /* reading failed for that reason, and kept the rows before the damage */
};

/* A catalog that does not exist, or a NULL one, has no imports. Free the index either way. */
enum pmuinfo_status db_index_read(const char *dir, struct db_index *index,
				  struct pmuinfo_error *err);
enum pmuinfo_status db_index_write(struct db_index *index, struct pmuinfo_error *err);
void db_index_free(struct db_index *index);

struct db_import *db_index_find(const struct db_index *index, const char *name);
void db_index_drop(struct db_index *index, struct db_import *import);

/* The folders in imports/ that are named as ours are, listed or not. */
enum pmuinfo_status db_index_list_folders(struct db_index *index, struct strings *names,
					  struct pmuinfo_error *err);

/* The index is damaged if an import's folder is missing, and one of another hash has its name. */
enum pmuinfo_status db_index_check_folders(struct db_index *index, struct pmuinfo_error *err);

/* The path of its folder. A failure shows in index->arena.failed. */
const char *db_import_dir(struct db_index *index, const struct db_import *import);

/*
 * Tells whether the import has a file such as "events/zen5.csv", or any for NULL. Fails if that is
 * gone, changed or unreadable, as other sources' codes would silently be used. The first two are
 * PMUINFO_ERR_FORMAT.
 */
enum pmuinfo_status db_import_check_file(struct db_index *index, struct db_import *import,
					 const char *file, bool *has_file,
					 struct pmuinfo_error *err);

/* The same for all of its files. */
enum pmuinfo_status db_import_check(struct db_index *index, struct db_import *import,
				    struct pmuinfo_error *err);

/* Sets the sources, the models and the numbers. False if out of memory. */
bool db_import_summarise(struct db_import *import, const struct def_set *set, struct arena *arena);

/* A folder holds its manifest and a copy of its row, from which the index can be made again. */
enum pmuinfo_status db_import_write_record(struct db_index *index, const struct db_import *import,
					   struct pmuinfo_error *err);
/* Leaves `out` as it is if that copy is damaged, or missing as in the first release. */
enum pmuinfo_status db_import_read_record(struct db_index *index, const char *folder,
					  struct db_import *out, struct pmuinfo_error *err);

/* For one that is in no index. */
void db_import_release(struct db_import *import);

#endif
