/* Closing a pass, without waiting for the kernel to let go of its tracepoints. */
#include "engine/heirs.h"
#include "engine/sampler.h"
#include "engine/state.h"
#include "host/linger.h"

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

void engine_close_in_background(struct engine *engine)
{
	int release_fd = -1;

	engine_close_for_rerun(engine);
	if (engine->kept_fds.count)
		release_fd = linger_hold(&engine->kept_fds);
	closing_release_kept(engine);
	linger_release(release_fd);
}
