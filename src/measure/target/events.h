/* The events that were named for a target. */
#ifndef PMUINFO_MEASURE_TARGET_EVENTS_H
#define PMUINFO_MEASURE_TARGET_EVENTS_H

#include "catalog/catalog.h"
#include "model/target.h"

/* Appends the requests of each list. Fails if one's inherit terms contradict the target. */
enum pmuinfo_status target_resolve_events(const struct target *target, struct catalog *catalog,
					  const struct strings *lists, struct requests *out,
					  struct pmuinfo_error *err);

/* Several times all the events of a CPU, or all the tracepoints of a kernel. */
#define TARGET_MAX_EVENTS 20000

enum pmuinfo_status target_check_event_count(const struct requests *requests,
					     struct pmuinfo_error *err);

#endif
