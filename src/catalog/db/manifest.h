/*
 * The files of one import, each with a hash of its contents. Together these give the hash that ends
 * the name of the import's folder, so that name vouches for the list, and the list for each file.
 */
#ifndef PMUINFO_CATALOG_DB_MANIFEST_H
#define PMUINFO_CATALOG_DB_MANIFEST_H

#include <stdio.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"

#define DB_MANIFEST_FILE "files.csv"
#define DB_HASH_DIGITS 16

struct db_manifest_entry {
	const char *file; /* within the folder: events/zen5.csv */
	uint64_t hash;
};

/* In the order of the import's models, events before metrics; then models.csv and pmus.csv. */
struct db_manifest {
	ARRAY_MEMBERS(struct db_manifest_entry);
};

/* False if out of memory. */
bool db_manifest_add(struct db_manifest *manifest, const char *file, const void *data, size_t size);

uint64_t db_manifest_hash(const struct db_manifest *manifest);
void db_manifest_write(FILE *stream, const struct db_manifest *manifest);

/* Whether a folder's name has the form NAME-HASH. */
bool db_folder_has_hash(const char *name);
/* The NAME of such a folder; NULL if out of memory. */
const char *db_folder_import_name(const char *folder, struct arena *arena);

/*
 * Reads the folder's list. Where that is damaged or missing, as in the imports of the first
 * release, it hashes the files of `models`. It is damage if neither agrees with the folder's name.
 */
enum pmuinfo_status db_manifest_read(struct db_manifest *manifest, const char *folder,
				     const char *models, struct arena *arena,
				     struct pmuinfo_error *err);

/* It is damage if the file is missing or changed. */
enum pmuinfo_status db_manifest_check(const struct db_manifest_entry *entry, const char *folder,
				      struct pmuinfo_error *err);

#endif
