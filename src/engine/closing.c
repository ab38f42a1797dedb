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

static void keep_if_new(struct engine *engine, const struct member *member, int *fd)
{
	if (*fd < 0 || member->attr.type != PERF_TYPE_TRACEPOINT ||
	    hashmap_find(&engine->kept_tracepoints, member->attr.config) ||
	    !hashmap_put(&engine->kept_tracepoints, member->attr.config, 0) ||
	    !idset_add(&engine->kept_fds, *fd))
		return;
	/* A member would start to count once its disabled leader is closed. */
	host_perf_ioctl(engine->host, *fd, PERF_EVENT_IOC_DISABLE, 0);
	*fd = -1;
}

/* The wait comes with the last close of each tracepoint, so one descriptor of each is enough. */
static void keep_tracepoints(struct engine *engine)
{
	array_for_each(each, &engine->sites) {
		struct site *site = *each;

		for (size_t i = 0; site->fds && i < site->layout->slots.count; i++)
			keep_if_new(engine, site->layout->slots.items[i].member, &site->fds[i]);
	}
}

void closing_release_kept(struct engine *engine)
{
	array_for_each(fd, &engine->kept_fds)
		host_perf_close(engine->host, *fd);
	array_free(&engine->kept_fds);
	hashmap_free(&engine->kept_tracepoints);
}

void engine_close_for_rerun(struct engine *engine)
{
	keep_tracepoints(engine);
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

	keep_tracepoints(engine);
	find_idle_crowd(engine, &slow);
	array_for_each(fd, &engine->kept_fds)
		idset_add(&slow, *fd);
	if (slow.count)
		release_fd = linger_hold(&slow);
	engine_close(engine);
	closing_release_kept(engine);
	linger_release(release_fd);
	array_free(&slow);
}
