/* Which events are sampled, and what the user must be told of them. */
#ifndef PMUINFO_MEASURE_SAMPLE_EVENTS_H
#define PMUINFO_MEASURE_SAMPLE_EVENTS_H

#include "catalog/catalog.h"
#include "format/perfdata/description.h"
#include "measure/sample/coverage.h"
#include "measure/sample/off_cpu_events.h"
#include "measure/sample/options.h"
#include "model/record.h"

/* All zeros may be released. */
struct sample_events {
	struct host *host;
	struct catalog *catalog;
	struct requests requests;
	struct sampling sampling;
	const char *by_cpu_obstacle; /* NULL if tasks are sampled by CPU */
	struct engine *engine;
	const char *fallback; /* what the default is, and why; NULL for cycles, or after -e */
	struct off_cpu_events off_cpu;
	struct arena arena;
};

/* Chooses the events, completes the options for them, and plans them. Borrows the rest. */
enum pmuinfo_status sample_events_plan(struct sample_events *events, struct sample_options *options,
				       struct host *host, struct notifier *notifier,
				       struct pmuinfo_error *err);
void sample_events_release(struct sample_events *events);

/* Once they are open: fails unless every one can be sampled, and adds them to the description. */
enum pmuinfo_status sample_events_describe(struct sample_events *events,
					   struct description *description,
					   struct pmuinfo_error *err);

bool sample_events_sample_kernel(const struct sample_events *events);

/* After the last engine_read(): a notice for each event that missed part of the run. */
enum pmuinfo_status sample_events_send_caveats(struct sample_events *events,
					       struct record_sink *sink, struct pmuinfo_error *err);

/* Sends the count of each event so far. */
enum pmuinfo_status sample_events_send_counts(struct sample_events *events,
					      struct record_sink *sink, struct pmuinfo_error *err);

struct coverages {
	ARRAY_MEMBERS(struct coverage);
};

/* The modes and the count of each of the stream's events. False if out of memory. */
bool sample_events_list_coverage(const struct sample_events *events, struct coverages *out);

#endif
