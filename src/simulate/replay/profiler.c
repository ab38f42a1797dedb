#include "simulate/replay/profiler.h"

#include "simulate/data/describe.h"

_Static_assert(SIMULATED_OMITTED_CALLERS == STACK_TREE_GAP &&
		       SIMULATED_SWITCHED_STACK == STACK_TREE_SWITCH,
	       "addresses are passed on as they are");

static struct profiled_thread *thread_of(struct profiler *profiler, const struct call_stack *stack)
{
	return &profiler->threads
			.items[profiler->attribution.calls.tree.nodes.items[stack->root].address];
}

bool profiler_add_thread(struct profiler *profiler, struct call_stack *stack)
{
	struct stack_tree *tree = &profiler->attribution.calls.tree;
	/* The first keeps its number, because it names the process. */
	size_t number = MIN(profiler->threads.count, 1);

	while (number < profiler->threads.count &&
	       profiler->threads.items[number].state != PROFILED_SENT)
		number++;
	if (number == profiler->threads.count && !array_push(&profiler->threads))
		return false;
	profiler->threads.items[number] = (struct profiled_thread){ PROFILED_ALIVE };
	stack->root = stack_tree_child(tree, STACK_TREE_NO_NODE, number);
	stack->node = stack->root;
	return !tree->failed && array_append(&profiler->stacks, stack);
}

void profiler_identify_thread(struct profiler *profiler, const struct call_stack *stack,
			      const struct simulated_task *task)
{
	struct profiled_thread *thread = thread_of(profiler, stack);

	thread->tid = task->tid;
	memcpy(thread->name, task->name, sizeof(task->name));
}

void profiler_remove_thread(struct profiler *profiler, const struct call_stack *stack)
{
	array_for_each(item, &profiler->stacks) {
		if (*item == stack) {
			*item = profiler->stacks.items[--profiler->stacks.count];
			thread_of(profiler, stack)->state = PROFILED_ENDED;
			profiler->n_ended++;
			return;
		}
	}
}

static bool append_mapping(struct profiler *profiler, struct mapping mapping)
{
	if (!array_reserve(&profiler->mappings, 1))
		return false;
	mapping.path = strdup(mapping.path);
	if (mapping.path)
		profiler->mappings.items[profiler->mappings.count++] = mapping;
	return mapping.path;
}

bool profiler_inherit_mappings(struct profiler *profiler, const struct profiler *parent)
{
	array_for_each(mapping, &parent->mappings)
		if (!append_mapping(profiler, *mapping))
			return false;
	return true;
}

static bool overlaps(const struct mapping *a, const struct mapping *b)
{
	return a->start < b->start + b->size && b->start < a->start + a->size;
}

static bool contains(const struct mapping *outer, const struct mapping *inner)
{
	return outer->start <= inner->start &&
	       inner->start + inner->size <= outer->start + outer->size;
}

/* Whether an address that both have means the same in each. */
static bool agrees(const struct mapping *a, const struct mapping *b)
{
	return a->inode == b->inode && strcmp(a->path, b->path) == 0 &&
	       (!a->inode || a->start - a->file_offset == b->start - b->file_offset);
}

enum pmuinfo_status profiler_add_mapping(struct profiler *profiler, const struct code *code,
					 const struct mapping *mapping, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;
	size_t n_kept = 0;

	for (size_t i = profiler->mappings.count; i-- > 0;) {
		const struct mapping *former = &profiler->mappings.items[i];

		if (!overlaps(former, mapping))
			continue;
		if (!agrees(former, mapping)) {
			status = profiler_send(profiler, code, err);
			break;
		}
		/* A compiler at run time makes the same pages executable over and over. */
		if (contains(former, mapping))
			return PMUINFO_OK;
	}
	if (status)
		return status;
	array_for_each(former, &profiler->mappings) {
		if (contains(mapping, former))
			free((char *)former->path);
		else
			profiler->mappings.items[n_kept++] = *former;
	}
	profiler->mappings.count = n_kept;
	profiler->sink_has_mappings = false;
	if (n_kept == PROFILER_MAX_MAPPINGS)
		return error_set(err, PMUINFO_ERR_LIMIT, 0, "it has more than %d mappings of code",
				 PROFILER_MAX_MAPPINGS);
	return append_mapping(profiler, *mapping) ? PMUINFO_OK : error_no_memory(err);
}

static size_t max_size(const struct profiler *profiler)
{
	/* Accesses then have tallies of their own, about as many as the runs. */
	return profiler->sink->max_stack_entries
		       ?: SIMULATED_DEFAULT_STACK_ENTRIES * (profiler->tracker ? 2 : 1);
}

