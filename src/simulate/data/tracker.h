/* Follows which object each access of a process touches, and which bytes of each line. */
#ifndef PMUINFO_SIMULATE_DATA_TRACKER_H
#define PMUINFO_SIMULATE_DATA_TRACKER_H

#include "simulate/data/memory.h"
#include "simulate/data/sharing.h"
#include "simulate/model/lru_front.h"
#include "simulate/replay/attribution.h"
#include "simulate/results.h"

/* The innermost that are kept of an allocation, and of an access to a shared line. */
#define TRACKER_MAX_CALLERS 24
#define TRACKER_NO_LINE UINT64_MAX

/* What one access in the code met last. Most meet the same object the next time. */
struct access_slot {
	uint64_t start;
	uint64_t size; /* 0 until it has run */
	uint64_t version;
	uint64_t base;
	uint32_t touch;
	uint32_t n_runs; /* that are not yet in the tallies */
	uint64_t born;
	uint64_t line;	    /* of `use` */
	uint32_t use;	    /* 0 if sharing leaves the line out */
	uint32_t n_to_skip; /* of its next accesses to other lines than `line` */
};

/* A way of the L1 data cache. */
struct fetched_line {
	uint64_t line;
	uint64_t used;	/* as the bytes of struct line_use */
	uint32_t touch; /* that fetched it; 0 once it has been counted */
};

struct tracked_thread {
	int32_t tid;
	char name[SIMULATED_NAME_SIZE];
	bool is_posix; /* the C library started it */
	bool is_in_call;
	struct stream_call call;
	uint32_t callers; /* of that */
};

struct tracker {
	struct attribution *attribution; /* borrowed; it has the touches */
	unsigned int line_shift;
	struct memory memory;
	struct sharing sharing;
	bool watches_sharing; /* of the accesses that come now */

	ARRAY(struct access_slot) slots; /* as code.accesses */
	struct hashmap touch_numbers;

	/* Unlike the attribution's tree, this one is never pruned. All threads have one root. */
	struct stack_tree callers;
	ARRAY(uint32_t) callers_of_nodes; /* 0 until it is needed */

	ARRAY(struct tracked_thread) threads; /* as in the lineage */
	uint32_t current;
	struct hashmap thread_numbers; /* by tid */
	struct hashmap spawned;	       /* by Valgrind's number, until they start */

	struct fetched_line ways[LRU_FRONT_N_WAYS];
};

/* With one thread. NULL if out of memory. */
struct tracker *tracker_new(struct attribution *attribution, const struct caches *caches,
			    memory_variable_fn *find_variable, void *context);
void tracker_inherit(struct tracker *tracker, const struct tracker *parent);

/* Accepts NULL. */
void tracker_free(struct tracker *tracker);

/* Whether memory has run out, in any of these functions. */
bool tracker_failed(const struct tracker *tracker);

/* The number, in tracker.callers, of the innermost callers of one of the attribution's nodes. */
uint32_t tracker_callers(struct tracker *tracker, uint32_t node);

/* Call it when the attribution's nodes have got new numbers. */
static inline void tracker_forget_nodes(struct tracker *tracker)
{
	tracker->callers_of_nodes.count = 0;
}

/* Gives each access of the code its slot. */
bool tracker_reserve(struct tracker *tracker, const struct code *code);

/* Tallies the accesses of the stretch's runs under its node. */
void tracker_tally(struct tracker *tracker, const struct stretch *stretch);

/* Counts what has been used of the lines that are still in the cache. */
void tracker_count_lines(struct tracker *tracker);
/* Tells the memory's objects how far the tracker's touches went into them. */
void tracker_note_reaches(struct memory *memory, const struct tracker *tracker);
/* Call it when the attribution has been drained. */
void tracker_forget_touches(struct tracker *tracker);

/* The slow parts of following an access. */
void tracker_fill_slot(struct tracker *tracker, struct access_slot *slot, const struct code *code,
		       const struct stretch *stretch, uint64_t address);
void tracker_use_lines(struct tracker *tracker, struct access_slot *slot, const struct code *code,
		       const struct stretch *stretch, const struct lru_front *l1d,
		       uint64_t address);

/* If not, the access needs tracker_fill_slot(). */
static inline bool tracker_slot_covers(const struct tracker *tracker,
				       const struct access_slot *slot, uint64_t address)
{
	return address - slot->start < slot->size && memory_holds(&tracker->memory, slot->version);
}

/* Before the caches see the access. Gives its touch, which is 0 only if memory ran out. */
static inline uint32_t tracker_count(struct tracker *tracker, struct access_slot *slot,
				     uint64_t address)
{
	slot->n_runs++;
	offsets_add(&tracker->attribution->touches.items[slot->touch].offsets,
		    address - slot->base);
	return slot->touch;
}

/* Most lookups would be of cold lines, for an instruction that has had uses dropped. */
static inline bool tracker_skips_move(struct access_slot *slot)
{
	if (!slot->n_to_skip)
		return false;
	slot->n_to_skip--;
	return true;
}

/*
 * After they have. True for the usual access, to one line of 64 bytes that it has met before. Any
 * other needs tracker_use_lines().
 */
static inline bool tracker_use_line(struct tracker *tracker, struct access_slot *slot,
				    const struct lru_front *l1d, uint64_t address,
				    const struct code_access *access)
{
	struct fetched_line *way = &tracker->ways[lru_front_hint(l1d, address / 64)];
	uint64_t bytes = UINT64_MAX >> (-access->size & 63) << address % 64;

	if (way->line != address / 64 || address % 64 + access->size > 64 ||
	    (access->flags & STREAM_PREFETCHES))
		return false;
	way->used |= bytes;
	if (!tracker->watches_sharing)
		return true;
	if (slot->line != address / 64)
		return tracker_skips_move(slot);
	if (slot->use)
		sharing_count(&tracker->sharing, slot->use, bytes, tracker->memory.clock);
	return true;
}

#endif
