/* Which ranks of a parallel job have been read, from where, and which have not. */
#ifndef PMUINFO_ANALYSIS_ROSTER_H
#define PMUINFO_ANALYSIS_ROSTER_H

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"
#include "base/hashmap.h"

struct roster_entry {
	uint32_t rank;
	size_t source;	    /* the first that had it */
	size_t last_source; /* another, if it came twice */
};

/* All zeros is an empty one. Running out of memory shows in the arena. */
struct roster {
	ARRAY(struct roster_entry) entries;
	struct hashmap entry_of_rank;
	struct strings sources;
	uint32_t least_size; /* of the job, as the ranks give it; 0 if none does */
	uint32_t size;
	size_t source_of_least, source_of_size; /* the first that gave each */
	uint32_t highest;
	struct arena arena;
};

/* The ranks that follow come from here. */
void roster_begin_source(struct roster *roster, const char *name);

/* Sources count from 1; "" for 0. */
const char *roster_source_name(const struct roster *roster, size_t source);

/* False if an earlier source had the rank. `size` may be 0. */
bool roster_add(struct roster *roster, uint32_t rank, uint32_t size);

/* How many there should be. */
uint32_t roster_expected(const struct roster *roster);

/* A sentence that names two files, if they give different sizes of the job; else NULL. */
const char *roster_describe_jobs(struct roster *roster);

/*
 * Adds sentences on the ranks that are missing or came twice; the roster owns them. `fate` says
 * what became of those that came twice. No rank may be added afterwards.
 */
void roster_describe(struct roster *roster, const char *fate, struct strings *sentences);

void roster_free(struct roster *roster);

#endif
