/* Between the rows of a walk, resolved events and drafts. */
#ifndef PMUINFO_CATALOG_ROW_H
#define PMUINFO_CATALOG_ROW_H

#include "catalog/draft.h"

/* The unfinished event of a row whose leaf is encoded. */
struct draft row_draft(const struct catalog_row *row);

/* What a resolved event was made from. */
const struct draft *row_draft_of(const struct catalog *catalog, const struct event *event);

#endif
