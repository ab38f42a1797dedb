/*
 * Entries of event tables: pmu-db's, the user's and imported ones. Their strings belong to whatever
 * made them, and are empty rather than NULL.
 */
#ifndef PMUINFO_MODEL_DEFINITION_H
#define PMUINFO_MODEL_DEFINITION_H

#include <stdbool.h>
#include <stdint.h>

struct def_origin {
	const char *source;  /* "pmu-db", "user", or an import's kind: "linux", "intel", "arm" */
	const char *version; /* of the vendor's table */
	const char *file;    /* that the entry came from */
};

enum event_def_flag {
	EVENT_DEF_ALONE = 1 << 0,	 /* no other general counter may run beside it */
	EVENT_DEF_PRECISE = 1 << 1,	 /* can be sampled precisely */
	EVENT_DEF_PRECISE_ONLY = 1 << 2, /* works only when sampled precisely */
	EVENT_DEF_DATA_ADDRESS = 1 << 3, /* a precise sample has the data's address */
	EVENT_DEF_DEPRECATED = 1 << 4,
	EVENT_DEF_EXPERIMENTAL = 1 << 5, /* the vendor has not validated it */
	EVENT_DEF_PER_PACKAGE = 1 << 6,
	EVENT_DEF_UNUSABLE = 1 << 7, /* listed, but never to be encoded: the note says why */
};

struct event_def {
	const char *name; /* in the source's own case: "L2_RQSTS.MISS", "l2-misses" */
	const char *pmu;  /* as in struct cpu_pmu */
	/* What perf takes between slashes: "event=0x24,umask=0x3f". May set config or config1. */
	const char *terms;
	const char *native; /* for a portable or generic name, the vendor's name for the event */
	const char *compat; /* a pattern that the PMU's "identifier" in sysfs must match */

	uint64_t counters; /* a bit for each general counter that can count it; 0 if not known */
	int fixed_counter; /* the fixed counter that the source assigns to it, or -1 */
	unsigned int flags;
	uint64_t period; /* the sampling period that the source suggests, or 0 */
	double scale;	 /* a count times this is in @unit; 1 for most */
	const char *unit;

	const char *topic; /* "cache", "pipeline" */
	const char *description;
	const char *details; /* a longer description */
	const char *note;    /* errata and other caveats */
	struct def_origin origin;
};

/* When a metric's events must not be put in one group. These are perf's MetricConstraint. */
enum metric_grouping {
	METRIC_GROUP_ALWAYS,
	METRIC_GROUP_NEVER,
	METRIC_GROUP_UNLESS_WATCHDOG,
	METRIC_GROUP_UNLESS_SMT,
};

struct metric_def {
	const char *name;
	const char *pmu;     /* the core type that it is for, such as "cpu_atom"; empty for any */
	const char *formula; /* in the syntax of perf's MetricExpr */
	double scale;	     /* the formula's value times this is in @unit */
	const char *unit;
	const char *groups;    /* separated by ';' */
	const char *threshold; /* a formula that is true when the value deserves attention */
	enum metric_grouping grouping;
	const char *compat; /* as in struct event_def */

	const char *description;
	const char *details;
	const char *note;
	struct def_origin origin;
};

/* Starting points that keep the promises above. */
extern const struct event_def event_def_blank;
extern const struct metric_def metric_def_blank;

#endif
