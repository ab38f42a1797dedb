/* Changing the user's imports. Nothing shows until the commit, and then all of it does. */
#ifndef PMUINFO_CATALOG_DB_STORE_H
#define PMUINFO_CATALOG_DB_STORE_H

#include "base/notice.h"
#include "catalog/db/index.h"

struct db_store;

/* Creates the catalog's folder if need be, and waits until no other process is changing it. */
enum pmuinfo_status db_store_open(const char *user_dir, struct notifier *notifier,
				  struct db_store **out, struct pmuinfo_error *err);

/*
 * The same, but a damaged list is made again, and an import that is replaced keeps its place. Sound
 * imports get the records that they lack.
 */
enum pmuinfo_status db_store_open_for_repair(const char *user_dir, struct notifier *notifier,
					     struct db_store **out, struct pmuinfo_error *err);

/* The imports, with the changes so far. */
struct db_index *db_store_index(struct db_store *store);

/*
 * Adds an import, as the latest. `wanted` gives what does not follow from the set. It replaces
 * the import of that name; without a name it replaces the one of that path and those options, or
 * gets a name made from the path. *added is lent until the next change.
 */
enum pmuinfo_status db_store_add(struct db_store *store, const struct db_import *wanted,
				 const struct def_set *set, const struct db_import **added,
				 struct pmuinfo_error *err);

/* Removes the import of that name, or else every import of that path. */
enum pmuinfo_status db_store_remove(struct db_store *store, const char *name_or_path,
				    struct pmuinfo_error *err);

enum pmuinfo_status db_store_commit(struct db_store *store, struct pmuinfo_error *err);

/*
 * Deletes the files that no import uses, those of changes never committed too, and warns of any
 * that it cannot. Accepts NULL.
 */
void db_store_free(struct db_store *store);

#endif
