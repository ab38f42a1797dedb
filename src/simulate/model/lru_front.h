/*
 * A first level, where nearly everything hits. A direct-mapped table tells the way that a line was
 * last seen in, so that a hit is one comparison whatever the geometry.
 */
#ifndef PMUINFO_SIMULATE_MODEL_LRU_FRONT_H
#define PMUINFO_SIMULATE_MODEL_LRU_FRONT_H

#include "simulate/model/lru.h"

#define LRU_N_HINTS 65536
/* Ways are numbered through all sets, from 1. Way 0, where every hint starts, stays empty. */
#define LRU_FRONT_N_WAYS (CACHE_MAX_SMALL_ENTRIES + 1)
#define LRU_NO_LINE UINT64_MAX

struct lru_front {
	uint16_t hints[LRU_N_HINTS];
	uint64_t lines[LRU_FRONT_N_WAYS];
	struct lru_geometry geometry;
	uint64_t last_uses[LRU_FRONT_N_WAYS];
};

/* The memory must be zeroed. */
static inline void lru_front_init(struct lru_front *cache, const struct cache *shape)
{
	cache->geometry = lru_geometry_of(shape);
	for (size_t way = 0; way <= shape->n_entries; way++)
		cache->lines[way] = LRU_NO_LINE;
}

/* If this way holds the line, setting its last use is all that a hit needs. */
static inline size_t lru_front_hint(const struct lru_front *cache, uint64_t line)
{
	return cache->hints[line % LRU_N_HINTS];
}

/* If so, no line's hint ever leads to the next line: odd lines and their hints keep to odd sets. */
static inline bool lru_front_separates_neighbors(const struct lru_front *cache)
{
	return cache->geometry.n_sets % 2 == 0;
}

/* Keeps the compiler from making branches, or one long chain, of what the value goes into. */
static inline uint64_t lru_opaque(uint64_t value)
{
	__asm__("" : "+r"(value));
	return value;
}

static inline uint64_t lru_least(uint64_t a, uint64_t b)
{
	return lru_opaque(a < b ? a : b);
}

/* The oldest way has the least rank. Its low bits are the way's number in the set. */
static inline uint64_t lru_rank(const uint64_t *last_uses, size_t way)
{
	return last_uses[way] * CACHE_MAX_WAYS + way;
}

static inline uint64_t lru_least_of_four(const uint64_t *last_uses, size_t way)
{
	return lru_least(lru_least(lru_rank(last_uses, way), lru_rank(last_uses, way + 1)),
			 lru_least(lru_rank(last_uses, way + 2), lru_rank(last_uses, way + 3)));
}

/* Gives the way that holds the line. Usually none does: then false, and the oldest way. */
static inline bool lru_search_set(const uint64_t *lines, const uint64_t *last_uses, size_t n_ways,
				  uint64_t line, size_t *way)
{
	uint64_t oldest = UINT64_MAX;

	*way = 0;
	/* Nearly every first level has at least 8 ways, and these need no loop. */
	if (likely(n_ways >= 8)) {
#pragma GCC unroll 8
		for (; *way < 8; ++*way)
			if (unlikely(lines[*way] == line))
				return true;
		oldest =
			lru_least(lru_least_of_four(last_uses, 0), lru_least_of_four(last_uses, 4));
	}
	for (; *way < n_ways; ++*way) {
		if (unlikely(lines[*way] == line))
			return true;
		oldest = lru_least(oldest, lru_rank(last_uses, *way));
	}
	*way = oldest % CACHE_MAX_WAYS;
	return false;
}

/* True for a hit. `now` starts above 0, and grows with each call. */
static inline bool lru_front_touch(struct lru_front *cache, uint64_t line, uint64_t now)
{
	size_t way = lru_front_hint(cache, line), n_ways = cache->geometry.n_ways;
	bool hit = cache->lines[way] == line;

	if (!hit) {
		uint64_t tag;
		size_t first = 1 + lru_locate(&cache->geometry, line, &tag) * n_ways;

		hit = lru_search_set(cache->lines + first, cache->last_uses + first, n_ways, line,
				     &way);
		way += first;
		cache->hints[line % LRU_N_HINTS] = (uint16_t)way;
		cache->lines[way] = line;
	}
	cache->last_uses[way] = now;
	return hit;
}

#endif
