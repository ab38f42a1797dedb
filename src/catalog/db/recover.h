/* Making a damaged imports.csv again from the imports' folders. */
#ifndef PMUINFO_CATALOG_DB_RECOVER_H
#define PMUINFO_CATALOG_DB_RECOVER_H

#include "base/notice.h"
#include "catalog/db/index.h"

/* Adds the imports that the index lacks, each at its former rank. */
enum pmuinfo_status db_index_recover(struct db_index *index, struct notifier *notifier,
				     struct pmuinfo_error *err);

#endif
