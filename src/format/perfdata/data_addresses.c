#include "format/perfdata/data_addresses.h"

#define MAX_INSTRUCTION_BYTES 15

bool data_addresses_are_in(const struct perf_event_attr *attr, const struct origin *origin)
{
	return attr->sample_type & PERF_SAMPLE_ADDR &&
	       data_event_has_addresses(attr, origin->cpu_id);
}

bool data_addresses_read(const struct perf_record *record, const struct perf_event_attr *attr,
			 const struct perf_sample *raw, const struct origin *origin,
			 struct data_access *out)
{
	uint64_t address = raw->stamp.address, mask;
	struct cursor registers = raw->registers;

	if (!address || !data_addresses_are_in(attr, origin) ||
	    (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) > PERF_RECORD_MISC_USER ||
	    address - raw->ip < MAX_INSTRUCTION_BYTES)
		return false;
	*out = (struct data_access){ .address = address,
				     .operation = data_operation_of(attr, raw->data_source),
				     .source = raw->data_source,
				     .latency_cycles = raw->latency_cycles };
	mask = attr->sample_regs_user & data_stack_pointer_mask(origin->arch);
	if (mask) {
		cursor_take(&registers,
			    sizeof(uint64_t) * (size_t)__builtin_popcountll(attr->sample_regs_user &
									    (mask - 1)));
		out->stack_pointer = cursor_u64(&registers);
	}
	return true;
}
