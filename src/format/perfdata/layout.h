/* The numbers of the perf.data container, which no installed header declares. */
#ifndef PMUINFO_FORMAT_PERFDATA_LAYOUT_H
#define PMUINFO_FORMAT_PERFDATA_LAYOUT_H

#include "base/util.h"

#define PERFDATA_MAGIC "PERFILE2"
#define PERFDATA_MAGIC_BYTES 8
#define PERFDATA_PIPE_HEADER_BYTES 16
#define PERFDATA_FILE_HEADER_BYTES 104
#define PERFDATA_PIPE_ATTR_BYTES 128
#define PERFDATA_SECTION_BYTES 16
#define PERFDATA_FEATURE_WORDS 4

struct perfdata_section {
	uint64_t offset;
	uint64_t size;
};

enum perfdata_feature {
	PERFDATA_BUILD_ID = 2,
	PERFDATA_HOSTNAME = 3,
	PERFDATA_OSRELEASE = 4,
	PERFDATA_VERSION = 5,
	PERFDATA_ARCH = 6,
	PERFDATA_NRCPUS = 7,
	PERFDATA_CPUDESC = 8,
	PERFDATA_CPUID = 9,
	PERFDATA_CMDLINE = 11,
	PERFDATA_EVENT_DESC = 12,
	PERFDATA_STAT = 19,
	PERFDATA_SAMPLE_TIME = 21,
	PERFDATA_DIR_FORMAT = 24,
	PERFDATA_CLOCK_DATA = 29,
};

/* The recorder's own records, which stand among the kernel's. */
enum perfdata_record {
	PERFDATA_RECORD_ATTR = 64,
	PERFDATA_RECORD_TRACING_DATA = 66,
	PERFDATA_RECORD_BUILD_ID = 67,
	PERFDATA_RECORD_FINISHED_ROUND = 68,
	PERFDATA_RECORD_AUXTRACE = 71,
	PERFDATA_RECORD_EVENT_UPDATE = 78,
	PERFDATA_RECORD_FEATURE = 80,
	PERFDATA_RECORD_COMPRESSED = 81,
	PERFDATA_RECORD_COMPRESSED2 = 83,
};

#define PERFDATA_UPDATE_NAME 2

#define PERFDATA_MISC_BUILD_ID_SIZE BIT(15)
#define PERFDATA_MISC_LOST_BY_FILTER BIT(15)
/* Ours: the sample's stack is cut. Neither the kernel nor perf uses this bit in a sample. */
#define PERFDATA_MISC_CUT_STACK BIT(13)

/*
 * Ours: a dummy event with raw fields holds the scheduler's records that the kernel has no kind
 * for. Its fields are an enum sched_change, a tid and a zero, of 32 bits each.
 */
#define PERFDATA_SCHED_EVENT "sched"

#endif
