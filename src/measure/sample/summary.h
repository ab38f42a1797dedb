/* The filter that counts a recording's samples and losses, and the notices made from them. */
#ifndef PMUINFO_MEASURE_SAMPLE_SUMMARY_H
#define PMUINFO_MEASURE_SAMPLE_SUMMARY_H

#include "measure/sample/options.h"
#include "model/record.h"

struct event_total {
	const char *name;
	uint64_t period;
	uint64_t frequency;
	uint64_t n_samples;
	uint64_t weight;
};

/* All zeros may be released. Nothing is printed while the command may be using the terminal. */
struct summary {
	struct record_sink sink;
	struct record_sink *next;

	ARRAY(struct event_total) events;
	uint64_t n_samples;
	uint64_t n_cut;
	uint64_t n_lost;
	uint64_t n_throttled;
	uint64_t duration_ns;
	size_t ring_bytes; /* the recorder sets these three at the end */
	bool filled_a_ring;
	bool has_rate_terms; /* an event has its own rate, which -c and -F do not change */
	struct strings notices;
	struct arena arena;
};

void summary_init(struct summary *summary, struct record_sink *next);
void summary_release(struct summary *summary);

/* What the result lacks, and what to do about it. */
void summary_warn(const struct summary *summary, const struct sampling *sampling,
		  struct notifier *notifier);

/* One line with the numbers of samples, losses and throttles. It names `host` unless NULL. */
void summary_tell(const struct summary *summary, const char *host, struct notifier *notifier);

#endif
