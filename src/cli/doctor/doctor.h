/* The doctor command, and what its files share. */
#ifndef PMUINFO_CLI_DOCTOR_DOCTOR_H
#define PMUINFO_CLI_DOCTOR_DOCTOR_H

#include "catalog/catalog.h"
#include "cli/command_table.h"
#include "model/table.h"

enum finding_column {
	FINDING_TOPIC,
	FINDING_STATE, /* empty for a plain fact */
	FINDING_DETAIL,
	FINDING_FIX,
};

/*
 * A row for each fact about the machine, then for each kind of counting. `settings_only` is for a
 * snapshot, on which nothing can be tried.
 */
enum pmuinfo_status doctor_examine(struct host *host, struct catalog *catalog, bool settings_only,
				   struct table *out, struct pmuinfo_error *err);

/* A row for each counter that a loop of known size can confirm. */
enum pmuinfo_status doctor_check(struct host *host, struct catalog *catalog, struct table *out,
				 bool *all_agree, struct pmuinfo_error *err);

#endif
