/* A later level, which is large, and so is kept compact. */
#ifndef PMUINFO_SIMULATE_MODEL_LRU_BACK_H
#define PMUINFO_SIMULATE_MODEL_LRU_BACK_H

#include "simulate/model/lru.h"

typedef uint32_t lru_tags __attribute__((vector_size(16)));

#define LRU_GROUP_WAYS (sizeof(lru_tags) / sizeof(uint32_t))

/* All zeros may be freed. */
struct lru_back {
	struct lru_geometry geometry;
	size_t n_groups; /* in a set */
	lru_tags *tags;	 /* each set's, the latest first; 0 is an empty way */
	void *memory;
};

/* False if out of memory. */
bool lru_back_init(struct lru_back *cache, const struct cache *shape);
void lru_back_free(struct lru_back *cache);

/* Has the host fetch what lru_back_touch() would need. Accepts an absent cache. */
void lru_back_prepare(const struct lru_back *cache, uint64_t address);

/* Counts from 1, and is 0 if the tag is not there. */
static inline uint32_t lru_find_tag(const lru_tags *set, size_t n_groups, uint32_t tag)
{
	lru_tags places = { 1, 2, 3, 4 }, found = { 0 };

#pragma GCC unroll 4
	for (size_t i = 0; i < n_groups; i++, places += LRU_GROUP_WAYS)
		found |= (lru_tags)(set[i] == tag) & places;
	return found[0] | found[1] | found[2] | found[3];
}

/* Puts the tag first, and moves that many ways on by one, less the last of them. */
static inline void lru_push_tag(lru_tags *set, size_t n_groups, uint32_t tag, uint32_t n_ways)
{
	/* Its sign tells the ways that change. */
	lru_tags places = (lru_tags){ 0, 1, 2, 3 } - n_ways, carried = { tag };

#pragma GCC unroll 4
	for (size_t i = 0; i < n_groups; i++, places += LRU_GROUP_WAYS) {
		lru_tags tags = set[i], changes = -(places >> 31);
		lru_tags rotated = { tags[3], tags[0], tags[1], tags[2] };
		lru_tags last = rotated & (lru_tags){ UINT32_MAX };

		set[i] = tags ^ ((tags ^ rotated ^ last ^ carried) & changes);
		carried = last;
	}
}

static inline bool lru_touch_set(lru_tags *set, size_t n_groups, uint32_t tag, uint32_t n_ways)
{
	uint32_t place = lru_find_tag(set, n_groups, tag);

	lru_push_tag(set, n_groups, tag, place ?: n_ways);
	return place;
}

bool lru_touch_large_set(lru_tags *set, size_t n_groups, uint32_t tag, uint32_t n_ways);

/* True for a hit. Tags of 32 bits confuse only addresses that are 2^32 times a way's size apart. */
static inline bool lru_back_touch(struct lru_back *cache, uint64_t address)
{
	uint64_t whole_tag;
	size_t number =
		lru_locate(&cache->geometry, address >> cache->geometry.line_shift, &whole_tag);
	lru_tags *set = cache->tags + number * cache->n_groups;
	uint32_t tag = (uint32_t)whole_tag + 1 ?: 1, n_ways = cache->geometry.n_ways;

	/* Up to 16 ways are compiled without loops, the most usual first. */
	if (cache->n_groups == 2)
		return lru_touch_set(set, 2, tag, n_ways);
	if (cache->n_groups == 4)
		return lru_touch_set(set, 4, tag, n_ways);
	if (cache->n_groups == 1)
		return lru_touch_set(set, 1, tag, n_ways);
	if (cache->n_groups == 3)
		return lru_touch_set(set, 3, tag, n_ways);
	return lru_touch_large_set(set, cache->n_groups, tag, n_ways);
}

#endif
