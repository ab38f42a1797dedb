/* Which data a sample touched: as it was recorded, and by name. */
#ifndef PMUINFO_MODEL_DATA_H
#define PMUINFO_MODEL_DATA_H

#include "model/sample.h"

/* The pprof labels that hold a data_name's kind, its name, and its field or else its name. */
#define DATA_KIND_LABEL "data_kind"
#define DATA_NAME_LABEL "data"
#define DATA_FIELD_LABEL "field"

/* Sample types of a simulation: the lines that misses fetched into L1, and what was used of them.
 */
#define DATA_FETCHED_TYPE "fetched-bytes"
#define DATA_USED_TYPE "used-bytes"

/* The type of the accesses to shared lines, and the labels that their samples have besides. */
#define DATA_SHARED_TYPE "shared-accesses"
#define DATA_SHARING_LABEL "sharing"  /* true or false */
#define DATA_LINE_LABEL "cache_line"  /* its address, in hex */
#define DATA_OFFSETS_LABEL "offsets"  /* in the line: "0-7,16-23" */
#define DATA_OPERATION_LABEL "access" /* read or write */
#define DATA_BOUND_LABEL "bound"      /* "at least", on a count that may lack accesses */
/* A thread that reads or writes a line less often is only setting it up, or handing it over. */
#define DATA_SHARING_MIN_ACCESSES 100

/* One block from malloc or its kin, or all those that have the same callers. */
struct heap_block {
	const uint64_t *callers; /* return addresses, innermost first; the allocator's do no harm */
	size_t n_callers;
	uint64_t size; /* that was asked for; of several, their greatest common divisor; or 0 */
	bool sizes_differ;

	/* These tell a header from an array's first element. Both may be 0 if they are not known.
	 */
	uint64_t least_reach; /* the least offset that some instruction never passed */
	uint64_t least_walk;  /* the least offset of any that steps through it, skipping bytes */
};

enum data_operation {
	DATA_ANY_OPERATION, /* it is not known */
	DATA_READ,
	DATA_WRITE,
};

/*
 * One access, or many to one object: those from `address` to `address + span`, a multiple of
 * `stride` apart. So the least address, the greatest, and the greatest common divisor of the
 * differences stand for a loop over an array, and still tell its field.
 *
 * A global variable is found from the mappings of its binary's code. Other memory needs `block`,
 * `path`, `stack_tid` or a mapping that `is_data`.
 */
struct data_access {
	uint64_t address; /* with `block`, the offset in it */
	uint64_t span;
	uint64_t stride;
	const struct heap_block *block; /* NULL unless it is known to be in one */
	const char *path;		/* of the mapping that it is known to be in, or NULL */
	int32_t stack_tid;		/* the thread on whose stack it is known to be, or 0 */
	uint64_t stack_pointer;		/* of the sampled thread, which tells its stack; or 0 */
	enum data_operation operation;
	uint64_t source;	 /* as PERF_SAMPLE_DATA_SRC; or 0 */
	uint32_t latency_cycles; /* or 0 */
};

/* One instruction's accesses to a line that another thread may use meanwhile, one of them writing.
 */
struct data_sharing {
	uint64_t line;	/* its address */
	uint64_t bytes; /* a bit for each unit that it accessed */
	uint32_t unit_bytes;
	uint64_t n_accesses;
	bool writes;
	bool is_true;	 /* the other thread uses some of the same bytes */
	bool is_partial; /* it may have made more */
};

enum data_kind {
	DATA_UNKNOWN,
	DATA_GLOBAL,
	DATA_HEAP,
	DATA_STACK,
	DATA_FILE,
	DATA_ANONYMOUS,
	DATA_KERNEL,
};

/* The text lives as long as the sample's frames. */
struct data_name {
	enum data_kind kind;
	const char *name;  /* "stats", "main (shop.cpp:142)", "[stack of worker]", a path */
	const char *field; /* "stats[].handled", "Order.price"; NULL unless the type tells it */

	/* Of a global variable or a heap block. Between variables, they describe the gap. */
	uint64_t offset; /* of the access's `address` */
	uint64_t size;	 /* 0 if unknown */
};

static inline const char *data_kind_name(enum data_kind kind)
{
	static const char *const names[] = {
		[DATA_UNKNOWN] = "unknown", [DATA_GLOBAL] = "global",
		[DATA_HEAP] = "heap",	    [DATA_STACK] = "stack",
		[DATA_FILE] = "file",	    [DATA_ANONYMOUS] = "anonymous",
		[DATA_KERNEL] = "kernel",
	};

	return names[kind];
}

/* Whether the key is one of the labels above. */
bool data_is_label(const char *key);

/* Whether that CPU's precise samples are PEBS's. Accepts NULL. */
bool data_has_pebs(const char *cpu_id);

/* With PEBS: whether it is mem-loads-aux, which only has to count beside mem-loads. */
bool data_is_auxiliary_event(const struct perf_event_attr *attr);

/* Whether it is one of Intel's events for loads and stores, which PEBS gives an address. */
bool data_is_pebs_memory_event(const struct perf_event_attr *attr);

/* Whether an address other than 0 in that event's samples is one of data. `cpu_id` may be NULL. */
bool data_event_has_addresses(const struct perf_event_attr *attr, const char *cpu_id);

/* From a sample's PERF_SAMPLE_DATA_SRC, which is 0 if it has none, or else from its event. */
enum data_operation data_operation_of(const struct perf_event_attr *attr, uint64_t data_source);

/* The stack pointer's bit among perf's registers, on the machine that uname(2) names so; or 0. */
uint64_t data_stack_pointer_mask(const char *arch);

#endif
