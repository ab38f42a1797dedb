#include "simulate/model/hierarchy.h"

bool hierarchy_init(struct hierarchy *hierarchy, const struct caches *caches, unsigned int parts)
{
	const struct cache *level = caches->level;

	hierarchy->parts = parts;
	hierarchy->prefetches = caches->prefetches;
	lru_front_init(&hierarchy->l1i, &level[CACHE_L1I]);
	lru_front_init(&hierarchy->l1d, &level[CACHE_L1D]);
	lru_front_init(&hierarchy->l1_dtlb, &level[CACHE_L1_DTLB]);
	if ((parts & PART_FETCH) && !lru_back_init(&hierarchy->itlb, &level[CACHE_ITLB]))
		return false;
	if ((parts & PART_DTLB) && !lru_back_init(&hierarchy->dtlb, &level[CACHE_DTLB]))
		return false;
	if (!(parts & PART_OUTER_CACHES))
		return true;
	return lru_back_init(&hierarchy->llc, &level[CACHE_LLC]) &&
	       (!level[CACHE_L2].n_entries || lru_back_init(&hierarchy->l2, &level[CACHE_L2]));
}

void hierarchy_release(struct hierarchy *hierarchy)
{
	lru_back_free(&hierarchy->l2);
	lru_back_free(&hierarchy->llc);
	lru_back_free(&hierarchy->dtlb);
	lru_back_free(&hierarchy->itlb);
}

unsigned int hierarchy_access_lines(struct hierarchy *hierarchy, uint64_t *clock,
				    const struct cache_access *access)
{
	unsigned int shift = hierarchy->l1d.geometry.line_shift, levels = 0;
	unsigned int outcome = access->kind == ACCESS_READ ? OUTCOME_SPLIT_LOAD : OUTCOME_HIT;
	uint64_t missed_place = access->address;

	for (uint64_t place = access->address; place - access->address < access->size;
	     place = ((place >> shift) + 1) << shift) {
		unsigned int line_levels =
			hierarchy_touch_line(hierarchy, &hierarchy->l1d, place, ++*clock);

		outcome |= hierarchy_touch_page(hierarchy, place, *clock);
		if (line_levels > levels) {
			levels = line_levels;
			missed_place = place;
		}
	}
	return hierarchy_complete(hierarchy, access, missed_place, levels, outcome);
}
