/*
 * Finds the cache lines that one thread writes while another may use them. It counts what each
 * thread does to each line, and never the order in which they did it.
 */
#ifndef PMUINFO_SIMULATE_DATA_SHARING_H
#define PMUINFO_SIMULATE_DATA_SHARING_H

#include "model/data.h"
#include "simulate/data/lineage.h"

/* With the hash tables, up to 55 MiB. */
#define SHARING_MAX_USES 300000

/* What one instruction, with the same callers, did to one line of one object in one period. */
struct line_use {
	uint64_t line; /* its address */
	uint64_t instruction;
	uint64_t born; /* as in struct range */
	struct period period;
	uint32_t callers;
	uint32_t object;
	uint32_t size; /* of each access */
	uint32_t writes;

	/* Those above tell it from the others. */
	uint64_t base;	/* 0 unless it is in a heap block */
	uint64_t bytes; /* a bit for each byte, or for each 64th of a longer line */
	uint64_t count;
	uint64_t last; /* on the clock of `born` */
	bool is_true;
	bool is_partial;
};

struct line_uses {
	ARRAY_MEMBERS(struct line_use);
};

/* The hash spares the host a cache miss for each other use that a search passes. */
struct use_slot {
	uint32_t number; /* 0 if it is free */
	uint32_t hash;
};

/* All zeros is empty. */
struct sharing {
	struct lineage lineage;
	struct line_uses uses;
	struct use_slot *slots;
	size_t n_slots;
	struct line_uses shared; /* the caller takes them away */
	struct hashmap deaths;	 /* by `born`, of the heap blocks that have uses */
	struct hashmap partial;	 /* the instructions that have had uses dropped */
	bool failed;		 /* memory ran out */
};

/* Adds the use if it is new, and gives its number from 1; or 0 if out of memory. */
uint32_t sharing_find(struct sharing *sharing, const struct line_use *use);

/* A heap block may be shared until it is freed, however early its thread was done with it. */
void sharing_end_block(struct sharing *sharing, uint64_t born, uint64_t now);

static inline void sharing_count(struct sharing *sharing, uint32_t number, uint64_t bytes,
				 uint64_t now)
{
	struct line_use *use = &sharing->uses.items[number - 1];

	use->bytes |= bytes;
	use->last = now;
	use->count++;
}

/* Only such an instruction's counts can be low, or depend on the order in which threads ran. */
static inline bool sharing_is_partial(const struct sharing *sharing, uint64_t instruction)
{
	return sharing->partial.count && hashmap_find(&sharing->partial, instruction);
}

/* These end all numbers. The first drops the uses with the least counts. */
void sharing_make_room(struct sharing *sharing);
/* Moves the uses that conflict to `shared`, and forgets the others. */
void sharing_conclude(struct sharing *sharing);

void sharing_free(struct sharing *sharing);

#endif
