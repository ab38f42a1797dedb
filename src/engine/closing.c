/* Closing a pass, and the ways not to wait for the kernel while it does. */
#include "engine/heirs.h"
#include "engine/sampler.h"
#include "engine/state.h"
#include "host/linger.h"

/* A close takes some microseconds, so this many take longer than starting a process for them. */
#define MANY_DESCRIPTORS 1000

void engine_close(struct engine *engine)
{
	site_drop_from(engine, 0);
	heirs_free(engine->host, engine->heirs);
	sampler_close(engine);
	array_free(&engine->sites);
	array_free(&engine->attach_times);
	hashmap_free(&engine->attached_threads);
	hashmap_free(&engine->attached_processes);
	layout_free(&engine->layout);
	layout_free(&engine->machine_layout);
	free(engine->words);
	free(engine->pending);
	engine->words = NULL;
	engine->pending = NULL;
	engine->heirs = NULL;
	engine->is_open = engine->enabled = false;
	engine->n_open_shadows = 0;
}

static void keep_if_new(struct engine *engine, const struct perf_event_attr *attr, int *fd)
{
	uint64_t key = attr->config << 8 | attr->type;

	if (*fd < 0 || hashmap_find(&engine->kept_events, key) ||
	    !hashmap_put(&engine->kept_events, key, 0) || !idset_add(&engine->kept_fds, *fd))
		return;
	/* A member would start to count once its disabled leader is closed. */
	host_perf_ioctl(engine->host, *fd, PERF_EVENT_IOC_DISABLE, 0);
	*fd = -1;
	engine->keeps_tracepoint |= attr->type == PERF_TYPE_TRACEPOINT;
}

/* Only the last close of an event is slow, so one descriptor of each is enough. */
static void keep_one_of_each(struct engine *engine, uint32_t type)
{
	array_for_each(each, &engine->sites) {
		struct site *site = *each;

		for (size_t i = 0; site->fds && i < site->layout->slots.count; i++) {
			const struct member *member = site->layout->slots.items[i].member;

			if (member->attr.type == type)
				keep_if_new(engine, &member->attr, &site->fds[i]);
		}
	}
}

void closing_release_kept(struct engine *engine)
{
	array_for_each(fd, &engine->kept_fds)
		host_perf_close(engine->host, *fd);
	array_free(&engine->kept_fds);
	hashmap_free(&engine->kept_events);
	engine->keeps_tracepoint = false;
}

void engine_close_for_rerun(struct engine *engine)
{
	keep_one_of_each(engine, PERF_TYPE_TRACEPOINT);
	/* The kernel patches its own code, on every CPU, for the first and the last of these. */
	keep_one_of_each(engine, PERF_TYPE_SOFTWARE);
	engine_close(engine);
}

/* Even a disabled breakpoint holds a slot, which the next measurement may want. */
static bool has_breakpoint(const struct layout *layout)
{
	array_for_each(slot, &layout->slots)
		if (slot->member->event->pmu->kind == PMU_BREAKPOINT)
			return true;
	return false;
}

/* Adds the target's descriptors, if they are many and hold nothing that another program needs. */
static void find_idle_crowd(const struct engine *engine, struct idset *fds)
{
	const struct layout *layout = &engine->layout;

	if (engine->sites.count * layout->n_descriptors < MANY_DESCRIPTORS || engine->enabled ||
	    engine->sampler || has_breakpoint(layout))
		return;
	array_for_each(each, &engine->sites) {
		const struct site *site = *each;

		/* Those that are spread may have rings, which count against the locked memory. */
		if (site->layout != layout || site->spread)
			continue;
		for (size_t i = 0; site->fds && i < layout->slots.count; i++)
			if (site->fds[i] >= 0)
				idset_add(fds, site->fds[i]);
	}
}

void engine_close_in_background(struct engine *engine)
{
	struct idset slow = { 0 };
	int release_fd = -1;

	keep_one_of_each(engine, PERF_TYPE_TRACEPOINT);
	find_idle_crowd(engine, &slow);
	if (engine->keeps_tracepoint)
		array_for_each(fd, &engine->kept_fds)
			idset_add(&slow, *fd);
	if (slow.count)
		release_fd = linger_hold(&slow);
	engine_close(engine);
	closing_release_kept(engine);
	linger_release(release_fd);
	array_free(&slow);
}
