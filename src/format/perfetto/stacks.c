/* What sequences define by number, and the stack samples that use most of it. */
#include <limits.h>

#include "base/text.h"
#include "format/perfetto/reader.h"

struct callstack {
	size_t depth;
	bool cut;
	const struct frame **frames; /* the innermost first */
	uint64_t *addresses;
};

static void define(struct reader *reader, struct sequence *sequence, enum interned_kind kind,
		   uint64_t iid, const void *value)
{
	trace_source_check(&reader->source,
			   value && hashmap_put(&sequence->interned[kind], iid, (uintptr_t)value));
}

static const char *keep_text(struct reader *reader, enum interned_kind kind,
			     const ProtobufCBinaryData *bytes)
{
	struct buffer *text = &reader->text;

	buffer_set_length(text, 0);
	if (bytes->len && kind == INTERNED_BUILD_ID) {
		struct build_id id = build_id_of(bytes->data, bytes->len);

		buffer_add_text(text, build_id_hex(&id).text);
	} else if (bytes->len) {
		buffer_add(text, bytes->data, bytes->len);
	}
	return text->failed ? NULL : trace_source_keep(&reader->source, buffer_text(text));
}

static const struct module *make_module(struct reader *reader, const struct sequence *sequence,
					const Perfetto__Mapping *mapping)
{
	struct module module = { .id = reader->n_modules++,
				 .start = mapping->start,
				 .end = mapping->end,
				 .file_offset = mapping->start_offset };
	struct buffer *path = &reader->text;

	buffer_set_length(path, 0);
	for (size_t i = 0; i < mapping->n_path_ids && path->length < PATH_MAX; i++) {
		const char *part =
			sequence_find(sequence, INTERNED_PATH_PART, mapping->path_ids[i]);

		if (part)
			buffer_printf(path, "%s%.*s",
				      !i && (*part == '[' || *part == '/') ? "" : "/", PATH_MAX,
				      part);
	}
	module.path = path->length ? trace_source_keep(&reader->source, path->data) : "[unknown]";
	module.build_id =
		text_or_null(sequence_find(sequence, INTERNED_BUILD_ID, mapping->build_id));
	if (path->failed || !module.path)
		return NULL;
	module.is_kernel = text_after(module.path, "[kernel") || text_equal(module.path, "/kernel");
	return arena_copy(&reader->kept, &module, sizeof(module));
}

static const struct frame *make_frame(struct reader *reader, const struct sequence *sequence,
				      const Perfetto__Frame *given)
{
	struct frame frame = { .id = reader->n_frames++ };
	struct frame_line line = { .line = given->line_number };

	frame.module = sequence_find(sequence, INTERNED_MAPPING, given->mapping_id);
	if (!frame.module)
		frame.module = make_module(reader, sequence, &(Perfetto__Mapping){ 0 });
	if (!frame.module)
		return NULL;
	frame.address = frame.module->start - frame.module->file_offset + given->rel_pc;
	line.function = sequence_find(sequence, INTERNED_FUNCTION, given->function_name_id);
	line.system_name = line.function;
	line.file = sequence_find(sequence, INTERNED_SOURCE_PATH, given->source_path_iid);
	if (!text_is_empty(line.function)) {
		frame.lines = arena_copy(&reader->kept, &line, sizeof(line));
		frame.n_lines = 1;
	}
	return reader->kept.failed ? NULL : arena_copy(&reader->kept, &frame, sizeof(frame));
}

/* It ends, as a cut one, at the first frame that is not known. */
static const struct callstack *make_stack(struct reader *reader, const struct sequence *sequence,
					  const Perfetto__Callstack *given)
{
	size_t count = given->n_frame_ids;
	struct callstack stack = {
		.frames = arena_alloc(&reader->kept, count + 1, sizeof(const struct frame *)),
		.addresses = arena_alloc(&reader->kept, count + 1, sizeof(uint64_t)),
	};

	if (!stack.frames || !stack.addresses)
		return NULL;
	while (count--) {
		const struct frame *frame =
			sequence_find(sequence, INTERNED_FRAME, given->frame_ids[count]);

		stack.cut = !frame ||
			    (frame->n_lines && text_equal(frame->lines->function, TRACE_CUT_FRAME));
		if (stack.cut)
			break;
		stack.frames[stack.depth] = frame;
		stack.addresses[stack.depth++] = frame->address;
	}
	return arena_copy(&reader->kept, &stack, sizeof(stack));
}

