/*
 * The branch predictor. A conditional branch goes by the sum of three weights, chosen by its
 * address alone and with the last 11 and 32 outcomes: a hashed perceptron. An indirect one goes
 * where it last went after the same history, else where it last went. Returns have a stack. Direct
 * jumps and calls are never mispredicted.
 *
 * Each function learns the outcome, and returns whether it was mispredicted. The caller keeps the
 * history, which starts at 0.
 */
#ifndef PMUINFO_SIMULATE_MODEL_PREDICTOR_H
#define PMUINFO_SIMULATE_MODEL_PREDICTOR_H

#include "simulate/model/likely.h"
#include "simulate/model/mix.h"

#define PREDICTOR_N_WEIGHTS 16384
#define PREDICTOR_SHORT_HISTORY_BITS 11
#define PREDICTOR_MAX_WEIGHT 15
/* A sum nearer to zero than this is trained even when it is right. */
#define PREDICTOR_MARGIN 4

#define PREDICTOR_N_TARGETS 4096
#define PREDICTOR_TARGET_HISTORY_BITS 20
#define PREDICTOR_N_RETURNS 32

/* All zeros is ready. */
struct predictor {
	int8_t weights[3][PREDICTOR_N_WEIGHTS];
	uint32_t last_targets[PREDICTOR_N_TARGETS];
	struct predictor_target {
		uint32_t tag;
		uint32_t target;
	} targets[PREDICTOR_N_TARGETS];
	uint64_t returns[PREDICTOR_N_RETURNS];
	size_t n_calls; /* less the returns */
};

/* What stands for a branch's address below. */
static inline uint16_t predictor_key(uint64_t address)
{
	return (uint16_t)mix_index(address, PREDICTOR_N_WEIGHTS);
}

static inline void predictor_train(int8_t *weight, int step)
{
	int trained = *weight + step;

	trained = MIN(trained, PREDICTOR_MAX_WEIGHT);
	*weight = (int8_t)MAX(trained, -PREDICTOR_MAX_WEIGHT);
}

static inline bool predictor_conditional(struct predictor *predictor, uint64_t *history, size_t key,
					 bool taken)
{
	size_t recent = *history % BIT(PREDICTOR_SHORT_HISTORY_BITS);
	size_t distant = mix_index_32((uint32_t)*history, PREDICTOR_N_WEIGHTS);
	int8_t *a = &predictor->weights[0][key];
	int8_t *b = &predictor->weights[1][key ^ recent];
	int8_t *c = &predictor->weights[2][key ^ distant];
	/* A negative sum says taken. This is negative if the sum is wrong. */
	int agreement = (*a + *b + *c) ^ -(int)taken;

	*history = *history * 2 + taken;
	if (likely(agreement >= PREDICTOR_MARGIN))
		return false;
	predictor_train(a, 1 - 2 * taken);
	predictor_train(b, 1 - 2 * taken);
	predictor_train(c, 1 - 2 * taken);
	return agreement < 0;
}

static inline bool predictor_indirect(struct predictor *predictor, uint64_t *history, size_t key,
				      uint64_t target)
{
	uint64_t context =
		*history % BIT(PREDICTOR_TARGET_HISTORY_BITS) * PREDICTOR_N_WEIGHTS + key;
	struct predictor_target *entry =
		&predictor->targets[mix_index(context, PREDICTOR_N_TARGETS)];
	uint32_t *last = &predictor->last_targets[key % PREDICTOR_N_TARGETS];
	uint32_t tag = (uint32_t)(context ^ context >> 32);
	bool missed = (entry->tag == tag ? entry->target : *last) != (uint32_t)target;

	/* A branch with one target takes no entry from those that need them. */
	if (missed || *last != (uint32_t)target)
		*entry = (struct predictor_target){ tag, (uint32_t)target };
	*last = (uint32_t)target;
	*history = *history * 16 + mix_index(target, 16);
	return missed;
}

static inline void predictor_call(struct predictor *predictor, uint64_t return_address)
{
	predictor->returns[predictor->n_calls++ % PREDICTOR_N_RETURNS] = return_address;
}

static inline bool predictor_return(struct predictor *predictor, uint64_t target)
{
	return predictor->returns[--predictor->n_calls % PREDICTOR_N_RETURNS] != target;
}

#endif
