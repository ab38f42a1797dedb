/* The address of the data that a sample touched. */
#ifndef PMUINFO_FORMAT_PERFDATA_DATA_ADDRESSES_H
#define PMUINFO_FORMAT_PERFDATA_DATA_ADDRESSES_H

#include "codec/perf_record.h"
#include "model/data.h"
#include "model/origin.h"

/* Whether that event's samples have any. */
bool data_addresses_are_in(const struct perf_event_attr *attr, const struct origin *origin);

/* False if the sample has no address, is a guest's, or is of a fault in fetching its own code. */
bool data_addresses_read(const struct perf_record *record, const struct perf_event_attr *attr,
			 const struct perf_sample *raw, const struct origin *origin,
			 struct data_access *out);

#endif
