#include "symbol/symbolizer.h"

#include <sys/utsname.h>
#include <time.h>

#include "base/text.h"
#include "symbol/data_namer.h"

/* A runtime that was given its flag generates code before it has had this many samples. */
#define MIN_INTERPRETED_SAMPLES 50

struct symbolizer {
	struct record_sink sink;
	struct record_sink *next;
	struct symbolizer_options options;
	struct utsname machine;
	const struct unwind_arch *arch;

	struct extents extents;
	struct tasks tasks;
	struct data_namer data_namer;
	struct data_name data_name; /* of the sample being passed on */
	struct space kernel_space;
	struct extent *kernel; /* also takes the kernel's addresses that no mapping covers */
	struct extent *unknown;
	bool told_unnamed;
	bool met_kernel;
	bool has_jitdump_clock;
	bool told_of_interpreter;

	const struct process *process; /* whose stack is being unwound */
	struct object *troubled;       /* was needed for this sample, and has a problem to tell */
	uint64_t addresses[SYMBOLIZER_MAX_FRAMES];
	const struct frame *frames[SYMBOLIZER_MAX_FRAMES];
};

static void take_origin(struct symbolizer *symbolizer, const struct origin *origin)
{
	symbolizer->extents.objects.same_system =
		text_equal(origin->host, symbolizer->machine.nodename) &&
		text_equal(origin->kernel, symbolizer->machine.release);
	/* A recorder that was killed has left no description, and most likely ran here. */
	if (!origin->host && !origin->kernel)
		symbolizer->extents.objects.same_system = true;
	if (origin->arch)
		symbolizer->arch = unwind_arch_find(origin->arch);
}

static struct extent *extent_of(struct symbolizer *symbolizer, struct process *process,
				const struct mapping *mapping)
{
	struct extent *extent;

	if (object_kind_of(mapping) != OBJECT_GENERATED) {
		extent = extents_get(&symbolizer->extents, mapping, process->parent_pid);
		if (extent && extent->object->kind == OBJECT_FILE && !process->space.n_spans)
			extent->module.is_program = true;
		return extent;
	}
	if (!process->generated)
		process->generated = extents_get(&symbolizer->extents, mapping, 0);
	return process->generated;
}

static enum pmuinfo_status check_size(const struct space *space, const struct mapping *mapping,
				      struct pmuinfo_error *err)
{
	if (space->n_spans <= TASKS_MAX_SPANS)
		return PMUINFO_OK;
	return error_set(err, PMUINFO_ERR_LIMIT, 0, "process %d has more than %d mappings",
			 mapping->pid, TASKS_MAX_SPANS);
}

/* A runtime maps its jitdump file only so that the recording names it. False if out of memory. */
static bool note_runtime(struct symbolizer *symbolizer, struct process *process,
			 const struct mapping *mapping)
{
	const struct mapping anonymous = { .pid = mapping->pid, .path = "//anon" };
	struct object *object;

	process->runtime = runtime_of(mapping->path) ?: process->runtime;
	if (!jitdump_is_path(mapping->path))
		return true;
	if (!extent_of(symbolizer, process, &anonymous))
		return false;
	object = process->generated->object;
	object->maps_dump = true;
	if (!object->dump.file && !symbolizer->options.source)
		object->dump.file = jit_open_dump(mapping, symbolizer->options.host);
	return true;
}

static enum pmuinfo_status add_mapping(struct symbolizer *symbolizer, struct mapping *mapping,
				       struct pmuinfo_error *err)
{
	struct span span = { mapping->start, add_saturating(mapping->start, mapping->size) };
	struct space *space = &symbolizer->kernel_space;

	if (mapping->pid == SAMPLE_NO_PID) {
		span.extent = extents_get(&symbolizer->extents, mapping, 0);
	} else {
		struct thread *thread =
			tasks_thread(&symbolizer->tasks, mapping->pid, mapping->tid);

		if (!thread)
			return error_no_memory(err);
		if (!data_namer_add_mapping(&symbolizer->data_namer, thread->process, mapping))
			return error_no_memory(err);
		if (mapping->is_data)
			return check_size(&thread->process->memory, mapping, err);
		if (!note_runtime(symbolizer, thread->process, mapping))
			return error_no_memory(err);
		space = &thread->process->space;
		span.extent = extent_of(symbolizer, thread->process, mapping);
	}
	if (!span.extent)
		return error_no_memory(err);
	if (span.extent->object->kind == OBJECT_KERNEL) {
		symbolizer->kernel = span.extent;
		return PMUINFO_OK;
	}
	span.base = extent_base(span.extent, mapping);

