#include "simulate/replay/replay.h"

#include "simulate/replay/settle.h"

#define INLINE static inline __attribute__((always_inline))
#define APART static __attribute__((noinline))
/* With the model inlined, since calls within it would take a tenth of the time. */
#define APART_WITH_MODEL APART __attribute__((flatten))

#define REPEAT_UNIT_BYTES 64
#define READ_AHEAD_BYTES 1024

/* Those of nearly every machine. */
#define USUAL_LINE_SHIFT 6
#define USUAL_PAGE_SHIFT 12

/* The loop is compiled once for any of these, and again with the usual ones as constants. */
struct variant {
	unsigned int parts;
	bool has_stacks;
	unsigned int data_shift;
	unsigned int page_shift;
	bool checks_splits; /* needed unless lru_front_separates_neighbors() */
	bool has_tracker;
};

/* What the loop keeps in registers. */
struct loop {
	struct variant is;
	struct replay *replay;
	uint64_t clock;
	uint64_t history;
	uint32_t node;
};

struct replay *replay_new(const struct caches *caches, unsigned int parts)
{
	struct replay *replay = calloc(1, sizeof(*replay));

	if (!replay)
		return NULL;
	replay->parts = parts;
	if (!hierarchy_init(&replay->hierarchy, caches, parts)) {
		replay_free(replay);
		return NULL;
	}
	replay->has_usual_lines =
		caches->level[CACHE_L1D].line_bytes == BIT(USUAL_LINE_SHIFT) &&
		caches->level[CACHE_L1_DTLB].line_bytes == BIT(USUAL_PAGE_SHIFT) &&
		lru_front_separates_neighbors(&replay->hierarchy.l1d);
	return replay;
}

void replay_free(struct replay *replay)
{
	if (!replay)
		return;
	code_free(&replay->code);
	array_free(&replay->unsettled);
	hierarchy_release(&replay->hierarchy);
	free(replay);
}

/* Runs are too many for the cursor. Each one's size is checked before any of it is read. */
INLINE uint64_t read_word(const uint8_t *words, size_t index)
{
	uint64_t word;

	memcpy(&word, words + index * sizeof(word), sizeof(word));
	return word;
}

/* Every outcome passes here. `offset` is of a byte of the instruction that had it. */
INLINE void note(struct replay *replay, const struct stretch *stretch, size_t offset,
		 unsigned int outcome)
{
	replay->n_outcomes[outcome]++;
	if (replay->attribution)
		settle_attribute(replay, stretch, offset, outcome);
}

APART_WITH_MODEL uint64_t fetch_in_full(struct replay *replay, const struct stretch *stretch,
					uint64_t clock)
{
	uint64_t line_mask = BIT(replay->hierarchy.l1i.geometry.line_shift) - 1;

	for (uint64_t place = stretch->address; place - stretch->address < stretch->code_bytes;
	     place = (place | line_mask) + 1) {
		unsigned int outcome = hierarchy_fetch(&replay->hierarchy, &clock, place);

		if (outcome)
			note(replay, stretch, place - stretch->address, outcome);
	}
	return clock;
}

/* Most stretches lie in one or two lines, and hit. */
INLINE void fetch(struct loop *loop, const struct stretch *stretch)
{
	struct replay *replay = loop->replay;
	size_t first = lru_front_hint(&replay->hierarchy.l1i, stretch->fetch_lines[0]);
	size_t last = lru_front_hint(&replay->hierarchy.l1i, stretch->fetch_lines[1]);

	if (unlikely((uint32_t)replay->hierarchy.l1i.lines[first] != stretch->fetch_lines[0] ||
		     (uint32_t)replay->hierarchy.l1i.lines[last] != stretch->fetch_lines[1])) {
		loop->clock = fetch_in_full(replay, stretch, loop->clock);
		return;
	}
	replay->hierarchy.l1i.last_uses[first] = ++loop->clock;
	replay->hierarchy.l1i.last_uses[last] = ++loop->clock;
}

