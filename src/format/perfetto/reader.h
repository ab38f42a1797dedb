/* What the parts of the reader share. Failures show in the source. */
#ifndef PMUINFO_FORMAT_PERFETTO_READER_H
#define PMUINFO_FORMAT_PERFETTO_READER_H

#include "codec/json_flat.h"
#include "format/perfetto/clocks.h"
#include "format/perfetto/losses.h"
#include "format/perfetto/system.h"

#define SKIPPED_ARGUMENTS "arguments that are protobuf messages, damaged or too deep"
#define SKIPPED_TYPES "track events of other types"
#define SKIPPED_VALUES "values of counters that were not described"
#define SKIPPED_UNTIMED "events with no time on a known clock"

struct uuids {
	ARRAY_MEMBERS(uint64_t);
};

/* One writer's packets, and what its later ones take for granted. */
struct sequence {
	uint32_t id;
	bool is_broken; /* packets were lost since it last started afresh */
	struct hashmap interned[N_INTERNED_KINDS]; /* by iid: addresses */
	struct hashmap counter_totals;		   /* of incremental counters, by uuid: doubles */

	uint32_t default_clock;
	uint64_t default_uuid;
	struct uuids extra_uuids;
	struct uuids extra_double_uuids;

	/* From before tracks had uuids. */
	bool has_thread;
	int32_t pid;
	int32_t tid;
	uint64_t latest_us;

	struct sampled_event event;
	bool has_sent_event;
	struct hashmap sample_totals; /* by CPU, since the latest loss */
	bool counts_only_its_samples; /* its totals start at 0, and it lacks no sample */
};

/* A descriptor may precede its parent's, so it becomes a track only once that is needed. */
struct described_track {
	uint64_t parent_uuid;
	struct track track; /* its id is TRACK_NONE until then */
	int64_t multiplier;
	bool is_incremental;
};

/* The uuid stands for the track of the slice or value. */
struct track_event {
	uint64_t uuid;
	bool is_value;
	union {
		struct slice slice;
		struct counter_value value;
	};
};

struct held_events {
	ARRAY_MEMBERS(struct track_event);
	struct hashmap uuids;
	struct arena arena;
	size_t size_bytes;
};

struct reader {
	struct trace_source source;
	struct clocks clocks;
	struct hashmap sequence_numbers;
	ARRAY(struct sequence) sequences;
	struct hashmap track_numbers; /* by uuid */
	ARRAY(struct described_track) described;
	struct hashmap thread_uuids; /* by track */
	struct held_events held;

	struct system system;
	struct losses losses;

	struct arena kept; /* modules, frames and stacks */
	uint32_t n_modules;
	uint32_t n_frames;
	uint32_t n_sampled_events;

	/* For the packet at hand. */
	ProtobufCAllocator allocator;
	ARRAY(struct slice_arg) args;
	ARRAY(struct flow_mark) flows;
	struct json_flat flat;
	struct buffer text;
};

static inline void *reader_allocate(struct reader *reader, size_t size)
{
	return reader->allocator.alloc(reader->allocator.allocator_data, size);
}

/* NULL if the sequence has not defined it. */
static inline const void *sequence_find(const struct sequence *sequence, enum interned_kind kind,
					uint64_t iid)
{
	const uint64_t *address = hashmap_find(&sequence->interned[kind], iid);

	return address ? hashmap_pointer(*address) : NULL;
}

/* tracks.c */
void reader_describe_track(struct reader *reader, const Perfetto__TrackDescriptor *descriptor);
uint32_t reader_describe_process(struct reader *reader, const Perfetto__Process *process);
uint32_t reader_describe_thread(struct reader *reader, const Perfetto__Thread *thread);
/* Lent until the next descriptor. NULL if it has had none. */
const struct described_track *reader_find_descriptor(const struct reader *reader, uint64_t uuid);
/* False while a descriptor that is yet to come could change what the track belongs to. */
bool reader_knows_place(const struct reader *reader, uint64_t uuid);
/* Makes it from the descriptors so far, if any, and lends it likewise. NULL after a failure. */
const struct track *reader_find_track(struct reader *reader, uint64_t uuid);

/* held.c */
void reader_put_event(struct reader *reader, struct track_event event);
/* Frees them as well. */
void reader_put_held(struct reader *reader);

/* annotations.c: into reader->args. */
void reader_load_args(struct reader *reader, const struct sequence *sequence,
		      const Perfetto__TrackEvent *event);

/* events.c */
void reader_take_event(struct reader *reader, struct sequence *sequence,
		       const Perfetto__TrackEvent *event, uint64_t time_ns);

/* ftrace.c and processes.c: into reader->system. */
void reader_take_ftrace(struct reader *reader, const struct sequence *sequence,
			const Perfetto__FtraceBundle *message);
void reader_take_tree(struct reader *reader, const Perfetto__ProcessTree *tree, uint64_t time_ns);
void reader_take_stats(struct reader *reader, const Perfetto__ProcessStats *stats,
		       uint64_t time_ns);
void reader_take_uname(struct reader *reader, const Perfetto__Uname *uname);

/* stacks.c */
void reader_intern(struct reader *reader, struct sequence *sequence, Perfetto__InternedData *data);
void reader_take_timebase(struct reader *reader, struct sequence *sequence,
			  const Perfetto__Timebase *timebase);
void reader_take_sample(struct reader *reader, struct sequence *sequence,
			const Perfetto__PerfSample *message, uint64_t time_ns);

#endif
