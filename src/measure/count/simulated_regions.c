#include "measure/count/simulated_regions.h"

#include <stdio.h>

#include "simulate/events.h"

struct filler {
	struct region_area *area;
	const struct simulated_results *results;
	const struct count_events *events;
	uint64_t *thread_offsets; /* 0 for one that has no block */
	uint64_t *node_offsets;
};

static bool add_thread(struct filler *filler, size_t index)
{
	const struct simulated_task *task = &filler->results->threads.items[index];
	struct region_thread *thread = region_area_append(
		filler->area,
		sizeof(*thread) + filler->events->requests.count * sizeof(*thread->verdicts));

	if (!thread)
		return false;
	thread->block.kind = REGION_BLOCK_THREAD;
	thread->pid = task->pid;
	thread->tid = task->tid;
	memcpy(thread->comm, task->name, sizeof(thread->comm));
	filler->thread_offsets[index] = region_area_offset(filler->area, thread);
	return true;
}

static bool add_node(struct filler *filler, size_t index)
{
	const struct simulated_region *region = &filler->results->regions.items[index];
	const struct requests *requests = &filler->events->requests;
	struct region_node *node;

	if (!filler->thread_offsets[region->thread] && !add_thread(filler, region->thread))
		return false;
	node = region_area_append(filler->area,
				  sizeof(*node) + (requests->count + 1) * sizeof(*node->totals));
	if (!node)
		return false;
	node->block.kind = REGION_BLOCK_NODE;
	node->thread = filler->thread_offsets[region->thread];
	if (region->parent != SIMULATED_NO_PARENT)
		node->parent = filler->node_offsets[region->parent];
	node->n_begun = node->n_ended = region->n_calls;
	node->n_cut = region->n_cut;
	node->n_stray = region->n_stray;
	snprintf(node->name, sizeof(node->name), "%s", region->name);
	for (size_t i = 0; i < requests->count; i++) {
		struct simulated_event event =
			simulated_event_find(&requests->items[i], &filler->events->caches);

		/* Equal times mean that it is not to be scaled. */
		node->totals[i] = (struct region_total){
			{ simulated_event_value(&event, &region->inclusive), 1, 1 },
			{ simulated_event_value(&event, &region->self), 1, 1 },
		};
	}
	filler->node_offsets[index] = region_area_offset(filler->area, node);
	return true;
}

/* The area takes only events that a PMU can count, so each request gets one such in its place. */
static bool replace_events(const struct requests *requests, struct requests *out)
{
	static const struct pmu pmu = { .name = "simulator", .kind = PMU_CORE };
	static const struct event event = { .name = "simulated", .pmu = &pmu, .scale = 1 };

	out->count = 0;
	array_for_each(request, requests)
		if (!array_append(out, (struct request){ .name = request->name,
							 .events = &event,
							 .n_events = 1 }))
			return false;
	return true;
}

enum pmuinfo_status simulated_regions_fill(struct regions *regions,
					   const struct simulated_results *results,
					   const struct count_options *options,
					   const struct count_events *events,
					   struct pmuinfo_error *err)
{
	struct filler filler = { .results = results, .events = events };
	enum pmuinfo_status status =
		replace_events(&events->requests, &regions->simulated)
			? regions_prepare(regions, options, &regions->simulated, events->n_wanted,
					  err)
			: error_no_memory(err);

	if (status)
		return status;
	filler.area = regions->memory.data;
	filler.thread_offsets =
		arena_alloc(&regions->arena, results->threads.count + 1, sizeof(uint64_t));
	filler.node_offsets =
		arena_alloc(&regions->arena, results->regions.count + 1, sizeof(uint64_t));
	if (regions->arena.failed)
		return error_no_memory(err);
	filler.area->n_dropped = results->n_dropped_regions;
	for (size_t i = 0; i < results->regions.count; i++)
		if (!add_node(&filler, i))
			return error_set(err, PMUINFO_ERR_LIMIT, 0,
					 "the counts of %zu regions need more than %d MiB",
					 results->regions.count, (int)(REGION_AREA_BYTES / MIB));
	return PMUINFO_OK;
}
