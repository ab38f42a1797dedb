#include "format/perfdata/sched_records.h"

#include "base/compat.h"
#include "format/perfdata/layout.h"

struct sched_event sched_records_read_gap(const struct perf_record *record, uint64_t time_ns)
{
	bool starts = record->type == PERF_RECORD_OUR_GAP;

	return (struct sched_event){ starts ? SCHED_CHANGE_GAP : SCHED_CHANGE_RESUMED, -1, -1, -1,
				     time_ns };
}

struct sched_event sched_records_read_switch(const struct perf_record *record,
					     const struct perf_event_attr *attr)
{
	enum sched_change change = SCHED_CHANGE_RUNS;
	struct perf_stamp stamp;

	perf_record_stamp(record, attr, &stamp);
	if (record->misc & PERF_RECORD_MISC_SWITCH_OUT)
		change = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? SCHED_CHANGE_PREEMPTED
									    : SCHED_CHANGE_BLOCKS;
	return (struct sched_event){ change, stamp.pid, stamp.tid, stamp.cpu, stamp.time_ns };
}

bool sched_records_read_sample(struct perf_sample *raw, uint32_t wakee_offset,
			       struct sched_event *out)
{
	uint32_t change = wakee_offset ? SCHED_CHANGE_WOKEN : cursor_u32(&raw->raw);
	int32_t tid;

	cursor_take(&raw->raw, wakee_offset);
	tid = (int32_t)cursor_u32(&raw->raw);
	if (raw->raw.failed || change > SCHED_CHANGE_RESUMED)
		return false;
	*out = (struct sched_event){ (enum sched_change)change, -1, tid, raw->stamp.cpu,
				     raw->stamp.time_ns };
	return true;
}
