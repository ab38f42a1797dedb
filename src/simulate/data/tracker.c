#include "simulate/data/tracker.h"

#define MASK_SHIFT 6
/* A prime, so that it keeps in step with few loops. */
#define MOVES_PER_LOOKUP 127
/* Past so many nodes, each new stack keeps only its innermost caller. */
#define MAX_CALLER_NODES 500000

struct tracker *tracker_new(struct attribution *attribution, const struct caches *caches,
			    memory_variable_fn *find_variable, void *context)
{
	struct tracker *tracker = calloc(1, sizeof(*tracker));

	if (!tracker)
		return NULL;
	tracker->attribution = attribution;
	tracker->line_shift = (unsigned int)__builtin_ctzll(caches->level[CACHE_L1D].line_bytes);
	tracker->memory = (struct memory){ find_variable, context };
	memory_change(&tracker->memory);
	if (array_push(&tracker->threads) && lineage_add_first(&tracker->sharing.lineage))
		return tracker;
	tracker_free(tracker);
	return NULL;
}

void tracker_inherit(struct tracker *tracker, const struct tracker *parent)
{
	memory_inherit(&tracker->memory, &parent->memory);
	if (!tracker->memory.failed)
		tracker_note_reaches(&tracker->memory, parent);
	for (size_t i = 1; i < parent->callers.nodes.count; i++)
		stack_tree_child(&tracker->callers, parent->callers.nodes.items[i].parent,
				 parent->callers.nodes.items[i].address);
}

void tracker_free(struct tracker *tracker)
{
	if (!tracker)
		return;
	memory_free(&tracker->memory);
	sharing_free(&tracker->sharing);
	array_free(&tracker->slots);
	hashmap_free(&tracker->touch_numbers);
	stack_tree_free(&tracker->callers);
	array_free(&tracker->callers_of_nodes);
	array_free(&tracker->threads);
	hashmap_free(&tracker->thread_numbers);
	hashmap_free(&tracker->spawned);
	free(tracker);
}

bool tracker_failed(const struct tracker *tracker)
{
	return tracker->memory.failed || tracker->sharing.failed || tracker->callers.failed;
}

static uint32_t copy_callers(struct tracker *tracker, uint32_t node)
{
	const struct stack_node *nodes = tracker->attribution->calls.tree.nodes.items;
	size_t most = tracker->callers.nodes.count < MAX_CALLER_NODES ? TRACKER_MAX_CALLERS : 1;
	uint32_t copy = stack_tree_child(&tracker->callers, STACK_TREE_NO_NODE, 0);
	uint64_t addresses[TRACKER_MAX_CALLERS];
	size_t depth = 0;

	for (; nodes[node].parent && depth < most; node = nodes[node].parent)
		addresses[depth++] = nodes[node].address;
	if (nodes[node].parent)
		copy = stack_tree_child(&tracker->callers, copy, STACK_TREE_GAP);
	while (depth)
		copy = stack_tree_child(&tracker->callers, copy, addresses[--depth]);
	return copy;
}

uint32_t tracker_callers(struct tracker *tracker, uint32_t node)
{
	while (tracker->callers_of_nodes.count <= node) {
		if (!array_push(&tracker->callers_of_nodes)) {
			tracker->callers.failed = true;
			return STACK_TREE_NO_NODE;
		}
	}
	if (!tracker->callers_of_nodes.items[node])
		tracker->callers_of_nodes.items[node] = copy_callers(tracker, node);
	return tracker->callers_of_nodes.items[node];
}

bool tracker_reserve(struct tracker *tracker, const struct code *code)
{
	/* A stretch with no accesses still has a place in this array, so it must exist. */
	if (!array_reserve(&tracker->slots, 1))
		return false;
	while (tracker->slots.count < code->accesses.count)
		if (!array_push(&tracker->slots))
			return false;
	return tracker->attribution->touches.count || array_push(&tracker->attribution->touches);
}

static void tally_slot(struct tracker *tracker, struct access_slot *slot, uint32_t node)
{
	if (slot->n_runs)
		tallies_add(&tracker->attribution->tallies,
			    (struct tally_key){ node, .touch = slot->touch, .what = TALLY_RUN },
			    slot->n_runs);
	slot->n_runs = 0;
	slot->line = TRACKER_NO_LINE;
}

void tracker_tally(struct tracker *tracker, const struct stretch *stretch)
{
	for (size_t i = 0; i < stretch->n_accesses; i++)
		tally_slot(tracker, &tracker->slots.items[stretch->first_access + i],
			   stretch->node);
}

static uint32_t find_touch(struct tracker *tracker, struct touch touch)
{
	uint64_t key = (uint64_t)touch.access << 32 | touch.object;
	const uint64_t *known = hashmap_find(&tracker->touch_numbers, key);
	uint32_t number = (uint32_t)tracker->attribution->touches.count;

	if (known)
		return (uint32_t)*known;
	if (array_append(&tracker->attribution->touches, touch) &&
	    hashmap_put(&tracker->touch_numbers, key, number))
		return number;
	tracker->memory.failed = true;
	return 0;
}

void tracker_fill_slot(struct tracker *tracker, struct access_slot *slot, const struct code *code,
		       const struct stretch *stretch, uint64_t address)
{
	uint32_t access = (uint32_t)(slot - tracker->slots.items);
	struct range range;

	slot->version = memory_find(&tracker->memory, address, &range);
	if (!slot->touch ||
	    tracker->attribution->touches.items[slot->touch].object != range.object) {
		tally_slot(tracker, slot, stretch->node);
		slot->touch = find_touch(
			tracker,
			(struct touch){
				offsets_of(address - range.base),
				(uint32_t)(stretch->address + code->accesses.items[access].offset),
				range.object, (uint32_t)(stretch - code->stretches.items), access,
				code->accesses.items[access].size });
	}
	slot->start = range.start;
	slot->size = range.end - range.start;
	slot->base = range.base;
	if (slot->born != range.born)
		slot->line = TRACKER_NO_LINE;
	slot->born = range.born;
}