void reader_intern(struct reader *reader, struct sequence *sequence, Perfetto__InternedData *data)
{
	for (enum interned_kind kind = 0; kind < N_INTERNED_TEXT_KINDS; kind++) {
		struct interned_texts list = interned_texts(data, kind);

		for (size_t i = 0; i < *list.count; i++)
			define(reader, sequence, kind, (*list.items)[i]->iid,
			       keep_text(reader, kind, &(*list.items)[i]->text));
	}
	for (size_t i = 0; i < data->n_mappings; i++)
		define(reader, sequence, INTERNED_MAPPING, data->mappings[i]->iid,
		       make_module(reader, sequence, data->mappings[i]));
	for (size_t i = 0; i < data->n_frames; i++)
		define(reader, sequence, INTERNED_FRAME, data->frames[i]->iid,
		       make_frame(reader, sequence, data->frames[i]));
	for (size_t i = 0; i < data->n_callstacks; i++)
		define(reader, sequence, INTERNED_CALLSTACK, data->callstacks[i]->iid,
		       make_stack(reader, sequence, data->callstacks[i]));
}

/* A sequence samples one event, which it repeats whenever it starts afresh. */
void reader_take_timebase(struct reader *reader, struct sequence *sequence,
			  const Perfetto__Timebase *timebase)
{
	static const char *const counters[] = {
		[1] = "cpu-clock",	   [2] = "page-faults",	  [3] = "task-clock",
		[4] = "context-switches",  [10] = "cycles",	  [11] = "instructions",
		[12] = "cache-references", [13] = "cache-misses", [14] = "branches",
		[15] = "branch-misses",
	};
	struct sampled_event *event = &sequence->event;

	if (sequence->has_sent_event)
		return;
	event->name = trace_source_keep(&reader->source, text_or_null(timebase->name));
	if (!event->name && timebase->counter < ARRAY_SIZE(counters))
		event->name = counters[timebase->counter];
	if (event->name &&
	    (text_after(event->name, "cpu-clock") || text_after(event->name, "task-clock")))
		event->unit = "ns";
	event->period = timebase->period;
	event->frequency = timebase->frequency;
}

/* 0 if it varies. The kernel turns a clock's frequency into a fixed period. */
static uint64_t period_of(const struct sampled_event *event)
{
	if (!event->period && event->frequency && text_equal(event->unit, "ns"))
		return NS_PER_S / event->frequency;
	return event->period;
}

/* The counter also ran during the samples that were overwritten, lost or filtered out. */
static uint64_t weight_of(struct reader *reader, struct sequence *sequence,
			  const Perfetto__PerfSample *message)
{
	const uint64_t *known = hashmap_find(&sequence->sample_totals, message->cpu);
	uint64_t before = known ? *known : 0, period = period_of(&sequence->event);

	if (!message->has_timebase_count || (period && !sequence->counts_only_its_samples))
		return MAX(period, 1);
	trace_source_check(&reader->source, hashmap_put(&sequence->sample_totals, message->cpu,
							message->timebase_count));
	if (known || sequence->counts_only_its_samples)
		return sub_saturating(message->timebase_count, before);
	trace_source_skip(&reader->source,
			  "weights of samples that are a CPU's first, or follow a loss");
	return 0;
}

static void send_event(struct reader *reader, struct sequence *sequence)
{
	sequence->has_sent_event = true;
	sequence->event.index = reader->n_sampled_events++;
	if (!sequence->event.name)
		sequence->event.name = "events";
	trace_source_put(&reader->source, &(struct record){ .kind = RECORD_SAMPLED_EVENT,
							    .sampled_event = &sequence->event });
}

void reader_take_sample(struct reader *reader, struct sequence *sequence,
			const Perfetto__PerfSample *message, uint64_t time_ns)
{
	const struct callstack *stack =
		sequence_find(sequence, INTERNED_CALLSTACK, message->callstack_iid);
	const struct loss loss = { time_ns, message->kernel_records_lost };
	struct trace_source *source = &reader->source;
	struct sample sample = { .pid = (int32_t)message->pid,
				 .tid = (int32_t)message->tid,
				 .cpu = message->has_cpu ? (int32_t)message->cpu : -1,
				 .time_ns = time_ns,
				 .cut = !stack || stack->cut || message->has_unwind_error };
	uint32_t thread;

	if (loss.n_lost) {
		trace_source_put(source, &(struct record){ .kind = RECORD_LOSS, .loss = &loss });
		hashmap_remove(&sequence->sample_totals, message->cpu);
		sequence->counts_only_its_samples = false;
	}
	if (!message->has_pid && !stack)
		return;
	if (!sequence->has_sent_event)
		send_event(reader, sequence);
	sample.event = sequence->event.index;
	sample.weight = weight_of(reader, sequence, message);
	if (stack) {
		sample.frames = stack->frames;
		sample.addresses = stack->addresses;
		sample.n_addresses = stack->depth;
		while (sample.n_kernel_addresses < stack->depth &&
		       stack->frames[sample.n_kernel_addresses]->module->is_kernel)
			sample.n_kernel_addresses++;
	}
	thread = trace_source_thread(source, sample.pid, sample.tid);
	if (source->status)
		return;
	sample.thread_name = source->tracks.items[thread].name;
	sample.process_name = source->tracks.items[source->tracks.items[thread].parent].name;
	trace_source_put(source, &(struct record){ .kind = RECORD_SAMPLE, .sample = &sample });
}
