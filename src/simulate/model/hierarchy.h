/*
 * One process's caches, TLBs and prefetcher. Each level is filled by what misses the one before,
 * and evicts on its own; so is the instruction TLB, by what misses the L1 instruction cache.
 * Addresses are virtual, and a write allocates a line as a read does.
 *
 * The caller keeps the clock, which starts at 0, so that it can stay in a register.
 */
#ifndef PMUINFO_SIMULATE_MODEL_HIERARCHY_H
#define PMUINFO_SIMULATE_MODEL_HIERARCHY_H

#include "simulate/model/lru_back.h"
#include "simulate/model/lru_front.h"
#include "simulate/model/outcome.h"
#include "simulate/model/parts.h"
#include "simulate/model/prefetcher.h"

struct hierarchy {
	unsigned int parts;
	bool prefetches;
	struct lru_back l2; /* has no tags if it is absent */
	struct lru_back llc;
	struct lru_back dtlb;
	struct lru_back itlb;
	struct prefetcher prefetcher;
	struct lru_front l1i;
	struct lru_front l1d;
	struct lru_front l1_dtlb;
};

/* The memory must be zeroed. False if out of memory; release it either way. */
bool hierarchy_init(struct hierarchy *hierarchy, const struct caches *caches, unsigned int parts);
void hierarchy_release(struct hierarchy *hierarchy);

enum access_kind {
	ACCESS_READ,
	ACCESS_WRITE,
	ACCESS_PREFETCH, /* by an instruction: what it misses is covered */
};

struct cache_access {
	uint64_t instruction;
	uint64_t address;
	unsigned int size;
	enum access_kind kind;
};

/* Returns how many levels it missed. */
static inline unsigned int hierarchy_touch_line(struct hierarchy *hierarchy, struct lru_front *l1,
						uint64_t address, uint64_t now)
{
	if (lru_front_touch(l1, address >> l1->geometry.line_shift, now))
		return 0;
	if (!(hierarchy->parts & PART_OUTER_CACHES) ||
	    (hierarchy->l2.tags && lru_back_touch(&hierarchy->l2, address)))
		return 1;
	return lru_back_touch(&hierarchy->llc, address) ? 2 : 3;
}

static inline unsigned int hierarchy_touch_page(struct hierarchy *hierarchy, uint64_t address,
						uint64_t now)
{
	struct lru_front *l1 = &hierarchy->l1_dtlb;

	if (!(hierarchy->parts & PART_DTLB) ||
	    lru_front_touch(l1, address >> l1->geometry.line_shift, now))
		return OUTCOME_HIT;
	return OUTCOME_L1_TLB_MISS |
	       (lru_back_touch(&hierarchy->dtlb, address) ? 0 : OUTCOME_TLB_MISS);
}

/* `levels` were missed by the line at `place`, and `outcome` has all else. */
static inline unsigned int hierarchy_complete(struct hierarchy *hierarchy,
					      const struct cache_access *access, uint64_t place,
					      unsigned int levels, unsigned int outcome)
{
	if (levels && hierarchy->prefetches &&
	    (access->kind == ACCESS_PREFETCH ||
	     prefetcher_covers(&hierarchy->prefetcher, access->instruction, place,
			       hierarchy->l1d.geometry.line_shift)))
		outcome |= OUTCOME_COVERED;
	outcome |= levels;
	return outcome && access->kind == ACCESS_WRITE ? outcome | OUTCOME_WRITE : outcome;
}

/* For an access that crosses a line. */
unsigned int hierarchy_access_lines(struct hierarchy *hierarchy, uint64_t *clock,
				    const struct cache_access *access);

/* Returns an outcome. */
static inline unsigned int hierarchy_access(struct hierarchy *hierarchy, uint64_t *clock,
					    const struct cache_access *access)
{
	uint64_t address = access->address, line_bytes = BIT(hierarchy->l1d.geometry.line_shift);
	unsigned int outcome;

	if (unlikely((address & (line_bytes - 1)) + access->size > line_bytes))
		return hierarchy_access_lines(hierarchy, clock, access);
	outcome = hierarchy_touch_page(hierarchy, address, ++*clock);
	return hierarchy_complete(hierarchy, access, address,
				  hierarchy_touch_line(hierarchy, &hierarchy->l1d, address, *clock),
				  outcome);
}

/* The same, for the line that holds the address. */
static inline unsigned int hierarchy_fetch(struct hierarchy *hierarchy, uint64_t *clock,
					   uint64_t address)
{
	unsigned int outcome = hierarchy_touch_line(hierarchy, &hierarchy->l1i, address, ++*clock);

	if (outcome && !lru_back_touch(&hierarchy->itlb, address))
		outcome |= OUTCOME_TLB_MISS;
	return outcome ? OUTCOME_FETCH | outcome : OUTCOME_HIT;
}

#endif
