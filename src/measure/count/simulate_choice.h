/* Whether to simulate, with which caches, and when to advise it. */
#ifndef PMUINFO_MEASURE_COUNT_SIMULATE_CHOICE_H
#define PMUINFO_MEASURE_COUNT_SIMULATE_CHOICE_H

#include "engine/engine.h"
#include "measure/count/events.h"

/* With some choice of caches. */
bool simulate_has_event(const struct request *request);

/* Sets events->simulated, and the caches if they are needed. Its requests are the named ones. */
enum pmuinfo_status simulate_choose(struct count_events *events,
				    const struct count_options *options, struct host *host,
				    struct pmuinfo_error *err);

/*
 * If the engine fails on events that the simulator has, copies that failure to *out and adds the
 * advice to its hint. The first n_named requests are the user's.
 */
void simulate_advise(const struct engine *engine, const struct requests *requests, size_t n_named,
		     const char *advice, struct pmuinfo_error *out);

#endif