APART_WITH_MODEL uint64_t access_in_full(struct replay *replay, const struct stretch *stretch,
					 size_t index, uint64_t address, uint64_t clock)
{
	const struct code_access *defined =
		&replay->code.accesses.items[stretch->first_access + index];
	struct cache_access access = { stretch->address + defined->offset, address, defined->size };
	unsigned int outcome;

	if (!address)
		return clock;
	if (!(defined->flags & STREAM_READS))
		access.kind = defined->flags & STREAM_WRITES ? ACCESS_WRITE : ACCESS_PREFETCH;
	outcome = hierarchy_access(&replay->hierarchy, &clock, &access);
	if (outcome)
		note(replay, stretch, defined->offset, outcome);
	return clock;
}

/* With usual sets, the first byte's hint leads to the last byte's line only if they share it. */
INLINE void access_data(struct loop *loop, const struct stretch *stretch, size_t index,
			uint64_t address, size_t last_byte)
{
	struct replay *replay = loop->replay;
	bool has_tlb = loop->is.parts & PART_DTLB;
	uint64_t line = (address + last_byte) >> loop->is.data_shift;
	uint64_t page = address >> loop->is.page_shift;
	size_t line_way = lru_front_hint(&replay->hierarchy.l1d, address >> loop->is.data_shift);
	size_t page_way = lru_front_hint(&replay->hierarchy.l1_dtlb, page);

	if (unlikely(replay->hierarchy.l1d.lines[line_way] != line ||
		     (loop->is.checks_splits && address >> loop->is.data_shift != line) ||
		     (has_tlb && replay->hierarchy.l1_dtlb.lines[page_way] != page))) {
		loop->clock = access_in_full(replay, stretch, index, address, loop->clock);
		return;
	}
	replay->hierarchy.l1d.last_uses[line_way] = ++loop->clock;
	if (has_tlb)
		replay->hierarchy.l1_dtlb.last_uses[page_way] = loop->clock;
}

/* Another object is often a cold one. The host then waits for it and for its sets at once. */
APART void fill_slot(struct replay *replay, struct access_slot *slot, const struct stretch *stretch,
		     uint64_t address)
{
	lru_back_prepare(&replay->hierarchy.l2, address);
	lru_back_prepare(&replay->hierarchy.llc, address);
	tracker_fill_slot(replay->tracker, slot, &replay->code, stretch, address);
}

INLINE void access_tracked_data(struct loop *loop, const struct stretch *stretch,
				const uint8_t *words)
{
	struct replay *replay = loop->replay;
	struct tracker *tracker = replay->tracker;
	const struct code_access *defined = replay->code.accesses.items + stretch->first_access;
	struct access_slot *slot = tracker->slots.items + stretch->first_access;

	for (size_t i = 0; i < stretch->n_accesses; i++, defined++, slot++) {
		uint64_t address = read_word(words, i);

		if (unlikely(!tracker_slot_covers(tracker, slot, address)))
			fill_slot(replay, slot, stretch, address);
		replay->touch = tracker_count(tracker, slot, address);
		access_data(loop, stretch, i, address, defined->size - 1u);
		if (unlikely(loop->is.data_shift != USUAL_LINE_SHIFT ||
			     !tracker_use_line(tracker, slot, &replay->hierarchy.l1d, address,
					       defined)))
			tracker_use_lines(tracker, slot, &replay->code, stretch,
					  &replay->hierarchy.l1d, address);
	}
}

INLINE void access_all_data(struct loop *loop, const struct stretch *stretch, const uint8_t *words)
{
	size_t n_accesses = stretch->n_accesses, i;
	const struct code_access *defined;

#pragma GCC unroll 8
	for (i = 0; i < CODE_N_USUAL_ACCESSES; i++) {
		if (i == n_accesses)
			return;
		access_data(loop, stretch, i, read_word(words, i), stretch->last_bytes[i]);
	}
	defined = loop->replay->code.accesses.items + stretch->first_access;
	for (; i < stretch->n_accesses; i++)
		access_data(loop, stretch, i, read_word(words, i), defined[i].size - 1u);
}

