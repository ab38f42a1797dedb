/* Reading vendors' event and metric tables into the user's catalog. */
#ifndef PMUINFO_INPUT_IMPORT_H
#define PMUINFO_INPUT_IMPORT_H

#include "base/notice.h"
#include "catalog/db/db.h"
#include "catalog/db/index.h"
#include "model/table.h"

struct import_options {
	const char *model; /* a model's name or a CPU id; NULL to take it from the files */
	const char *pmu;   /* the core type of the events, or NULL */
	const char *name;  /* of the import; NULL to derive one */
	bool strict;	   /* fail if any entry cannot be used */
	bool dry_run;
	struct notifier *notifier;
};

struct import_result {
	struct table models; /* a row for each */
	const char *folder;  /* where they were stored, lent by the db; NULL in a dry run */
	uint64_t n_events;
	uint64_t n_metrics;
	uint64_t n_left_out;
	uint64_t n_unusable;
};

/* Stores all of the paths or none. Free out->models either way. */
enum pmuinfo_status import_paths(struct db *db, const struct strings *paths,
				 const struct import_options *options, struct import_result *out,
				 struct pmuinfo_error *err);

/* An archive that was fetched. */
struct import_download {
	const char *path;	 /* where it is now */
	struct db_import wanted; /* its name, URL, version, licence and validator */
};

/* The same for downloads. Entries that cannot be used are reported only as verbose notices. */
enum pmuinfo_status import_downloads(struct db *db, const struct import_download *downloads,
				     size_t n_downloads, struct notifier *notifier,
				     struct import_result *out, struct pmuinfo_error *err);

/*
 * Makes a damaged list of imports again, and imports each damaged one again from its path. One
 * whose path is gone is removed, with a warning.
 */
enum pmuinfo_status import_repair(struct db *db, struct notifier *notifier,
				  struct pmuinfo_error *err);

/* Removes all of the named imports or none. */
enum pmuinfo_status import_remove(struct db *db, const struct strings *names,
				  struct notifier *notifier, struct pmuinfo_error *err);

#endif
