/* What the scheduler did, from the records and samples that say so. */
#ifndef PMUINFO_FORMAT_PERFDATA_SCHED_RECORDS_H
#define PMUINFO_FORMAT_PERFDATA_SCHED_RECORDS_H

#include "codec/perf_record.h"
#include "model/sched.h"

/* From our record of a gap, or of its end. */
struct sched_event sched_records_read_gap(const struct perf_record *record, uint64_t time_ns);

struct sched_event sched_records_read_switch(const struct perf_record *record,
					     const struct perf_event_attr *attr);

/*
 * From a sample of the tracepoint of wake-ups, or with no `wakee_offset` of PERFDATA_SCHED_EVENT.
 * False if it is malformed.
 */
bool sched_records_read_sample(struct perf_sample *raw, uint32_t wakee_offset,
			       struct sched_event *out);

#endif