static bool must_send(const struct profiler *profiler)
{
	return profiler->n_ended >= PROFILER_MAX_ENDED_THREADS ||
	       (profiler->tracker &&
		profiler->tracker->sharing.shared.count > SHARING_MAX_USES / 2);
}

bool profiler_is_full(const struct profiler *profiler)
{
	return attribution_size(&profiler->attribution) > max_size(profiler) || must_send(profiler);
}

enum pmuinfo_status profiler_make_room(struct profiler *profiler, const struct code *code,
				       struct pmuinfo_error *err)
{
	struct attribution *attribution = &profiler->attribution;
	size_t most = max_size(profiler);
	/* What is merged takes room too, and how much shows only afterwards. */
	const struct prune_limits attempts[] = { { most / 3, 20 },
						 { most / 4, 3 },
						 { most / 8, 0 } };
	enum pmuinfo_status status;

	if (must_send(profiler))
		return profiler_send(profiler, code, err);
	if (profiler->tracker)
		tracker_forget_nodes(profiler->tracker);
	for (size_t i = 0; i < ARRAY_SIZE(attempts); i++) {
		prune_attribution(attribution, code, &profiler->stacks, attempts[i]);
		if (attribution_size(attribution) <= most / 4 * 3)
			return attribution_failed(attribution) ? error_no_memory(err) : PMUINFO_OK;
	}
	/* So much code, or so many threads, that even tallies without callers are too many. */
	status = profiler_send(profiler, code, err);
	prune_attribution(attribution, code, &profiler->stacks, (struct prune_limits){ 0 });
	return !status && attribution_failed(attribution) ? error_no_memory(err) : status;
}

static enum pmuinfo_status send_task(struct profiler *profiler, struct task task,
				     struct pmuinfo_error *err)
{
	task.pid = profiler->pid;
	/* Whatever has exited did so long ago, so the symbolizer forgets it at once. */
	task.time_ns = task.change == TASK_EXIT ? 0 : UINT64_MAX;
	return record_put(profiler->sink->records,
			  &(struct record){ .kind = RECORD_TASK, .task = &task }, err);
}

static enum pmuinfo_status send_address_space(struct profiler *profiler, struct pmuinfo_error *err)
{
	enum pmuinfo_status status =
		send_task(profiler,
			  (struct task){ TASK_EXEC, .tid = profiler->pid,
					 .name = profiler->threads.items->name },
			  err);

	for (size_t i = 0; !status && i < profiler->mappings.count; i++) {
		struct mapping mapping = profiler->mappings.items[i];

		mapping.pid = mapping.tid = profiler->pid;
		status = record_put(profiler->sink->records,
				    &(struct record){ .kind = RECORD_MAPPING, .mapping = &mapping },
				    err);
	}
	profiler->sink_has_mappings = true;
	return status;
}

static bool find_variable(void *context, uint64_t address, uint64_t *start, uint64_t *end)
{
	struct profiler *profiler = context;

	if (!profiler->sink_has_mappings && send_address_space(profiler, NULL))
		profiler->tracker->memory.failed = true;
	return profiler->sink->find_variable(profiler->sink, profiler->pid, address, start, end);
}

bool profiler_follow_data(struct profiler *profiler, const struct caches *caches)
{
	profiler->tracker = tracker_new(&profiler->attribution, caches, find_variable, profiler);
	return profiler->tracker;
}

static enum pmuinfo_status send_name(struct profiler *profiler, int32_t tid, const char *name,
				     struct pmuinfo_error *err)
{
	return send_task(profiler, (struct task){ TASK_NAME, .tid = tid, .name = name }, err);
}

static enum pmuinfo_status put_with_data(struct profiler *profiler, struct simulated_sample sample,
					 uint32_t object, const struct offsets *offsets,
					 struct pmuinfo_error *err)
{
	struct described_data data;

	describe_data(profiler->tracker, object, offsets, &data);
	sample.sample.data = &data.access;
	return profiler->sink->put_sample(profiler->sink, &sample, err);
}

static enum pmuinfo_status send_shared(struct profiler *profiler, const struct line_use *use,
				       struct pmuinfo_error *err)
{
	const struct tracker *tracker = profiler->tracker;
	const struct tracked_thread *thread = &tracker->threads.items[use->period.thread];
	uint64_t addresses[1 + STACK_TREE_MAX_DEPTH] = { use->instruction };
	struct offsets offsets;
	struct data_sharing sharing = describe_sharing(tracker, use, &offsets);
	static const struct costs none;
	struct simulated_sample sample = {
		.sample = { .pid = profiler->pid,
			    .tid = thread->tid,
			    .cpu = -1,
			    .addresses = addresses,
			    .n_addresses =
				    1 + describe_callers(tracker, use->callers, addresses + 1) },
		.costs = &none,
		.sharing = &sharing,
	};

