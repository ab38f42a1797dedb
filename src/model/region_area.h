/*
 * The memory that `stat --regions` shares with libpmuinfo in the measured program. stat writes the
 * header and the events. Each thread then appends blocks, and alone changes them, so whatever it
 * has finished is there however the program ends. Nothing in it is ever stored.
 */
#ifndef PMUINFO_MODEL_REGION_AREA_H
#define PMUINFO_MODEL_REGION_AREA_H

#include "base/arena.h"
#include "model/event.h"
#include "model/reading.h"

#define REGION_AREA_VARIABLE "PMUINFO_REGIONS"
/* Change it with any of these structs: a library of another layout then records nothing. */
#define REGION_AREA_MAGIC UINT64_C(0x3230474552554d50) /* "PMUREG02" */
#define REGION_AREA_BYTES (256 * MIB)

#define REGION_MAX_NAME_BYTES 255
#define REGION_MAX_DEPTH 256
#define REGION_MAX_REQUESTS 256
/* Threads never write to one cache line. */
#define REGION_BLOCK_ALIGNMENT 64

struct region_event {
	uint32_t request;
	uint32_t braces;
	char name[64];
	union {
		PERF_ATTR_MEMBERS;
		uint8_t attr_room[256];
	};
	struct event_constraint constraint;
	uint8_t modes_given;
	uint8_t most_precise;
	uint8_t weak;
	uint8_t pmu_present;
	uint32_t pmu_kind;
	uint32_t pmu_type;
	uint32_t n_general_counters;
	uint32_t n_fixed_counters;
	char pmu_name[64];
	char pmu_cpus[1024];
};

struct region_area {
	uint64_t magic;
	uint64_t first_block; /* an offset from the header, as all references are */
	_Atomic uint64_t used_bytes;
	_Atomic uint64_t n_dropped;	  /* calls past a limit, or with no memory */
	_Atomic uint64_t n_dropped_spans; /* calls that were counted, but not timed */
	uint16_t keeps_time;		  /* reading the clock is spared unless it is wanted */
	uint16_t keeps_spans;
	uint32_t n_requests;
	uint64_t n_events;
	struct region_event events[];
};

static inline uint64_t region_area_offset(const struct region_area *area, const void *block)
{
	return (uint64_t)((const char *)block - (const char *)area);
}

enum region_block_kind {
	REGION_BLOCK_UNWRITTEN,
	REGION_BLOCK_THREAD,
	REGION_BLOCK_NODE,
	REGION_BLOCK_SPANS,
};

struct region_block {
	uint32_t kind;
	uint32_t size_bytes;
};

struct region_thread {
	struct region_block block;
	int32_t pid;
	int32_t tid;
	char comm[16];
	struct region_verdict {
		uint32_t status;      /* enum count_status, apart from multiplexing */
		char text[154];	      /* cause_text(), or empty */
		uint8_t cause;	      /* enum cause_kind */
		uint8_t lacking_type; /* other core types count it; its enabled time is its own */
	} verdicts[];		      /* one for each of the area's events */
};

struct region_sum {
	uint64_t raw;
	uint64_t enabled_ns;
	uint64_t running_ns;
};

/* One path in one thread. */
struct region_node {
	struct region_block block;
	uint64_t thread;
	uint64_t parent; /* 0 at the top */
	uint64_t n_begun;
	uint64_t n_ended;
	uint64_t n_cut;	  /* of those ended: by an outer region's end, or the thread's */
	uint64_t n_stray; /* ends that had no begin */
	char name[REGION_MAX_NAME_BYTES + 1];
	/* By event, then one more whose `raw` is the elapsed time in ns. */
	struct region_total {
		struct region_sum inclusive;
		struct region_sum self;
	} totals[];
};

/* When calls began and ended, by CLOCK_MONOTONIC. */
struct region_spans {
	struct region_block block;
	uint64_t count;
	struct region_span {
		uint64_t node;
		uint64_t begin_ns;
		uint64_t end_ns;
	} spans[];
};

/* True for those that a thread can count for itself. */
bool region_area_takes(const struct request *request);

/* Sets up zeroed memory of REGION_AREA_BYTES, with those of the requests that it takes. */
enum pmuinfo_status region_area_init(struct region_area *area, const struct requests *requests,
				     bool keep_spans, struct pmuinfo_error *err);

/* The reverse, in the measured program. What it makes is never freed. False if it cannot. */
bool region_area_requests(const struct region_area *area, size_t size_bytes, struct arena *arena,
			  struct requests *out);

/* A zeroed block of at least that size, or NULL. The caller sets its kind last. */
void *region_area_append(struct region_area *area, size_t size_bytes);

#endif