/* Valgrind takes a round for each byte or word, where a CPU moves whole lines. */
APART void count_repeated(struct replay *replay, const struct stretch *stretch,
			  const uint8_t *addresses)
{
	const struct code_access *accesses = replay->code.accesses.items + stretch->first_access;
	size_t offset = code_offsets(&replay->code, stretch)[stretch->n_instructions - 1];

	for (size_t i = stretch->n_accesses; i-- > 0 && accesses[i].offset == offset;) {
		uint64_t address = read_word(addresses, i);
		uint64_t *last = &replay->last_repeated[(stretch->n_accesses - i) % 2];
		bool goes_on =
			address - *last == accesses[i].size || *last - address == accesses[i].size;

		if (!goes_on || address / REPEAT_UNIT_BYTES != *last / REPEAT_UNIT_BYTES) {
			if (replay->tracker)
				replay->touch =
					replay->tracker->slots.items[stretch->first_access + i]
						.touch;
			note(replay, stretch, offset,
			     accesses[i].flags & STREAM_WRITES ? OUTCOME_REPEATED_STORE
							       : OUTCOME_REPEATED_LOAD);
		}
		*last = address;
	}
}

INLINE void predict(struct loop *loop, const struct stretch *stretch, const uint8_t *words)
{
	struct replay *replay = loop->replay;

	if (stretch->branch == STREAM_RETURN) {
		if (unlikely(predictor_return(&replay->predictor,
					      read_word(words, stretch->n_accesses))))
			note(replay, stretch, stretch->code_bytes, OUTCOME_RETURN_MISS);
		return;
	}
	if (stretch->branch != STREAM_INDIRECT_JUMP)
		predictor_call(&replay->predictor, stretch->address + stretch->code_bytes);
	if (stretch->branch != STREAM_CALL &&
	    predictor_indirect(&replay->predictor, &loop->history, stretch->predictor_key,
			       read_word(words, stretch->n_accesses)))
		note(replay, stretch, stretch->code_bytes, OUTCOME_INDIRECT_MISS);
}

static uint32_t follow_stack(struct replay *replay, const struct stretch *stretch,
			     const uint8_t *words)
{
	struct calls *calls = &replay->attribution->calls;
	bool has_target = stream_has_target(stretch->branch);
	uint64_t target = has_target ? read_word(words, stretch->n_accesses) : stretch->callee;
	uint64_t sp = read_word(words, stretch->n_accesses + has_target);

	if (stretch->branch == STREAM_RETURN)
		call_stack_return(replay->stack, calls, target, sp);
	else if (stretch->branch == STREAM_INDIRECT_JUMP)
		call_stack_jump(replay->stack, calls, target, sp, stretch->sets_sp);
	else
		call_stack_call(replay->stack, calls, stretch->address + stretch->code_bytes, sp,
				target);
	return replay->stack->node;
}

INLINE void run(struct loop *loop, struct stretch *stretch, size_t taken, const uint8_t *words)
{
	struct replay *replay = loop->replay;

	stretch->n_runs[taken]++;
	if (loop->is.parts & PART_FETCH)
		fetch(loop, stretch);
	/* The tracker must see a `rep`'s accesses before they are counted. */
	if (loop->is.has_tracker)
		access_tracked_data(loop, stretch, words);

	if (likely(stretch->branch == STREAM_CONDITIONAL)) {
		if ((loop->is.parts & PART_PREDICTOR) &&
		    predictor_conditional(&replay->predictor, &loop->history,
					  stretch->predictor_key, taken))
			note(replay, stretch, stretch->code_bytes, OUTCOME_CONDITIONAL_MISS);
	} else if (stream_has_sp(stretch->branch)) {
		if (loop->is.parts & PART_PREDICTOR)
			predict(loop, stretch, words);
		if (loop->is.has_stacks)
			loop->node = follow_stack(replay, stretch, words);
	} else if (unlikely(stretch->branch == STREAM_REPEAT)) {
		count_repeated(replay, stretch, words);
	}
	if (!loop->is.has_tracker)
		access_all_data(loop, stretch, words);
}