	/* The file is at hand now, but may not be when its first sample comes. */
	if (symbolizer->options.live && mapping->pid != SAMPLE_NO_PID) {
		struct object *object = span.extent->object;

		objects_open(&symbolizer->extents.objects, object);
		if (object->binary && !mapping->build_id.size)
			mapping->build_id = binary_file(object->binary)->build_id;
	}
	return space_insert(space, span) ? check_size(space, mapping, err) : error_no_memory(err);
}

static enum pmuinfo_status add_task(struct symbolizer *symbolizer, const struct task *task,
				    struct pmuinfo_error *err)
{
	if (!tasks_apply(&symbolizer->tasks, task))
		return error_no_memory(err);
	if (symbolizer->tasks.n_inherited_spans > TASKS_MAX_INHERITED_SPANS)
		return error_set(err, PMUINFO_ERR_LIMIT, 0,
				 "its processes have more than %d mappings from their parents",
				 TASKS_MAX_INHERITED_SPANS);
	return PMUINFO_OK;
}

static void note_trouble(struct symbolizer *symbolizer, struct object *object)
{
	if (object->problem && !object->problem_told)
		symbolizer->troubled = object;
}

static const char *describe_trouble(struct arena *arena, const struct object *object)
{
	const char *path = object->kind == OBJECT_KERNEL ? "the kernel" : object->first.path;
	bool copy_would_do = object->kind == OBJECT_FILE && object->first.build_id.size;

	if (object->kind == OBJECT_GENERATED)
		path = arena_printf(arena, "the generated code of process %d", object->first.pid);
	if (!path)
		return NULL;
	if (!object->problem)
		return arena_printf(arena,
				    "%s is deleted or in a container: once its process has ended, "
				    "names will need a copy and --symbols; pprof keeps them",
				    path);
	if (object->runtime && !object->maps_dump)
		return arena_printf(arena, "no symbols for %s: %s", path, object->runtime->advice);
	return arena_printf(arena, "no symbols for %s: %s%s", path, object->problem,
			    copy_would_do ? "; give the folder of a copy with --symbols" : "");
}

static enum pmuinfo_status tell_trouble(struct symbolizer *symbolizer, struct pmuinfo_error *err)
{
	struct object *object = symbolizer->troubled;
	struct record record = { RECORD_NOTICE };

	if (!object)
		return PMUINFO_OK;
	symbolizer->troubled = NULL;
	object->problem_told = true;
	record.notice = describe_trouble(&symbolizer->extents.arena, object);
	return record.notice ? record_put(symbolizer->next, &record, err) : error_no_memory(err);
}

/* Names are left for later, when this binary may be out of reach. */
static void note_fleeting_leaf(struct symbolizer *symbolizer, const struct sample *sample)
{
	const struct span *span = NULL;

	if (sample->n_kernel_addresses < sample->n_addresses)
		span = space_find(&symbolizer->process->space,
				  sample->addresses[sample->n_kernel_addresses]);
	if (span && span->extent->object->via_process && !span->extent->object->problem_told)
		symbolizer->troubled = span->extent->object;
}

static bool has_generated_frame(const struct process *process, const struct sample *sample)
{
	for (size_t i = sample->n_kernel_addresses; i < sample->n_addresses; i++) {
		const struct span *span = space_find(&process->space, sample->addresses[i]);

		if (span && span->extent == process->generated)
			return true;
	}
	return false;
}

