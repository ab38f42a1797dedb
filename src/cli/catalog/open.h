/* The catalog that a command's options choose. */
#ifndef PMUINFO_CLI_CATALOG_OPEN_H
#define PMUINFO_CLI_CATALOG_OPEN_H

#include "catalog/catalog.h"
#include "cli/output.h"

/* --model and --all-models. */
extern const struct option_group model_options;

/* Reads those and --sysroot, if it has them. Fills *host, which must outlive the catalog. */
enum pmuinfo_status cli_catalog_open(const struct args *args, struct host *host,
				     struct catalog **out, struct pmuinfo_error *err);

/* What list, show, encode and decode work with. All zeros may be released. */
struct lookup {
	const struct args *args;
	struct host host;
	struct catalog *catalog;
	struct output output;
	bool for_people; /* text of its own design, and not the table that scripts read */

	bool goes_on; /* past an operand that is not found, which is reported and counted */
	size_t n_missing;
};

/* Opens the catalog and the output. */
enum pmuinfo_status lookup_open(struct lookup *lookup, const struct args *args,
				struct pmuinfo_error *err);

/* Commits the output, unless `status` is a failure, and releases everything. */
enum pmuinfo_status lookup_close(struct lookup *lookup, enum pmuinfo_status status,
				 struct pmuinfo_error *err);

typedef enum pmuinfo_status lookup_fn(struct catalog *catalog, const char *operand, void *context,
				      struct pmuinfo_error *err);

/*
 * Calls `visit` for each operand, of which there must be one. Under --all-models it does so with
 * each model's catalog, and an operand is an error only if no model knows it.
 */
enum pmuinfo_status lookup_each(struct lookup *lookup, lookup_fn *visit, void *context,
				struct pmuinfo_error *err);

#endif
