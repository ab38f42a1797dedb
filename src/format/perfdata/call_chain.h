/* The stack that the kernel recorded with a sample. */
#ifndef PMUINFO_FORMAT_PERFDATA_CALL_CHAIN_H
#define PMUINFO_FORMAT_PERFDATA_CALL_CHAIN_H

#include "codec/perf_record.h"
#include "model/sample.h"

#define CALL_CHAIN_MAX_ADDRESSES (PERF_RECORD_MAX_BYTES / sizeof(uint64_t) + 1)

/* Gives the sample its addresses, which it borrows, and says whether they were cut. */
void call_chain_read(const struct perf_record *record, const struct perf_event_attr *attr,
		     struct perf_sample *raw, uint64_t addresses[CALL_CHAIN_MAX_ADDRESSES],
		     struct sample *sample);

#endif