INLINE size_t run_all(struct replay *replay, const uint8_t *data, size_t size, struct variant is)
{
	struct loop loop = { is, replay, replay->clock, replay->history,
			     is.has_stacks ? replay->stack->node : STACK_TREE_NO_NODE };
	const uint8_t *next = data;
	size_t n_left = size;

	while (n_left >= sizeof(uint32_t)) {
		const uint8_t *words = next + sizeof(uint32_t);
		struct stretch *stretch;
		size_t number, run_bytes, taken;
		uint32_t head;

		/* The stream is still in the cache of the CPU that wrote it. */
		__builtin_prefetch((const void *)((uintptr_t)next + READ_AHEAD_BYTES));
		memcpy(&head, next, sizeof(head));
		/* With the size from the run, the host goes on while it waits for the stretch. */
		run_bytes = head % STREAM_STRETCH_UNIT & ~1u;
		number = head / STREAM_STRETCH_UNIT;
		if (unlikely(number >= replay->code.stretches.count || run_bytes > n_left))
			break;
		stretch = &replay->code.stretches.items[number];
		taken = head - stretch->head;
		if (unlikely(taken > 1 || (is.has_stacks && stretch->node != loop.node))) {
			if (!settle_enter_stretch(replay, stretch, head, loop.node))
				break;
			taken = head % 2;
		}
		next += run_bytes;
		n_left -= run_bytes;
		run(&loop, stretch, taken, words);
	}
	replay->clock = loop.clock;
	replay->history = loop.history;
	return (size_t)(next - data);
}

APART size_t run_usual(struct replay *replay, const uint8_t *data, size_t size)
{
	return run_all(replay, data, size,
		       (struct variant){ PARTS_ALL, false, USUAL_LINE_SHIFT, USUAL_PAGE_SHIFT });
}

APART size_t run_usual_with_stacks(struct replay *replay, const uint8_t *data, size_t size)
{
	return run_all(replay, data, size,
		       (struct variant){ PARTS_ALL, true, USUAL_LINE_SHIFT, USUAL_PAGE_SHIFT });
}

APART size_t run_usual_parts(struct replay *replay, const uint8_t *data, size_t size)
{
	return run_all(replay, data, size,
		       (struct variant){ replay->parts, replay->attribution, USUAL_LINE_SHIFT,
					 USUAL_PAGE_SHIFT });
}

APART size_t run_usual_with_data(struct replay *replay, const uint8_t *data, size_t size)
{
	return run_all(replay, data, size,
		       (struct variant){ replay->parts, true, USUAL_LINE_SHIFT, USUAL_PAGE_SHIFT,
					 .has_tracker = true });
}

APART size_t run_any(struct replay *replay, const uint8_t *data, size_t size)
{
	const struct hierarchy *hierarchy = &replay->hierarchy;

	return run_all(replay, data, size,
		       (struct variant){ replay->parts, replay->attribution,
					 hierarchy->l1d.geometry.line_shift,
					 hierarchy->l1_dtlb.geometry.line_shift,
					 .checks_splits = true, .has_tracker = replay->tracker });
}

bool replay_runs(struct replay *replay, const uint8_t *data, size_t size, size_t *n_taken)
{
	if (!array_reserve(&replay->unsettled,
			   replay->code.stretches.count - replay->unsettled.count))
		return false;
	if (replay->tracker && !tracker_reserve(replay->tracker, &replay->code))
		return false;
	if (!replay->has_usual_lines)
		*n_taken = run_any(replay, data, size);
	else if (replay->tracker)
		*n_taken = run_usual_with_data(replay, data, size);
	else if (replay->parts != PARTS_ALL)
		*n_taken = run_usual_parts(replay, data, size);
	else if (replay->attribution)
		*n_taken = run_usual_with_stacks(replay, data, size);
	else
		*n_taken = run_usual(replay, data, size);
	return !replay->attribution || !attribution_failed(replay->attribution);
}
