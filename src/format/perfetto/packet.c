#include "format/perfetto/packet.h"

#include <stdio.h>

/* Nearly every trace has these. They hold no measurement, so nothing is lost without them. */
enum {
	FIELD_TRACE_CONFIG = 33,
	FIELD_SYNCHRONIZATION_MARKER = 36,
	FIELD_TRACE_UUID = 89
};

/* The names of the commoner packets that are not read. */
static const struct other_packet {
	uint32_t field;
	const char *name;
} other_packets[] = {
	{ 5, "chrome_events" },
	{ 7, "sys_stats" },
	{ 37, "profile_packet" },
	{ 38, "battery" },
	{ 39, "android_log" },
	{ 40, "power_rails" },
	{ 47, "packages_list" },
	{ 51, "chrome_metadata" },
	{ 52, "gpu_counter_event" },
	{ 54, "streaming_profile_packet" },
	{ 56, "heap_graph" },
	{ 61, "module_symbols" },
	{ 67, "cpu_info" },
	{ 72, "extension_descriptor" },
	{ 73, "memory_tracker_snapshot" },
	{ 76, "frame_timeline_event" },
	{ 124, "trace_provenance" },
};

static void skip_field(struct reader *reader, uint32_t field)
{
	char what[64];

	if (field == FIELD_TRACE_CONFIG || field == FIELD_SYNCHRONIZATION_MARKER ||
	    field == FIELD_TRACE_UUID)
		return;
	snprintf(what, sizeof(what), "packets of field %u", field);
	for (size_t i = 0; i < ARRAY_SIZE(other_packets); i++)
		if (other_packets[i].field == field)
			snprintf(what, sizeof(what), "%s packets", other_packets[i].name);
	trace_source_skip(&reader->source, field < 2000 ? what : "packets of unknown fields");
}

static struct sequence *find_sequence(struct reader *reader, uint32_t id)
{
	const uint64_t *known = hashmap_find(&reader->sequence_numbers, id);
	struct sequence *sequence;

	if (known)
		return &reader->sequences.items[*known];
	sequence = array_push(&reader->sequences);
	if (!sequence || !hashmap_put(&reader->sequence_numbers, id, reader->sequences.count - 1))
		return NULL;
	sequence->id = id;
	sequence->is_broken = true;
	return sequence;
}

static void clear_sequence(struct sequence *sequence)
{
	for (size_t kind = 0; kind < N_INTERNED_KINDS; kind++)
		hashmap_free(&sequence->interned[kind]);
	hashmap_free(&sequence->counter_totals);
	array_free(&sequence->extra_uuids);
	array_free(&sequence->extra_double_uuids);
	sequence->default_clock = 0;
	sequence->default_uuid = 0;
	sequence->is_broken = false;
}

static bool copy_uuids(struct uuids *copy, const uint64_t *uuids, size_t count)
{
	copy->count = 0;
	for (size_t i = 0; i < count; i++)
		if (!array_append(copy, uuids[i]))
			return false;
	return true;
}

static void take_defaults(struct reader *reader, struct sequence *sequence,
			  const Perfetto__PacketDefaults *defaults)
{
	static const Perfetto__TrackEventDefaults none = PERFETTO__TRACK_EVENT_DEFAULTS__INIT;
	const Perfetto__TrackEventDefaults *events = defaults->track_event ?: &none;

	sequence->default_clock = defaults->timestamp_clock_id;
	sequence->default_uuid = events->track_uuid;
	trace_source_check(
		&reader->source,
		copy_uuids(&sequence->extra_uuids, events->extra_uuids, events->n_extra_uuids) &&
			copy_uuids(&sequence->extra_double_uuids, events->extra_double_uuids,
				   events->n_extra_double_uuids));
	if (defaults->perf_sample && defaults->perf_sample->timebase)
		reader_take_timebase(reader, sequence, defaults->perf_sample->timebase);
}

/* False if the packet builds on others that are missing. */
static bool update_sequence(struct reader *reader, struct sequence *sequence,
			    const Perfetto__Packet *packet, bool is_first)
{
	/* Only the service adds a uid, and its profiler drops samples that nobody asked for. */
	if (is_first)
		sequence->counts_only_its_samples =
			packet->first_packet_on_sequence && !packet->has_trusted_uid;
	/* The service marks the first packet of every sequence so. */
	if (packet->previous_packet_dropped && !is_first && !packet->first_packet_on_sequence) {
		trace_source_skip(&reader->source, "gaps where the recorder lost packets");
		hashmap_free(&sequence->sample_totals);
		sequence->counts_only_its_samples = false;
	}
	if (packet->sequence_flags & SEQUENCE_CLEARED || packet->incremental_state_cleared)
		clear_sequence(sequence);
	else if (packet->previous_packet_dropped)
		sequence->is_broken = true;
	if (packet->defaults)
		take_defaults(reader, sequence, packet->defaults);
	if (packet->interned_data)
		reader_intern(reader, sequence, packet->interned_data);
	return !sequence->is_broken || !(packet->sequence_flags & SEQUENCE_NEEDS_STATE);
}

