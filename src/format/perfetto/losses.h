/* What the recorder and the kernel say that they lost. No packet need show a gap for it. */
#ifndef PMUINFO_FORMAT_PERFETTO_LOSSES_H
#define PMUINFO_FORMAT_PERFETTO_LOSSES_H

#include "format/perfetto/schema.h"
#include "model/trace_source.h"

enum loss_kind {
	LOST_OVERWRITTEN,
	LOST_DISCARDED,
	LOST_BY_WRITERS,
	LOST_DAMAGED,
	LOST_UNFLUSHED,
	LOST_BY_KERNEL,
	N_LOSS_KINDS
};

/* All zeros is none. */
struct losses {
	uint64_t counts[N_LOSS_KINDS];
	uint64_t n_earlier_by_kernel; /* its counters do not start with the trace */
};

void losses_take_packet(struct losses *losses, const Perfetto__Packet *packet);

/* A notice for each kind that there was. */
void losses_put(const struct losses *losses, struct trace_source *source);

#endif
