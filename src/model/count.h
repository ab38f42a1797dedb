/* One row of results: the value of an event or metric, and what it covers. */
#ifndef PMUINFO_MODEL_COUNT_H
#define PMUINFO_MODEL_COUNT_H

#include "base/arena.h"
#include "base/array.h"
#include "model/cause.h"
#include "model/reading.h"

enum count_kind {
	COUNT_EVENT,
	COUNT_METRIC,
};

enum count_scope {
	SCOPE_TOTAL,
	SCOPE_CPU,
	SCOPE_CORE,
	SCOPE_SOCKET,
	SCOPE_NODE,
	SCOPE_THREAD,
	SCOPE_PROCESS,
};

#define COUNT_NO_RANK UINT32_MAX

/* How the ranks of a job differ in one event or metric. */
struct count_spread {
	uint32_t n_ranks;	  /* that have a value; with none, the rest is meaningless */
	enum count_status status; /* the worst of those values' */
	double min;
	double mean;
	double max;
	uint32_t min_rank; /* COUNT_NO_RANK for the 0 of ranks that lack a region */
	uint32_t max_rank;
};

/* How far the maximum is above the mean. False if that has no meaning. */
bool count_imbalance(const struct count_spread *spread, double *percent);

/* All zeros is an event's total of 0. NULL text, and a number whose has_ is false, are empty. */
struct count {
	const char *event;
	enum count_kind kind;
	enum count_status status;

	/* Meaningless unless count_status_has_value(status). Whole counts stay exact. */
	bool is_real;
	uint64_t whole;
	double real;
	const char *unit;

	bool has_reading; /* false for metrics, and for events that were never opened */
	uint64_t raw;
	bool has_times;
	uint64_t enabled_ns;
	uint64_t running_ns;

	/* An empty pmu, cgroup, region, time, run or rank means all of them together. */
	const char *pmu;
	enum count_scope scope;
	const char *id; /* which CPU, core, socket, node or task */
	const char *comm;
	const char *cgroup;
	const char *region; /* the nested path */
	bool self;	    /* the region's exclusive count */
	bool has_time;
	uint64_t time_ns; /* the end of the interval, since counting began */
	uint32_t run;	  /* from 1 */

	const char *host;
	const char *model;
	bool has_rank;
	uint32_t rank;
	uint32_t ranks; /* 0 if unknown */

	const char *command; /* as origin_command_line() gives it */
	const char *method;  /* see model/method.h */
	const char *start;   /* when the measurement began; it tells one result from another */
	uint32_t number;     /* from 1: its place in the result, if it was read from a file */

	const char *formula;
	struct causes causes; /* of the status, and caveats */

	/* A metric with a parent is a node of the top-down tree: see model/topdown.h. */
	const char *parent;
	double threshold;   /* a value above it deserves attention */
	const char *locate; /* the options of record that find where; after "--" goes `command` */

	/* A row that is the mean of repeated runs has their number, and no `run`. */
	uint32_t runs;
	double stddev; /* of the values, if there were several; NaN if it was not saved */

	/* For people and for perf's dialects; no table has columns for these. */
	const char *hint;    /* what to do about the causes */
	const char *beside;  /* a metric's row: the event just before it, which it comments on */
	const char *caption; /* with `beside`: words that stand for both its name and its unit */
	uint32_t n_cpus;     /* that a core, socket or node sums up */
	bool among_cpus;     /* a core's row under -A, by its event's percore term */

	const struct count_spread *spread; /* in a row for all ranks together */
};

/* The event that counts how often a region has ended. */
#define REGION_CALLS "calls"
/* The elapsed time. With a region, a thread and a time, it is one call that ended then. */
#define COUNT_DURATION "duration_time"

/* The warning for saved counts that have only intervals. */
#define COUNT_NO_TOTALS "there are no totals, so the file may have been cut short"

static inline bool count_is_call(const struct count *count)
{
	return count->has_time && count->region;
}

/* True if `row` is of another interval than `last`, or of none. */
bool count_ends_interval(const struct count *last, const struct count *row);

static inline bool count_is_partial_for(const struct count *count, enum cause_kind kind)
{
	return count->status == COUNT_PARTIAL && causes_has(count->causes, kind);
}

/* Adds CAUSE_MULTIPLEXED if the row's status or times show that its value was scaled. */
void count_add_multiplexed(struct count *count, struct arena *arena);

const char *count_scope_name(enum count_scope scope);
bool count_scope_parse(const char *name, enum count_scope *out);

/* Its status may be a worse one. */
static inline bool count_is_simulated(const struct count *count)
{
	return count->status == COUNT_SIMULATED || causes_has(count->causes, CAUSE_SIMULATED);
}

/* True for the 0 of an event whose target never ran there, as on an unused core type. */
static inline bool count_is_idle(const struct count *count)
{
	return count->has_times && !count->enabled_ns && count_status_has_value(count->status) &&
	       !count->raw;
}

/*
 * A run or rank has no row for a region that it never entered. True if it counts as 0 in this
 * row's mean or sum, since it spent nothing there. A metric has no value there instead.
 */
static inline bool count_absent_is_zero(const struct count *count)
{
	return count->region && count->kind == COUNT_EVENT && count_status_has_value(count->status);
}

/* Sets status, value, raw count and times. `scale` is the event's. */
void count_set_tally(struct count *count, const struct tally *tally, double scale);

static inline double count_value(const struct count *count)
{
	return count->is_real ? count->real : (double)count->whole;
}

/* count_value(), but a high rate comes in thousands or more, and then *unit becomes "K/sec". */
double count_short_value(const struct count *count, const char **unit);

/* Running out of memory shows in the arena, which gets the text. */
void count_copy(struct count *copy, const struct count *row, struct arena *arena);

/* Rows that own their text. All zeros is empty. */
struct counts {
	ARRAY(struct count) rows;
	struct arena arena;
};

/* Copies the row and its text. False if out of memory. */
bool counts_add(struct counts *counts, const struct count *row);

/* Leaves it empty and usable. */
void counts_free(struct counts *counts);

#endif
