/* From requests, a target and a topology to a plan. Pure: it asks the system nothing. */
#ifndef PMUINFO_ENGINE_PLANNER_H
#define PMUINFO_ENGINE_PLANNER_H

#include "base/error.h"
#include "model/plan.h"
#include "model/target.h"
#include "model/topology.h"

/* What x86 has, and most Arm cores for data. They cannot be multiplexed. */
#define PLANNER_BREAKPOINT_SLOTS 4

/* How many general counters a trial found to be usable. */
struct counter_limit {
	const struct pmu *pmu;
	unsigned int n_general;
};

/* Events that a trial found not to run together, for whatever reason. */
struct misfit {
	const struct event **events;
	size_t n_events;
};

struct planner_input {
	const struct requests *requests;
	const struct target *target;
	const struct topology *topology; /* without places, the machine is taken for one package */
	const struct request_set *sets;
	size_t n_sets;
	bool passes;
	bool nmi_watchdog;

	/* Where a PMU's counters are not known: false guesses few, true leaves it to a trial. */
	bool trial_follows;

	/* What trials have taught. */
	const struct pmuinfo_error **failures; /* NULL, or one for each event of each request */
	ARRAY(struct counter_limit) limits;
	ARRAY(struct misfit) misfits;
};

/* Fills an empty *out, which borrows the events and failures; release it even after a failure. */
enum pmuinfo_status planner_make(const struct planner_input *input, struct plan *out,
				 struct pmuinfo_error *err);

/* The kernel counts these itself, so they need no counter and are never multiplexed. */
static inline bool planner_is_software(const struct pmu *pmu)
{
	return pmu->kind == PMU_SOFTWARE || pmu->kind == PMU_TRACEPOINT ||
	       pmu->kind == PMU_BREAKPOINT;
}

/* Their events compete for counters. */
static inline bool planner_has_counters(const struct pmu *pmu)
{
	return pmu->kind == PMU_CORE || pmu->kind == PMU_UNCORE;
}

#endif
