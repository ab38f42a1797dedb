#include "format/perfetto/losses.h"

#include <stdio.h>

#include "base/number.h"

#define FINAL_FLUSH_FAILED 2
#define PHASE_START 1
#define PHASE_END 2

static const char *const descriptions[N_LOSS_KINDS] = {
	[LOST_OVERWRITTEN] = "early chunks of the trace, overwritten in the recorder's full buffer",
	[LOST_DISCARDED] = "chunks of the trace that the recorder had no room for",
	[LOST_BY_WRITERS] = "runs of packets that a program had no room for",
	[LOST_DAMAGED] = "packets that reached the recorder damaged",
	[LOST_UNFLUSHED] = "flushes, so a program's latest events may be missing",
	[LOST_BY_KERNEL] = "ftrace events that the kernel had no room for",
};

static void add(uint64_t *sum, uint64_t count)
{
	*sum = add_saturating(*sum, count);
}

/* Each packet has the totals so far. */
static void take_recorders(struct losses *losses, const Perfetto__TraceStats *stats)
{
	uint64_t counts[N_LOSS_KINDS] = {
		[LOST_DISCARDED] = stats->chunks_discarded,
		[LOST_DAMAGED] = add_saturating(stats->invalid_packets, stats->patches_discarded),
		[LOST_UNFLUSHED] =
			stats->flushes_failed ?: stats->final_flush_outcome == FINAL_FLUSH_FAILED,
	};

	for (size_t i = 0; i < stats->n_buffers; i++) {
		const Perfetto__BufferStats *buffer = stats->buffers[i];

		add(&counts[LOST_OVERWRITTEN], buffer->chunks_overwritten);
		add(&counts[LOST_DISCARDED], buffer->chunks_discarded);
		add(&counts[LOST_BY_WRITERS], buffer->writer_losses);
		add(&counts[LOST_DAMAGED], buffer->patches_failed);
		add(&counts[LOST_DAMAGED], buffer->abi_violations);
	}
	for (size_t kind = 0; kind < N_LOSS_KINDS; kind++)
		losses->counts[kind] = MAX(losses->counts[kind], counts[kind]);
}

static void take_kernels(struct losses *losses, const Perfetto__FtraceStats *stats)
{
	uint64_t count = 0;

	for (size_t i = 0; i < stats->n_cpus; i++) {
		add(&count, stats->cpus[i]->overrun);
		add(&count, stats->cpus[i]->commit_overrun);
		add(&count, stats->cpus[i]->dropped_events);
	}
	if (stats->phase == PHASE_START)
		losses->n_earlier_by_kernel = count;
	else if (stats->phase == PHASE_END)
		losses->counts[LOST_BY_KERNEL] = sub_saturating(count, losses->n_earlier_by_kernel);
}

void losses_take_packet(struct losses *losses, const Perfetto__Packet *packet)
{
	if (packet->trace_stats)
		take_recorders(losses, packet->trace_stats);
	if (packet->ftrace_stats)
		take_kernels(losses, packet->ftrace_stats);
}

void losses_put(const struct losses *losses, struct trace_source *source)
{
	char text[256];
	const struct record record = { RECORD_NOTICE, .notice = text, .is_caveat = true };

	for (size_t kind = 0; kind < N_LOSS_KINDS; kind++) {
		if (!losses->counts[kind])
			continue;
		snprintf(text, sizeof(text), "lost %s: %s", descriptions[kind],
			 number_grouped(losses->counts[kind]).text);
		trace_source_put(source, &record);
	}
}
