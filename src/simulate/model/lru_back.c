#include "simulate/model/lru_back.h"

#include <stdlib.h>

#define HOST_LINE_BYTES 64

bool lru_back_init(struct lru_back *cache, const struct cache *shape)
{
	cache->geometry = lru_geometry_of(shape);
	cache->n_groups = (shape->ways + LRU_GROUP_WAYS - 1) / LRU_GROUP_WAYS;
	/* Unlike aligned_alloc(), this leaves the pages untouched until they are used. */
	cache->memory = calloc(
		cache->geometry.n_sets * cache->n_groups * sizeof(lru_tags) + HOST_LINE_BYTES, 1);
	if (cache->memory)
		cache->tags = (void *)((char *)cache->memory +
				       -(uintptr_t)cache->memory % HOST_LINE_BYTES);
	return cache->memory;
}

bool lru_touch_large_set(lru_tags *set, size_t n_groups, uint32_t tag, uint32_t n_ways)
{
	return lru_touch_set(set, n_groups, tag, n_ways);
}

void lru_back_prepare(const struct lru_back *cache, uint64_t address)
{
	uint64_t tag;

	if (cache->tags)
		__builtin_prefetch(cache->tags +
					   cache->n_groups *
						   lru_locate(&cache->geometry,
							      address >> cache->geometry.line_shift,
							      &tag),
				   true);
}

void lru_back_free(struct lru_back *cache)
{
	free(cache->memory);
}
