/* Whether events can all be on one PMU's counters at once. */
#ifndef PMUINFO_ENGINE_FIT_H
#define PMUINFO_ENGINE_FIT_H

#include "model/event.h"

#define FIT_MAX_GENERAL 48
#define FIT_MAX_EVENTS 64

/* The events on a PMU's counters. Start with fit_on(); a copy is independent of its original. */
struct fit {
	const struct pmu *pmu;
	unsigned int n_counters; /* general ones */
	unsigned int n_events;
	bool has_alone;
	bool overflowed;
	uint64_t choices[FIT_MAX_EVENTS]; /* for each event, the counters that can count it */
	uint64_t usable;		  /* all of those together */
};

struct fit fit_on(const struct pmu *pmu, unsigned int n_general_counters);

void fit_add(struct fit *fit, const struct event *event);

/* The NMI watchdog counts cycles, on a fixed counter if there is one for them. */
void fit_add_watchdog(struct fit *fit);
bool fit_has_cycle_counter(const struct pmu *pmu);

/* True if each event can have a counter of its own. */
bool fit_holds(const struct fit *fit);

/* The fewest general counters that the events need. */
unsigned int fit_general_needed(const struct fit *fit);

/* From Ice Lake on, topdown events are shares of the slots event, which must lead their group. */
bool fit_is_slots(const struct event *event);
bool fit_is_topdown(const struct event *event);
#define FIT_SLOTS_CONFIG 0x400

#endif
