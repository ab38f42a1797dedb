/* What the replay's loop leaves for later: turning its counts into costs, and into tallies. */
#ifndef PMUINFO_SIMULATE_REPLAY_SETTLE_H
#define PMUINFO_SIMULATE_REPLAY_SETTLE_H

#include "simulate/replay/replay.h"

/* A stretch's first run since it was settled, or in another node. False if it is too short. */
bool settle_enter_stretch(struct replay *replay, struct stretch *stretch, uint32_t head,
			  uint32_t node);

/* Only with an attribution. `offset` is of a byte of the instruction that had the outcome. */
void settle_attribute(struct replay *replay, const struct stretch *stretch, size_t offset,
		      unsigned int outcome);

#endif