/* Notes a sample in a known runtime, whose flag may be missing. */
static enum pmuinfo_status watch_runtime(struct symbolizer *symbolizer, struct process *process,
					 const struct sample *sample, struct pmuinfo_error *err)
{
	struct object *generated = process->generated ? process->generated->object : NULL;

	if (!process->runtime)
		return PMUINFO_OK;
	if (generated && !generated->runtime && !process->runtime->only_interprets &&
	    has_generated_frame(process, sample))
		generated->runtime = process->runtime;
	if (generated || !sample->n_addresses || sample->n_kernel_addresses)
		return PMUINFO_OK;
	if (!process->runtime->only_interprets || symbolizer->told_of_interpreter ||
	    ++process->n_interpreted < MIN_INTERPRETED_SAMPLES)
		return PMUINFO_OK;
	symbolizer->told_of_interpreter = true;
	return record_put_notice(symbolizer->next, process->runtime->advice, err);
}

/* A runtime may write its names only as it exits. */
static enum pmuinfo_status tell_of_runtimes(struct symbolizer *symbolizer,
					    struct pmuinfo_error *err)
{
	struct objects *objects = &symbolizer->extents.objects;
	enum pmuinfo_status status = PMUINFO_OK;

	array_for_each(object, &objects->all) {
		if (status || !(*object)->runtime)
			continue;
		objects_check_generated(objects, *object);
		note_trouble(symbolizer, *object);
		status = tell_trouble(symbolizer, err);
	}
	return status;
}

static uint64_t jitdump_time_ns(const struct symbolizer *symbolizer, const struct sample *sample)
{
	return symbolizer->has_jitdump_clock && sample->time_ns ? sample->time_ns : UINT64_MAX;
}

static enum code_kind look_up_rule(void *context, uint64_t address, const struct cfi_rule **rule)
{
	struct symbolizer *symbolizer = context;
	const struct span *span = space_find(&symbolizer->process->space, address);
	enum code_kind kind;

	if (!span)
		return CODE_NONE;
	kind = extents_rule(&symbolizer->extents, span->extent, address - span->base, rule);
	if (kind == CODE_UNKNOWN)
		note_trouble(symbolizer, span->extent->object);
	return kind;
}

static void unwind_sample(struct symbolizer *symbolizer, struct sample *sample)
{
	size_t n_kernel = sample->n_kernel_addresses;
	struct unwound unwound = { symbolizer->addresses + n_kernel,
				   SYMBOLIZER_MAX_FRAMES - n_kernel };

	if (symbolizer->arch)
		unwind(symbolizer->arch, sample->user, look_up_rule, symbolizer, &unwound);
	sample->user = NULL;
	sample->cut = !unwound.complete;
	if (!unwound.count)
		return;
	/* With precise sampling, the registers have skidded past the sampled address. */
	memcpy(symbolizer->addresses, sample->addresses, MAX(n_kernel, 1) * sizeof(uint64_t));
	sample->addresses = symbolizer->addresses;
	sample->n_addresses = n_kernel + unwound.count;
}

static const struct frame *find_frame(struct symbolizer *symbolizer, struct sample *sample,
				      size_t index)
{
	bool in_kernel = index < sample->n_kernel_addresses;
	bool is_caller = index && index != sample->n_kernel_addresses && sample->addresses[index];
	uint64_t address = sample->addresses[index] - is_caller;
	const struct span *span = space_find(
		in_kernel ? &symbolizer->kernel_space : &symbolizer->process->space, address);
	struct extent *extent = in_kernel ? symbolizer->kernel : symbolizer->unknown;
	const struct frame *frame;

	if (span) {
		extent = span->extent;
		address -= span->base;
	}
	/* What a sample's data points to is only lent, so such a sample cannot wait. */
	if (extent->object->dump.file && symbolizer->options.live && !sample->data) {
		sample->naming = NAMING_PUT_OFF;
		return extents_frame(&symbolizer->extents, extent, address);
	}
	frame = extents_frame_at(&symbolizer->extents, extent, address,
				 jitdump_time_ns(symbolizer, sample));
	if (frame && !frame->n_lines)
		note_trouble(symbolizer, extent->object);
	return frame;
}

static bool must_put_off_kernel(struct symbolizer *symbolizer, const struct sample *sample)
{
	struct kallsyms *kallsyms = &symbolizer->extents.objects.kallsyms;

	if (!sample->n_kernel_addresses || !symbolizer->options.may_put_off_kernel || sample->data)
		return false;
	for (size_t i = 0; i < sample->n_kernel_addresses; i++)
		kallsyms_expect(kallsyms, sample->addresses[i]);
	return kallsyms_is_loading(kallsyms);
}