static void take_descriptors(struct reader *reader, struct sequence *sequence,
			     const Perfetto__Packet *packet)
{
	const Perfetto__Thread *thread = packet->track_descriptor && !sequence->is_broken
						 ? packet->track_descriptor->thread
						 : packet->thread_descriptor;

	if (packet->track_descriptor)
		reader_describe_track(reader, packet->track_descriptor);
	if (packet->process_descriptor)
		reader_describe_process(reader, packet->process_descriptor);
	if (packet->thread_descriptor)
		reader_describe_thread(reader, packet->thread_descriptor);
	if (thread) {
		sequence->has_thread = true;
		sequence->pid = thread->pid;
		sequence->tid = thread->tid;
		sequence->latest_us = (uint64_t)thread->reference_timestamp_us;
	}
}

/* Every packet with a time moves an incremental clock on, whatever else it holds. */
static bool find_time(struct reader *reader, struct sequence *sequence,
		      const Perfetto__Packet *packet, uint64_t *time_ns)
{
	uint32_t clock = packet->has_timestamp_clock_id ? packet->timestamp_clock_id
							: sequence->default_clock;
	const Perfetto__TrackEvent *event = packet->track_event;
	bool known = packet->has_timestamp;

	*time_ns = packet->timestamp;
	if (known && clock)
		known = clocks_convert(&reader->clocks, sequence->id, clock, time_ns);
	if (event && (event->has_timestamp_delta_us || event->has_timestamp_absolute_us)) {
		sequence->latest_us += (uint64_t)event->timestamp_delta_us;
		*time_ns = NS_PER_US * (event->has_timestamp_delta_us
						? sequence->latest_us
						: (uint64_t)event->timestamp_absolute_us);
		clocks_convert(&reader->clocks, sequence->id, CLOCK_ID_MONOTONIC, time_ns);
		known = true;
	}
	return known && *time_ns <= TRACE_MAX_TIME_NS;
}

static void take_system(struct reader *reader, const struct sequence *sequence,
			const Perfetto__Packet *packet, uint64_t time_ns)
{
	reader->system.latest_ns = MAX(reader->system.latest_ns, time_ns);
	if (packet->ftrace_events)
		reader_take_ftrace(reader, sequence, packet->ftrace_events);
	if (packet->process_tree)
		reader_take_tree(reader, packet->process_tree, time_ns);
	if (packet->process_stats)
		reader_take_stats(reader, packet->process_stats, time_ns);
	if (packet->system_info && packet->system_info->uname)
		reader_take_uname(reader, packet->system_info->uname);
	if (packet->service_event && packet->service_event->tracing_started)
		reader->system.started_ns = time_ns;
	if (packet->ftrace_stats && packet->ftrace_stats->keeps_older_events)
		reader->system.keeps_older_events = true;
}

void reader_take_packet(struct reader *reader, const Perfetto__Packet *packet)
{
	size_t n_sequences = reader->sequences.count;
	struct sequence *sequence = find_sequence(reader, packet->sequence_id);
	struct trace_source *source = &reader->source;
	uint64_t time_ns;
	bool has_time;

	if (!trace_source_check(source, sequence) || !sequence)
		return;
	if (!update_sequence(reader, sequence, packet, reader->sequences.count > n_sequences)) {
		trace_source_skip(source, "packets that build on lost ones");
		return;
	}
	if (packet->clock_snapshot)
		trace_source_check(source, clocks_add_snapshot(&reader->clocks, sequence->id,
							       packet->clock_snapshot));
	has_time = !packet->clock_snapshot && find_time(reader, sequence, packet, &time_ns);
	take_descriptors(reader, sequence, packet);
	losses_take_packet(&reader->losses, packet);
	take_system(reader, sequence, packet, has_time ? time_ns : reader->system.latest_ns);
	if (!has_time && (packet->track_event || packet->perf_sample))
		trace_source_skip(source, SKIPPED_UNTIMED);
	else if (packet->track_event)
		reader_take_event(reader, sequence, packet->track_event, time_ns);
	else if (packet->perf_sample)
		reader_take_sample(reader, sequence, packet->perf_sample, time_ns);
	for (size_t i = 0; i < packet->base.n_unknown_fields; i++)
		skip_field(reader, packet->base.unknown_fields[i].tag);
}

enum pmuinfo_status reader_end(struct reader *reader)
{
	reader_put_held(reader);
	system_put_records(&reader->system, &reader->source, &reader->thread_uuids);
	system_free(&reader->system);
	losses_put(&reader->losses, &reader->source);
	array_for_each(sequence, &reader->sequences) {
		clear_sequence(sequence);
		hashmap_free(&sequence->sample_totals);
	}
	array_free(&reader->sequences);
	hashmap_free(&reader->sequence_numbers);
	clocks_free(&reader->clocks);
	hashmap_free(&reader->track_numbers);
	array_free(&reader->described);
	hashmap_free(&reader->thread_uuids);
	arena_free(&reader->kept);
	array_free(&reader->args);
	array_free(&reader->flows);
	json_flat_free(&reader->flat);
	buffer_free(&reader->text);
	return trace_source_end(&reader->source);
}
