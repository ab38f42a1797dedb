/* A family's events from all its sources, merged. */
#ifndef PMUINFO_CATALOG_TABLE_H
#define PMUINFO_CATALOG_TABLE_H

#include "catalog/draft.h"

/* Fills the family's events, once. Their leaves may be incomplete: see sources_complete(). */
enum pmuinfo_status table_build(struct catalog *catalog, struct family *family,
				struct pmuinfo_error *err);

/* Accepts NULL. */
void table_complete_event(struct catalog *catalog, const struct family *family,
			  const struct catalog_event *event);
enum pmuinfo_status table_build_complete(struct catalog *catalog, struct family *family,
					 struct pmuinfo_error *err);

/* By its name or that of its event, in a table that is built. Both are NULL if there is none. */
struct catalog_row table_find(const struct family *family, const char *name);

static inline struct family *table_family(const struct catalog_pmu *pmu)
{
	return container_of(pmu, struct family, info);
}

/* row.c */

/* The unfinished event of a row whose leaf is encoded. */
struct draft row_draft(const struct catalog_row *row);

/* What a resolved event was made from. */
const struct draft *row_draft_of(const struct catalog *catalog, const struct event *event);

/* spell.c */

/* Adds what "perf stat -e" takes for the draft. `leaf` is the one that it came from, or NULL. */
void spell_perf(const struct draft *draft, const struct catalog_leaf *leaf, struct buffer *out);

/* The same, always by the PMU's name and fields. */
void spell_terms(const struct draft *draft, struct buffer *out);

/* Adds the modifiers in which the draft differs from a leaf, or from none: "c=1:u". */
void spell_modifiers(const struct draft *draft, const struct catalog_leaf *leaf,
		     struct buffer *out);

/*
 * Adds ":c=1:i" for the flags and thresholds of `code` that are 0 in `base`. False if the two
 * differ in any other way.
 */
bool spell_flags(const struct layout *layout, const struct catalog_code *base,
		 const struct catalog_code *code, struct buffer *out);

/* sources.c */

/* A leaf before the merge, with what belongs to its event. */
struct entry {
	struct catalog_leaf leaf;
	struct catalog_event event;
	size_t rank; /* in order of arrival: the lowest wins */
};

struct entries {
	ARRAY_MEMBERS(struct entry);
};

/* Appends the leaves of each source, the one that wins first. */
enum pmuinfo_status sources_collect(struct catalog *catalog, struct family *family,
				    struct entries *out, struct pmuinfo_error *err);

/*
 * Fills in the code of a leaf from libpfm or tracefs, unless it has that already. Finding those
 * takes longer than all else, and a search needs few of them.
 */
void sources_complete(struct catalog *catalog, const struct family *family,
		      const struct catalog_leaf *leaf);

/* The same for an event's modifiers. Running out of memory shows in the catalog's arena. */
void sources_complete_event(struct catalog *catalog, const struct catalog_event *event);

#endif