/* Debug files load while the kernel prints its symbols, so the kernel's frames come last. */
static enum pmuinfo_status name_sample(struct symbolizer *symbolizer, struct sample *sample,
				       struct pmuinfo_error *err)
{
	struct objects *objects = &symbolizer->extents.objects;
	enum pmuinfo_status status = PMUINFO_OK;
	size_t n_put_off = 0;

	if (sample->n_kernel_addresses && !symbolizer->met_kernel) {
		symbolizer->met_kernel = true;
		objects_expect_kernel(objects, symbolizer->kernel->object);
	}
	if (must_put_off_kernel(symbolizer, sample)) {
		sample->naming = NAMING_PUT_OFF;
		while (n_put_off < sample->n_kernel_addresses)
			symbolizer->frames[n_put_off++] = NULL;
	}
	sample->frames = symbolizer->frames;
	for (size_t i = sample->n_addresses; !status && i-- > n_put_off;) {
		symbolizer->frames[i] = find_frame(symbolizer, sample, i);
		status = symbolizer->frames[i] ? tell_trouble(symbolizer, err)
					       : error_no_memory(err);
	}
	return status;
}

static enum pmuinfo_status complete_sample(struct symbolizer *symbolizer, struct sample *sample,
					   struct pmuinfo_error *err)
{
	const struct thread *thread = tasks_thread(&symbolizer->tasks, sample->pid, sample->tid);
	enum pmuinfo_status status;

	if (!thread)
		return error_no_memory(err);
	symbolizer->process = thread->process;
	sample->process_name = thread->process->name;
	sample->thread_name = thread->name ? thread->name : thread->process->name;
	if (sample->n_addresses > SYMBOLIZER_MAX_FRAMES) {
		sample->n_addresses = SYMBOLIZER_MAX_FRAMES;
		sample->n_kernel_addresses = MIN(sample->n_kernel_addresses, sample->n_addresses);
		sample->cut = true;
	}
	if (sample->user && sample->n_addresses)
		unwind_sample(symbolizer, sample);
	if (symbolizer->extents.arena.failed)
		return error_no_memory(err);
	if (symbolizer->options.no_names)
		note_fleeting_leaf(symbolizer, sample);
	status = watch_runtime(symbolizer, thread->process, sample, err)
			 ?: tell_trouble(symbolizer, err);
	if (status || symbolizer->options.no_names)
		return status;

	if (sample->data) {
		sample->data_name = &symbolizer->data_name;
		if (!data_namer_fill(&symbolizer->data_namer, thread->process, sample,
				     &symbolizer->data_name))
			return error_no_memory(err);
	}
	return name_sample(symbolizer, sample, err);
}

enum pmuinfo_status symbolizer_complete(struct record_sink *symbolizer, struct sample *sample,
					struct pmuinfo_error *err)
{
	return complete_sample(container_of(symbolizer, struct symbolizer, sink), sample, err);
}

enum pmuinfo_status symbolizer_name_late(struct record_sink *sink, struct sample *sample,
					 const char *if_unnamed, struct pmuinfo_error *err)
{
	struct symbolizer *symbolizer = container_of(sink, struct symbolizer, sink);
	const struct frame **frames = (const struct frame **)sample->frames;
	bool is_unnamed = false;

	sample->naming = NAMING_LATE;
	for (size_t i = 0; i < sample->n_kernel_addresses; i++) {
		enum pmuinfo_status status;

		frames[i] = frames[i] ?: find_frame(symbolizer, sample, i);
		status = frames[i] ? tell_trouble(symbolizer, err) : error_no_memory(err);
		if (status)
			return status;
	}
	for (size_t i = sample->n_kernel_addresses; i < sample->n_addresses; i++) {
		struct extent *extent = container_of(frames[i]->module, struct extent, module);

		if (!extent->object->dump.file)
			continue;
		frames[i] = extents_frame_at(&symbolizer->extents, extent, frames[i]->address,
					     jitdump_time_ns(symbolizer, sample));
		if (!frames[i])
			return error_no_memory(err);
		note_trouble(symbolizer, extent->object);
		is_unnamed |= !frames[i]->n_lines;
	}
	if (!is_unnamed || !if_unnamed || symbolizer->told_unnamed)
		return tell_trouble(symbolizer, err);
	symbolizer->told_unnamed = true;
	return tell_trouble(symbolizer, err)
		       ?: record_put(symbolizer->next,
				     &(struct record){ RECORD_NOTICE, .notice = if_unnamed }, err);
}

