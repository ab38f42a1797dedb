#include "simulate/replay/settle.h"

/* No code is at the lowest addresses. */
#define NO_CODE_LINE 0

static uint32_t number_of(const struct replay *replay, const struct stretch *stretch)
{
	return (uint32_t)(stretch - replay->code.stretches.items);
}

void settle_attribute(struct replay *replay, const struct stretch *stretch, size_t offset,
		      unsigned int outcome)
{
	const uint16_t *offsets = code_offsets(&replay->code, stretch);
	struct tally_key key = { stretch->node, number_of(replay, stretch),
				 (uint8_t)(stretch->n_instructions - 1), (uint8_t)outcome };

	if (replay->tracker && (outcome < OUTCOME_FETCH || outcome >= OUTCOME_REPEATED_LOAD)) {
		key.touch = replay->touch;
		replay->attribution->touches.items[key.touch].n_misses +=
			outcome < OUTCOME_FETCH && (outcome & OUTCOME_LEVELS);
	}
	while (!key.touch && offsets[key.instruction] > offset)
		key.instruction--;
	tallies_add(&replay->attribution->tallies, key, 1);
}

static void attribute_runs(struct replay *replay, struct stretch *stretch)
{
	struct tally_key key = { .node = stretch->node, .stretch = number_of(replay, stretch) };

	for (unsigned int taken = 0; taken < 2; taken++) {
		uint32_t n_runs = stretch->n_runs[taken] - stretch->n_attributed[taken];

		key.what = (uint8_t)(TALLY_RUN + taken);
		if (n_runs)
			tallies_add(&replay->attribution->tallies, key, n_runs);
		stretch->n_attributed[taken] = stretch->n_runs[taken];
	}
	if (replay->tracker)
		tracker_tally(replay->tracker, stretch);
}

/* With three lines or more, the last is given as NO_CODE_LINE, so that the replay checks them all.
 */
static void set_fetch_lines(struct stretch *stretch, unsigned int shift)
{
	uint64_t first = stretch->address >> shift;
	uint64_t last = (stretch->address + stretch->code_bytes - 1) >> shift;

	stretch->fetch_lines[0] = (uint32_t)first;
	stretch->fetch_lines[1] = last - first > 1 ? NO_CODE_LINE : (uint32_t)last;
}

bool settle_enter_stretch(struct replay *replay, struct stretch *stretch, uint32_t head,
			  uint32_t node)
{
	if (head % STREAM_STRETCH_UNIT < stretch->run_bytes)
		return false;
	if (stretch->head == CODE_NO_HEAD) {
		replay->unsettled.items[replay->unsettled.count++] = number_of(replay, stretch);
		set_fetch_lines(stretch, replay->hierarchy.l1i.geometry.line_shift);
	} else if (replay->attribution) {
		attribute_runs(replay, stretch);
	}
	stretch->head = head & ~1u;
	stretch->node = node;
	return true;
}

void replay_settle(struct replay *replay, struct costs *costs)
{
	array_for_each(number, &replay->unsettled) {
		struct stretch *stretch = &replay->code.stretches.items[*number];

		code_add_costs(stretch, (uint64_t[]){ stretch->n_runs[0], stretch->n_runs[1] },
			       costs);
		if (replay->attribution)
			attribute_runs(replay, stretch);
		stretch->head = CODE_NO_HEAD;
		stretch->node = STACK_TREE_NO_NODE;
		memset(stretch->n_runs, 0, sizeof(stretch->n_runs));
		memset(stretch->n_attributed, 0, sizeof(stretch->n_attributed));
	}
	replay->unsettled.count = 0;
	if (replay->attribution)
		tallies_flush(&replay->attribution->tallies);
	for (unsigned int outcome = 0; outcome < N_OUTCOMES; outcome++) {
		if (!replay->n_outcomes[outcome])
			continue;
		outcome_add_costs(outcome, replay->n_outcomes[outcome], costs);
		replay->n_outcomes[outcome] = 0;
	}
}
