#include "format/perfdata/call_chain.h"

#include "format/perfdata/layout.h"

/* A guest's or a hypervisor's addresses would be mistaken for the host's, so they are left out. */
static void take_addresses(const struct perf_record *record, struct perf_sample *raw,
			   uint64_t *addresses, struct sample *sample)
{
	unsigned int mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool in_kernel = mode == PERF_RECORD_MISC_KERNEL;
	uint64_t leaf_context = in_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
	uint64_t context = leaf_context;
	bool first = true;

	sample->addresses = addresses;
	sample->n_addresses = 1;
	sample->n_kernel_addresses = in_kernel;
	addresses[0] = mode > PERF_RECORD_MISC_USER ? 0 : raw->ip;

	while (cursor_left(&raw->callchain)) {
		uint64_t address = cursor_u64(&raw->callchain);
		bool is_leaf = first && context == leaf_context;

		if (address >= PERF_CONTEXT_MAX) {
			context = address;
			continue;
		}
		first = false;
		/* With precise sampling the chain's own leaf has skidded, and `ip` has not. */
		if (is_leaf && raw->ip)
			continue;
		if (is_leaf)
			addresses[0] = address;
		else if (context == PERF_CONTEXT_USER)
			addresses[sample->n_addresses++] = address;
		else if (context == PERF_CONTEXT_KERNEL &&
			 sample->n_kernel_addresses == sample->n_addresses) {
			addresses[sample->n_addresses++] = address;
			sample->n_kernel_addresses++;
		}
	}
}

static bool fills_kernel_chain(const struct perf_event_attr *attr, const struct sample *sample)
{
	return sample->n_addresses ==
	       (attr->sample_max_stack ? attr->sample_max_stack : PERF_MAX_STACK_DEPTH);
}

void call_chain_read(const struct perf_record *record, const struct perf_event_attr *attr,
		     struct perf_sample *raw, uint64_t addresses[CALL_CHAIN_MAX_ADDRESSES],
		     struct sample *sample)
{
	take_addresses(record, raw, addresses, sample);
	sample->cut = (record->misc & PERFDATA_MISC_CUT_STACK) || fills_kernel_chain(attr, sample);
	/* A sample that had no stack at all was stored with the address 0. */
	if (sample->cut && sample->n_addresses == 1 && !sample->addresses[0])
		sample->n_addresses = sample->n_kernel_addresses = 0;
}
