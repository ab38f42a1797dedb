#include "catalog/machine/generic.h"

#include <strings.h>

#include "base/compat.h"
#include "base/text.h"
#include "model/count.h"

#define HARDWARE(name, alias, id, description)                                         \
	{                                                                              \
		name, alias, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id, NULL, description \
	}
#define SOFTWARE(name, alias, id, unit, description)                   \
	{                                                              \
		name, alias, PERF_TYPE_SOFTWARE, id, unit, description \
	}
#define TOOL(name, id, description)                                  \
	{                                                            \
		name, NULL, GENERIC_TYPE_TOOL, id, "ns", description \
	}

#define CACHE_CONFIG(cache, operation, result) ((cache) | (operation) << 8 | (result) << 16)
#define CACHE(name, cache, operation, result, description)                 \
	{                                                                  \
		name, NULL, PERF_TYPE_HW_CACHE,                            \
			CACHE_CONFIG(PERF_COUNT_HW_CACHE_##cache,          \
				     PERF_COUNT_HW_CACHE_OP_##operation,   \
				     PERF_COUNT_HW_CACHE_RESULT_##result), \
			NULL, description                                  \
	}
#define LOADS(name, cache, what)                                     \
	CACHE(name "-loads", cache, READ, ACCESS, "Reads of " what), \
		CACHE(name "-load-misses", cache, READ, MISS, "Reads that missed " what)
#define STORES(name, cache, what)                                       \
	CACHE(name "-stores", cache, WRITE, ACCESS, "Writes to " what), \
		CACHE(name "-store-misses", cache, WRITE, MISS, "Writes that missed " what)
#define PREFETCHES(name, cache, what)                                                \
	CACHE(name "-prefetches", cache, PREFETCH, ACCESS, "Prefetches into " what), \
		CACHE(name "-prefetch-misses", cache, PREFETCH, MISS,                \
		      "Prefetches that missed " what)
#define ALL_ACCESSES(name, cache, what) \
	LOADS(name, cache, what), STORES(name, cache, what), PREFETCHES(name, cache, what)

const struct generic_event generic_events[] = {
	HARDWARE("cycles", "cpu-cycles", CPU_CYCLES, "Core clock cycles, at the current frequency"),
	HARDWARE("instructions", NULL, INSTRUCTIONS, "Instructions retired"),
	HARDWARE("cache-references", NULL, CACHE_REFERENCES,
		 "Cache accesses; the level depends on the CPU"),
	HARDWARE("cache-misses", NULL, CACHE_MISSES, "Cache misses; the level depends on the CPU"),
	HARDWARE("branches", "branch-instructions", BRANCH_INSTRUCTIONS, "Branches retired"),
	HARDWARE("branch-misses", NULL, BRANCH_MISSES, "Mispredicted branches"),
	HARDWARE("ref-cycles", NULL, REF_CPU_CYCLES, "Cycles at the nominal frequency"),
	HARDWARE("bus-cycles", NULL, BUS_CYCLES, "Cycles of the bus or crystal clock"),
	HARDWARE("stalled-cycles-frontend", "idle-cycles-frontend", STALLED_CYCLES_FRONTEND,
		 "Cycles in which the front end supplied nothing"),
	HARDWARE("stalled-cycles-backend", "idle-cycles-backend", STALLED_CYCLES_BACKEND,
		 "Cycles in which the back end accepted nothing"),

	ALL_ACCESSES("L1-dcache", L1D, "the L1 data cache"),
	LOADS("L1-icache", L1I, "the L1 instruction cache"),
	PREFETCHES("L1-icache", L1I, "the L1 instruction cache"),
	ALL_ACCESSES("LLC", LL, "the last-level cache"),
	ALL_ACCESSES("dTLB", DTLB, "the data TLB"),
	LOADS("iTLB", ITLB, "the instruction TLB"),
	LOADS("branch", BPU, "the branch predictor"),
	ALL_ACCESSES("node", NODE, "the local NUMA node's memory"),

	SOFTWARE("task-clock", NULL, PERF_COUNT_SW_TASK_CLOCK, "ns", "Time spent running on a CPU"),
	SOFTWARE("cpu-clock", NULL, PERF_COUNT_SW_CPU_CLOCK, "ns", "Time by each CPU's own timer"),
	SOFTWARE("page-faults", "faults", PERF_COUNT_SW_PAGE_FAULTS, NULL, "Page faults"),
	SOFTWARE("minor-faults", NULL, PERF_COUNT_SW_PAGE_FAULTS_MIN, NULL,
		 "Page faults served from memory"),
	SOFTWARE("major-faults", NULL, PERF_COUNT_SW_PAGE_FAULTS_MAJ, NULL,
		 "Page faults that waited for storage"),
	SOFTWARE("context-switches", "cs", PERF_COUNT_SW_CONTEXT_SWITCHES, NULL,
		 "Times that a task left its CPU"),
	SOFTWARE("cpu-migrations", "migrations", PERF_COUNT_SW_CPU_MIGRATIONS, NULL,
		 "Moves of a task to another CPU"),
	SOFTWARE("cgroup-switches", NULL, PERF_COUNT_SW_CGROUP_SWITCHES, NULL,
		 "Context switches to a task of another cgroup"),
	SOFTWARE("alignment-faults", NULL, PERF_COUNT_SW_ALIGNMENT_FAULTS, NULL,
		 "Unaligned accesses that the kernel completed"),
	SOFTWARE("emulation-faults", NULL, PERF_COUNT_SW_EMULATION_FAULTS, NULL,
		 "Instructions that the kernel emulated"),
	SOFTWARE("dummy", NULL, PERF_COUNT_SW_DUMMY, NULL, "Counts nothing; carries other records"),
	SOFTWARE("bpf-output", NULL, PERF_COUNT_SW_BPF_OUTPUT, NULL,
		 "Counts nothing; carries a BPF program's output"),

	TOOL(COUNT_DURATION, TOOL_DURATION_TIME, "Wall-clock time"),
	TOOL("user_time", TOOL_USER_TIME, "CPU time in user mode"),
	TOOL("system_time", TOOL_SYSTEM_TIME, "CPU time in the kernel"),
	{ NULL },
};

const struct generic_event *generic_find(const char *name)
{
	for (const struct generic_event *event = generic_events; event->name; event++)
		if (text_equal(event->name, name) ||
		    (event->alias && text_equal(event->alias, name)))
			return event;
	return NULL;
}

const struct generic_event *generic_find_code(uint32_t type, uint64_t config)
{
	for (const struct generic_event *event = generic_events; event->name; event++)
		if (event->type == type && event->config == config)
			return event;
	return NULL;
}

/* As arm_pmuv3.c and apple_m1_cpu_pmu.c map them. */
static const struct {
	const char *name;
	const char *aliases[3];
} arm_aliases[] = {
	{ "cycles", { "cpu_cycles", "cycles" } },
	{ "instructions", { "inst_retired", "instructions" } },
	{ "cache-references", { "l1d_cache" } },
	{ "cache-misses", { "l1d_cache_refill" } },
	{ "branches", { "br_retired", "pc_write_retired" } },
	{ "branch-misses", { "br_mis_pred" } },
	{ "bus-cycles", { "bus_cycles" } },
	{ "stalled-cycles-frontend", { "stall_frontend" } },
	{ "stalled-cycles-backend", { "stall_backend" } },
	{ "L1-dcache-loads", { "l1d_cache" } },
	{ "L1-dcache-load-misses", { "l1d_cache_refill" } },
	{ "L1-icache-loads", { "l1i_cache" } },
	{ "L1-icache-load-misses", { "l1i_cache_refill" } },
	{ "LLC-loads", { "ll_cache_rd" } },
	{ "LLC-load-misses", { "ll_cache_miss_rd" } },
	{ "dTLB-loads", { "l1d_tlb" } },
	{ "dTLB-load-misses", { "l1d_tlb_refill" } },
	{ "iTLB-loads", { "l1i_tlb" } },
	{ "iTLB-load-misses", { "l1i_tlb_refill" } },
	{ "branch-loads", { "br_pred" } },
	{ "branch-load-misses", { "br_mis_pred" } },
};

const char *const *generic_arm_aliases(const struct generic_event *event)
{
	static const char *const none[] = { NULL };

	for (size_t i = 0; i < ARRAY_SIZE(arm_aliases); i++)
		if (text_equal(arm_aliases[i].name, event->name))
			return arm_aliases[i].aliases;
	return none;
}

/* By the kernel's numbers. perf also takes "L2" for the last level, which would mislead. */
static const char *const caches[] = {
	"L1-dcache l1-d l1d L1-data",
	"L1-icache l1-i l1i L1-instruction",
	"LLC",
	"dTLB d-tlb Data-TLB",
	"iTLB i-tlb Instruction-TLB",
	"branch bpu btb bpc",
	"node",
	NULL,
};
static const char *const operations[] = {
	"load loads read",
	"store stores write",
	"prefetch prefetches speculative-read speculative-load",
	NULL,
};
static const char *const results[] = { "refs Reference ops access", "misses miss", NULL };

/* Steps over one of the words and the dash after it, and returns its row; or -1. */
static int take_word(const char **text, const char *const *rows)
{
	for (int row = 0; rows[row]; row++) {
		for (const char *word = rows[row]; *word; word += strspn(word, " ")) {
			size_t length = strcspn(word, " ");

			if (strncasecmp(*text, word, length) == 0) {
				const char *end = *text + length;

				if (!end[0] || (end[0] == '-' && end[1])) {
					*text = *end ? end + 1 : end;
					return row;
				}
			}
			word += length;
		}
	}
	return -1;
}

const struct generic_event *generic_find_loosely(const char *name)
{
	int cache, operation, result;

	for (const struct generic_event *event = generic_events; event->name; event++)
		if (text_equal_nocase(event->name, name) ||
		    (event->alias && text_equal_nocase(event->alias, name)))
			return event;

	cache = take_word(&name, caches);
	if (cache < 0)
		return NULL;
	operation = take_word(&name, operations);
	result = take_word(&name, results);
	if (operation < 0)
		operation = take_word(&name, operations);
	if (*name)
		return NULL;
	return generic_find_code(PERF_TYPE_HW_CACHE,
				 (uint64_t)CACHE_CONFIG(cache, MAX(operation, 0), MAX(result, 0)));
}
