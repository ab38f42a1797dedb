/*
 * Tells which misses of the L1 data cache a hardware prefetcher would have asked for in time. It
 * fills no cache: the same lines miss with it and without it, but those that it covers do not
 * stall.
 */
#ifndef PMUINFO_SIMULATE_MODEL_PREFETCHER_H
#define PMUINFO_SIMULATE_MODEL_PREFETCHER_H

#include "simulate/model/mix.h"

#define PREFETCHER_N_STREAMS 64
#define PREFETCHER_N_STRIDES 256
/* A stream stays within this, whatever the size of a page. */
#define PREFETCHER_REGION_BYTES 4096
#define PREFETCHER_MAX_STREAM_STEP_LINES 2
#define PREFETCHER_MAX_STRIDE_BYTES 2048

struct prefetcher_entry {
	uint64_t last;
	int64_t step;
};

/* All zeros is ready. */
struct prefetcher {
	struct prefetcher_entry streams[PREFETCHER_N_STREAMS]; /* by region; in lines */
	struct prefetcher_entry strides[PREFETCHER_N_STRIDES]; /* by instruction; in bytes */
};

static inline bool prefetcher_is_within(int64_t step, uint64_t most)
{
	return (uint64_t)step + most <= 2 * most && step != 0;
}

/* Returns the step before this one. */
static inline int64_t prefetcher_advance(struct prefetcher_entry *entry, uint64_t place)
{
	int64_t former = entry->step;

	*entry = (struct prefetcher_entry){ place, (int64_t)(place - entry->last) };
	return former;
}

static inline bool prefetcher_follows_stream(struct prefetcher_entry *stream, uint64_t line)
{
	int64_t former = prefetcher_advance(stream, line);

	return prefetcher_is_within(former, PREFETCHER_MAX_STREAM_STEP_LINES) &&
	       prefetcher_is_within(stream->step, PREFETCHER_MAX_STREAM_STEP_LINES) &&
	       (former < 0) == (stream->step < 0);
}

static inline bool prefetcher_follows_stride(struct prefetcher_entry *stride, uint64_t address)
{
	int64_t former = prefetcher_advance(stride, address);

	return former == stride->step && prefetcher_is_within(former, PREFETCHER_MAX_STRIDE_BYTES);
}

/*
 * Learns from a miss. It is covered if it is the third or later of a stream of nearby lines in one
 * direction, or of one instruction's misses at equal distances.
 */
static inline bool prefetcher_covers(struct prefetcher *prefetcher, uint64_t instruction,
				     uint64_t address, unsigned int line_shift)
{
	size_t stream = mix_index(address / PREFETCHER_REGION_BYTES, PREFETCHER_N_STREAMS);
	size_t stride = mix_index(instruction, PREFETCHER_N_STRIDES);
	bool in_stream =
		prefetcher_follows_stream(&prefetcher->streams[stream], address >> line_shift);
	bool in_stride = prefetcher_follows_stride(&prefetcher->strides[stride], address);

	return in_stream || in_stride;
}

#endif
