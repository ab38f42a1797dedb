/* What one access in the code has done to one object, whatever its callers were. */
#ifndef PMUINFO_SIMULATE_DATA_TOUCH_H
#define PMUINFO_SIMULATE_DATA_TOUCH_H

#include "simulate/data/offsets.h"

struct touch {
	struct offsets offsets;
	uint32_t instruction; /* the low bits of its address */
	uint32_t object;
	uint32_t stretch;
	uint32_t access; /* in code.accesses */
	uint32_t size;	 /* of that */

	/* Of the L1 data cache: the lines that it fetched, and what anything then used of them. */
	uint64_t n_misses;
	uint64_t fetched_bytes;
	uint64_t used_bytes;
};

#endif