	return send_name(profiler, thread->tid, thread->name, err)
		       ?: put_with_data(profiler, sample, use->object, &offsets, err);
}

struct sending {
	struct profiler *profiler;
	const struct profiled_thread *named; /* the latest whose name was sent */
	bool omits_callers;
};

static enum pmuinfo_status send_sample(void *context, const struct attributed *attributed,
				       struct pmuinfo_error *err)
{
	struct sending *sending = context;
	struct profiler *profiler = sending->profiler;
	const struct profiled_thread *thread = &profiler->threads.items[attributed->thread];
	enum pmuinfo_status status = PMUINFO_OK;
	struct simulated_sample sample = {
		.sample = { .pid = profiler->pid,
			    .tid = thread->tid,
			    .cpu = -1,
			    .addresses = attributed->addresses,
			    .n_addresses = attributed->n_addresses },
		.same_callers = attributed->same_callers,
		.costs = &attributed->costs,
		.fetched_bytes = attributed->fetched_bytes,
		.used_bytes = attributed->used_bytes,
	};

	if (!attributed->same_callers) {
		sending->omits_callers = false;
		for (size_t i = 1; i < attributed->n_addresses; i++)
			sending->omits_callers |= attributed->addresses[i] == STACK_TREE_GAP;
	}
	if (sending->omits_callers)
		costs_add(&profiler->results->omitted_callers, &attributed->costs);
	if (sending->named != thread)
		status = send_name(profiler, thread->tid, thread->name, err);
	sending->named = thread;
	if (!status && attributed->touch)
		return put_with_data(profiler, sample, attributed->touch->object,
				     &attributed->touch->offsets, err);
	return status ? status : profiler->sink->put_sample(profiler->sink, &sample, err);
}

/* The next batch describes its tasks anew. */
static enum pmuinfo_status send_exits(struct profiler *profiler, struct pmuinfo_error *err)
{
	enum pmuinfo_status status =
		send_task(profiler, (struct task){ TASK_EXIT, .tid = profiler->pid }, err);

	array_for_each(thread, &profiler->threads)
		if (!status && thread->state != PROFILED_SENT)
			status = send_task(profiler, (struct task){ TASK_EXIT, .tid = thread->tid },
					   err);
	profiler->sink_has_mappings = false;
	return status;
}

static enum pmuinfo_status send_samples(struct profiler *profiler, const struct code *code,
					struct pmuinfo_error *err)
{
	struct tracker *tracker = profiler->tracker;
	struct sending sending = { profiler };
	enum pmuinfo_status status = PMUINFO_OK;

	if (tracker) {
		tracker_count_lines(tracker);
		tracker_note_reaches(&tracker->memory, tracker);
		if (tracker_failed(tracker))
			return error_no_memory(err);
	}
	if (profiler->attribution.tallies.count)
		status =
			attribution_drain(&profiler->attribution, code, send_sample, &sending, err);
	if (!tracker)
		return status;
	tracker_forget_touches(tracker);
	array_for_each(use, &tracker->sharing.shared)
		if (!status)
			status = send_shared(profiler, use, err);
	array_free(&tracker->sharing.shared);
	profiler->results->lacks_sharing |= tracker->sharing.partial.count > 0;
	return status;
}

enum pmuinfo_status profiler_send(struct profiler *profiler, const struct code *code,
				  struct pmuinfo_error *err)
{
	const struct tracker *tracker = profiler->tracker;
	enum pmuinfo_status status = PMUINFO_OK;

	if (attribution_failed(&profiler->attribution) || (tracker && tracker_failed(tracker)))
		return error_no_memory(err);
	if (profiler->attribution.tallies.count || (tracker && tracker->sharing.shared.count))
		status = send_address_space(profiler, err)
				 ?: send_samples(profiler, code, err)
				 ?: send_exits(profiler, err);
	array_for_each(thread, &profiler->threads)
		if (thread->state == PROFILED_ENDED)
			thread->state = PROFILED_SENT;
	profiler->n_ended = 0;
	return status;
}

void profiler_clear(struct profiler *profiler)
{
	tracker_free(profiler->tracker);
	profiler->tracker = NULL;
	profiler->sink_has_mappings = false;
	attribution_free(&profiler->attribution);
	array_free(&profiler->stacks);
	array_free(&profiler->threads);
	profiler->n_ended = 0;
	array_for_each(mapping, &profiler->mappings)
		free((char *)mapping->path);
	array_free(&profiler->mappings);
}