static enum pmuinfo_status put(struct record_sink *sink, const struct record *record,
			       struct pmuinfo_error *err)
{
	struct symbolizer *symbolizer = container_of(sink, struct symbolizer, sink);
	enum pmuinfo_status status = PMUINFO_OK;
	struct record passed = *record;
	struct mapping mapping;
	struct sample sample;

	if (record->kind == RECORD_SAMPLE && !record->sample->frames) {
		sample = *record->sample;
		passed.sample = &sample;
		status = complete_sample(symbolizer, &sample, err);
	} else if (record->kind == RECORD_MAPPING) {
		mapping = *record->mapping;
		passed.mapping = &mapping;
		status = add_mapping(symbolizer, &mapping, err);
	} else if (record->kind == RECORD_TASK) {
		status = add_task(symbolizer, record->task, err);
	} else if (record->kind == RECORD_SAMPLED_EVENT) {
		const struct perf_event_attr *attr = record->sampled_event->attr;

		symbolizer->has_jitdump_clock =
			attr && attr->use_clockid && attr->clockid == CLOCK_MONOTONIC;
	} else if (record->kind == RECORD_ORIGIN) {
		take_origin(symbolizer, record->origin);
	}
	return status ? status : record_put(symbolizer->next, &passed, err);
}

static enum pmuinfo_status finish(struct record_sink *sink, struct pmuinfo_error *err)
{
	struct symbolizer *symbolizer = container_of(sink, struct symbolizer, sink);

	return tell_of_runtimes(symbolizer, err) ?: record_sink_finish(symbolizer->next, err);
}

static void release(struct record_sink *sink)
{
	struct symbolizer *symbolizer = container_of(sink, struct symbolizer, sink);

	space_free(&symbolizer->kernel_space);
	data_namer_free(&symbolizer->data_namer);
	tasks_free(&symbolizer->tasks);
	extents_free(&symbolizer->extents);
	free(symbolizer);
}

static enum pmuinfo_status set_up(struct symbolizer *symbolizer, struct pmuinfo_error *err)
{
	const struct mapping kernel = { .pid = SAMPLE_NO_PID,
					.size = UINT64_MAX,
					.path = KERNEL_MODULE_PATH };
	const struct mapping unknown = { .path = "[unknown]" };
	struct objects *objects = &symbolizer->extents.objects;

	uname(&symbolizer->machine);
	symbolizer->arch = unwind_arch_find(symbolizer->machine.machine);
	symbolizer->data_namer.extents = &symbolizer->extents;
	objects->options = &symbolizer->options;
	objects->finder.folders = symbolizer->options.folders;
	symbolizer->kernel = extents_get(&symbolizer->extents, &kernel, 0);
	symbolizer->unknown = extents_get(&symbolizer->extents, &unknown, 0);
	if (!symbolizer->kernel || !symbolizer->unknown)
		return error_no_memory(err);

	if (symbolizer->options.debuginfod)
		return debuginfod_link_new(&objects->finder.debuginfod, err);
	return PMUINFO_OK;
}

enum pmuinfo_status symbolizer_new(const struct symbolizer_options *options,
				   struct record_sink *next, struct record_sink **out,
				   struct pmuinfo_error *err)
{
	struct symbolizer *symbolizer = calloc(1, sizeof(*symbolizer));
	enum pmuinfo_status status;

	if (!symbolizer)
		return error_no_memory(err);
	symbolizer->sink = (struct record_sink){ .put = put, .finish = finish, .free = release };
	symbolizer->next = next;
	symbolizer->options = *options;
	status = set_up(symbolizer, err);
	if (status)
		release(&symbolizer->sink);
	else
		*out = &symbolizer->sink;
	return status;
}