static void count_line(struct tracker *tracker, struct fetched_line *way)
{
	struct touch *touch = &tracker->attribution->touches.items[way->touch];

	touch->fetched_bytes += BIT(tracker->line_shift);
	touch->used_bytes += (uint64_t)__builtin_popcountll(way->used)
			     << (MAX(tracker->line_shift, MASK_SHIFT) - MASK_SHIFT);
	way->touch = 0;
}

void tracker_count_lines(struct tracker *tracker)
{
	for (size_t i = 0; i < ARRAY_SIZE(tracker->ways); i++)
		if (tracker->ways[i].touch)
			count_line(tracker, &tracker->ways[i]);
}

struct touches {
	ARRAY_MEMBERS(struct touch);
};

/* Gives one touch for each instruction and object. False if out of memory. */
static bool merge_touches(const struct attribution *attribution, struct touches *merged)
{
	struct hashmap places = { 0 };
	bool added = true;

	for (size_t i = 0; added && i < attribution->touches.count; i++) {
		const struct touch *touch = &attribution->touches.items[i];
		uint64_t key = (uint64_t)touch->instruction << 32 | touch->object;
		const uint64_t *place = hashmap_find(&places, key);

		if (place)
			offsets_merge(&merged->items[*place].offsets, &touch->offsets);
		else if (touch->object)
			added = hashmap_put(&places, key, merged->count) &&
				array_append(merged, *touch);
	}
	hashmap_free(&places);
	return added;
}

/* An instruction can be in several stretches, as when a loop's first round follows its set-up. */
void tracker_note_reaches(struct memory *memory, const struct tracker *tracker)
{
	struct touches merged = { 0 };

	memory->failed |= !merge_touches(tracker->attribution, &merged);
	array_for_each(touch, &merged) {
		struct data_object *object = &memory->objects.items[touch->object - 1];

		object->least_reach = MIN(object->least_reach, touch->offsets.greatest);
		if (touch->offsets.stride > touch->size)
			object->least_walk = MIN(object->least_walk, touch->offsets.least);
	}
	array_free(&merged);
}

void tracker_forget_touches(struct tracker *tracker)
{
	tracker->slots.count = 0;
	hashmap_free(&tracker->touch_numbers);
}

/* A thread's own stack is most of its accesses, and others seldom get it but from their parent. */
static bool may_be_shared(const struct tracker *tracker, uint32_t number)
{
	struct data_object object = memory_object(&tracker->memory, number);

	return !memory_is_a_threads(object.class) || object.id != tracker->current ||
	       tracker->sharing.lineage.threads.items[tracker->current].has_children;
}

static uint32_t find_use(struct tracker *tracker, const struct access_slot *slot,
			 const struct stretch *stretch, const struct code_access *access,
			 uint64_t line)
{
	uint32_t object = tracker->attribution->touches.items[slot->touch].object;
	const struct lineage *lineage = &tracker->sharing.lineage;

	if (!may_be_shared(tracker, object))
		return 0;
	return sharing_find(
		&tracker->sharing,
		&(struct line_use){ .line = line << tracker->line_shift,
				    .instruction = stretch->address + access->offset,
				    .born = slot->born,
				    .period = { tracker->current,
						lineage->threads.items[tracker->current].period },
				    .callers = tracker_callers(tracker, stretch->node),
				    .object = object,
				    .size = access->size,
				    .writes = (access->flags & STREAM_WRITES) != 0,
				    .base = slot->base });
}

/* Of the part from `first` to `last` that is in the line of `first`. */
static uint64_t bytes_of(unsigned int line_shift, uint64_t first, uint64_t last)
{
	unsigned int shift = MAX(line_shift, MASK_SHIFT) - MASK_SHIFT;
	uint64_t mask = BIT(line_shift) - 1;

	return UINT64_MAX << ((first & mask) >> shift) &
	       UINT64_MAX >> (63 - ((MIN(last, first | mask) & mask) >> shift));
}

void tracker_use_lines(struct tracker *tracker, struct access_slot *slot, const struct code *code,
		       const struct stretch *stretch, const struct lru_front *l1d, uint64_t address)
{
	const struct code_access *access = &code->accesses.items[slot - tracker->slots.items];
	unsigned int shift = tracker->line_shift;

	for (uint64_t place = address; address && place - address < access->size;
	     place = ((place >> shift) + 1) << shift) {
		uint64_t line = place >> shift;
		uint64_t bytes = bytes_of(shift, place, add_saturating(address, access->size - 1u));
		struct fetched_line *way = &tracker->ways[lru_front_hint(l1d, line)];

		if (way->line != line) {
			if (way->touch)
				count_line(tracker, way);
			*way = (struct fetched_line){ line, .touch = slot->touch };
		}
		if (access->flags & STREAM_PREFETCHES)
			continue;
		way->used |= bytes;
		if (!tracker->watches_sharing)
			continue;
		if (slot->line != line) {
			if (tracker_skips_move(slot))
				continue;
			slot->use = find_use(tracker, slot, stretch, access, line);
			slot->line = line;
			if (sharing_is_partial(&tracker->sharing,
					       stretch->address + access->offset))
				slot->n_to_skip = MOVES_PER_LOOKUP - 1;
		}
		if (slot->use)
			sharing_count(&tracker->sharing, slot->use, bytes, tracker->memory.clock);
	}
}
