/*
 * What the two forms of a set-associative cache share. Both replace the least recently used line.
 * They find it without branches, since the host could not predict which way holds it.
 */
#ifndef PMUINFO_SIMULATE_MODEL_LRU_H
#define PMUINFO_SIMULATE_MODEL_LRU_H

#include "simulate/caches.h"
#include "simulate/model/likely.h"

struct lru_geometry {
	uint32_t n_sets;
	uint32_t n_ways;
	unsigned int line_shift; /* from an address to its line's number */
};

static inline struct lru_geometry lru_geometry_of(const struct cache *shape)
{
	return (struct lru_geometry){
		.n_sets = (uint32_t)(shape->n_entries / shape->ways),
		.n_ways = (uint32_t)shape->ways,
		.line_shift = (unsigned int)__builtin_ctzll(shape->line_bytes),
	};
}

/* Gives a line's set, and what tells it from the other lines of that set. */
static inline size_t lru_locate(const struct lru_geometry *geometry, uint64_t line, uint64_t *tag)
{
	uint64_t n_sets = geometry->n_sets;

	if (unlikely(n_sets & (n_sets - 1))) {
		*tag = line / n_sets;
		return line % n_sets;
	}
	*tag = line >> __builtin_ctzll(n_sets);
	return line & (n_sets - 1);
}

#endif
