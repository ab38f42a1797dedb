/* A family's events from all its sources, merged. */
#ifndef PMUINFO_CATALOG_BROWSE_TABLE_H
#define PMUINFO_CATALOG_BROWSE_TABLE_H

#include "catalog/index/file.h"

/* Fills the family's events, once. Their leaves may be incomplete: see sources_complete(). */
enum pmuinfo_status table_build(struct catalog *catalog, struct family *family,
				struct pmuinfo_error *err);

/* The leaves that the index cannot rule out, in the arena; with no index, the whole table. */
enum pmuinfo_status table_candidates(struct catalog *catalog, struct family *family,
				     struct index_query query, struct arena *arena,
				     struct index_events *out, struct pmuinfo_error *err);

enum pmuinfo_status table_build_complete(struct catalog *catalog, struct family *family,
					 struct pmuinfo_error *err);

/* By its name or that of its event, in a table that is built. Both are NULL if there is none. */
struct catalog_row table_find(const struct family *family, const char *name);

/* The same in any table, with the event complete. */
enum pmuinfo_status table_look_up(struct catalog *catalog, struct family *family, const char *name,
				  struct catalog_row *out, struct pmuinfo_error *err);

static inline struct family *table_family(const struct catalog_pmu *pmu)
{
	return container_of(pmu, struct family, info);
}

#endif
