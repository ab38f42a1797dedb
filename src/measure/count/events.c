#include "measure/count/events.h"

#include "base/intern.h"
#include "base/text.h"
#include "engine/engine.h"
#include "measure/count/simulate_choice.h"
#include "measure/metrics/library.h"
#include "measure/target/events.h"
#include "simulate/events.h"

/* A clock, context-switches, cpu-migrations and page-faults. */
#define N_DEFAULT_SOFTWARE_EVENTS 4

/*
 * Braces keep the two sides of each ratio together. The more useful come first, and all but the
 * last stay on the PMU when there are too few counters.
 */
static const char *const default_pairs[] = {
	"{cycles,instructions}",
	"{branches,branch-misses}",
	"{cache-references,cache-misses}",
};

/* perf's, for -d, -dd and -ddd. */
static const char *const detailed_events[] = {
	"{L1-dcache-loads,L1-dcache-load-misses},{LLC-loads,LLC-load-misses}",
	("{L1-icache-loads,L1-icache-load-misses},{dTLB-loads,dTLB-load-misses},"
	 "{iTLB-loads,iTLB-load-misses}"),
	"{L1-dcache-prefetches,L1-dcache-prefetch-misses}",
};

static bool has_request(const struct requests *requests, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (text_equal(requests->items[i].name, name))
			return true;
	return false;
}

/* Skips events that are there already. The groups are weak, though their names have no ":W". */
static enum pmuinfo_status add_events(struct count_events *events, const char *list,
				      struct pmuinfo_error *err)
{
	struct requests *requests = &events->requests;
	size_t before = requests->count, kept = before;
	enum pmuinfo_status status = catalog_resolve(events->catalog, list, requests, err);

	for (size_t i = before; i < requests->count; i++) {
		requests->items[i].weak = true;
		if (!has_request(requests, before, requests->items[i].name))
			requests->items[kept++] = requests->items[i];
	}
	requests->count = kept;
	return status;
}

static enum pmuinfo_status check_fits_twice(const struct count_events *events, struct host *host,
					    const struct target *target, bool *fits,
					    struct pmuinfo_error *err)
{
	const struct engine_opts opts = { .requests = &events->requests, .target = target };
	struct engine *engine;
	enum pmuinfo_status status = engine_new(host, &opts, &engine, err);

	if (status)
		return status;
	array_for_each(group, &engine_plan(engine)->groups)
		*fits = *fits && engine_fits_twice(engine, group->pmu);
	engine_free(engine);
	return PMUINFO_OK;
}

static void remove_pair(struct requests *requests, size_t index)
{
	requests->count -= 2;
	memmove(&requests->items[index], &requests->items[index + 2],
		(requests->count - index) * sizeof(*requests->items));
}

/*
 * Regions and totals each need counters, so pairs are removed until the rest fit twice: first the
 * default pairs, from the last, and then those of -d. Cycles and instructions stay.
 */
static enum pmuinfo_status make_room_for_regions(struct count_events *events, struct host *host,
						 const struct target *target,
						 struct pmuinfo_error *err)
{
	struct requests *requests = &events->requests;
	const size_t n_all = requests->count, n_fewest = N_DEFAULT_SOFTWARE_EVENTS + 2;
	struct request *all = arena_copy(&events->arena, requests->items, n_all * sizeof(*all));

	if (!all)
		return error_no_memory(err);
	for (size_t n_pairs = ARRAY_SIZE(default_pairs);;) {
		bool fits = true;
		enum pmuinfo_status status = check_fits_twice(events, host, target, &fits, err);

		if (status || fits) {
			events->defaults_cut = requests->count < n_all;
			return status;
		}
		if (requests->count <= n_fewest)
			break;
		remove_pair(requests, n_pairs > 1 ? N_DEFAULT_SOFTWARE_EVENTS + 2 * --n_pairs
						  : requests->count - 2);
	}
	/* No totals are possible, so the regions get every event. */
	memcpy(requests->items, all, n_all * sizeof(*all));
	requests->count = n_all;
	return PMUINFO_OK;
}

static enum pmuinfo_status add_counted_defaults(struct count_events *events,
						const struct target *target,
						struct pmuinfo_error *err)
{
	enum pmuinfo_status status =
		add_events(events, target_follows_tasks(target) ? "task-clock" : "cpu-clock", err);

	if (!status)
		status = add_events(events, "context-switches,cpu-migrations,page-faults", err);
	for (size_t i = 0; !status && i < ARRAY_SIZE(default_pairs); i++) {
		array_for_each(request, &events->requests)
			request->first = true;
		status = add_events(events, default_pairs[i], err);
	}
	return status;
}

static enum pmuinfo_status add_defaults(struct count_events *events, struct host *host,
					const struct count_options *options,
					struct pmuinfo_error *err)
{
	const struct target *target = &options->choice.target;
	size_t detail = MIN(options->detail, ARRAY_SIZE(detailed_events));
	enum pmuinfo_status status = PMUINFO_OK;

	if (events->defaults)
		status = events->simulated ? add_events(events, SIMULATED_DEFAULT_EVENTS, err)
					   : add_counted_defaults(events, target, err);
	for (size_t i = 0; !status && i < detail; i++)
		status = add_events(events, detailed_events[i], err);
	if (!status && events->defaults && !events->simulated && options->regions &&
	    !options->no_trial)
		status = make_room_for_regions(events, host, target, err);
	return status;
}

/* Rows are identified by name, so a repeated event becomes "cycles#2". */
static enum pmuinfo_status number_repeats(struct count_events *events, struct pmuinfo_error *err)
{
	size_t *n_seen = arena_alloc(&events->arena, events->requests.count + 1, sizeof(*n_seen));
	struct intern names = { 0 };
	bool ok = n_seen != NULL;

	array_for_each(request, &events->requests) {
		uint32_t name = intern_add_text(&names, request->name);

		ok = ok && name != INTERN_NONE;
		if (ok && ++n_seen[name] > 1)
			request->name =
				arena_printf(&events->arena, "%s#%zu", request->name, n_seen[name]);
	}
	intern_free(&names);
	return ok && !events->arena.failed ? PMUINFO_OK : error_no_memory(err);
}

static enum pmuinfo_status add_times(struct count_events *events,
				     const struct count_options *options, struct pmuinfo_error *err)
{
	const struct target *target = &options->choice.target;
	bool whole_life = target->kind == TARGET_COMMAND && !target->delayed && !target->no_inherit;

	return add_events(
		events, whole_life ? "duration_time,user_time,system_time" : "duration_time", err);
}

static void hint_at_metric(struct catalog *catalog, const struct strings *lists,
			   struct pmuinfo_error *err)
{
	struct metric_library library = { 0 };
	struct metric_defs found = { 0 };
	struct strings names = { 0 };

	if (!metric_library_load(&library, catalog, NULL))
		array_for_each(list, lists)
			text_split(*list, ",", &library.arena, &names);
	array_for_each(name, &names)
		if (strstr(err->message, *name) &&
		    !metric_library_select(&library, *name, &found, NULL))
			error_hint(err, "'%s' is computed from events: use -M %s", *name, *name);
	array_free(&found);
	array_free(&names);
	metric_library_release(&library);
}

static enum pmuinfo_status add_named(struct count_events *events, struct host *host,
				     const struct count_options *options, struct notifier *notifier,
				     struct pmuinfo_error *err)
{
	const struct metric_set_opts opts = {
		.choice = &options->metrics,
		.notifier = notifier,
		.host = host,
		.catalog = events->catalog,
		.target = &options->choice.target,
		.requests = &events->requests,
	};
	enum pmuinfo_status status = target_resolve_events(
		opts.target, events->catalog, &options->events, &events->requests, err);

	if (status == PMUINFO_ERR_NOT_FOUND && err)
		hint_at_metric(events->catalog, &options->events, err);
	if (!status)
		status = target_check_event_count(&events->requests, err);
	if (status)
		return status;
	events->n_typed = events->requests.count;
	return metric_set_new(&opts, &events->metrics, err);
}

enum pmuinfo_status count_events_choose(struct count_events *events, struct host *host,
					const struct count_options *options,
					struct notifier *notifier, struct pmuinfo_error *err)
{
	enum pmuinfo_status status;

	*events = (struct count_events){ 0 };
	status = catalog_open(host, NULL, &events->catalog, err);
	if (!status)
		status = add_named(events, host, options, notifier, err);
	events->n_named = events->requests.count;
	events->defaults = !events->n_named && !metric_choice_any(&options->metrics);
	if (!status)
		status = simulate_choose(events, options, host, err);
	if (!status)
		status = add_defaults(events, host, options, err);
	if (!status)
		status = catalog_add_missing_cores(events->catalog, &events->requests, err);
	events->n_wanted = events->requests.count;
	if (!status)
		status = metric_set_add_times(events->metrics, err);
	events->n_needed = events->requests.count;
	if (!status && options->times && !events->simulated)
		status = add_times(events, options, err);
	return status ? status : number_repeats(events, err);
}

void count_events_release(struct count_events *events)
{
	array_free(&events->requests);
	arena_free(&events->arena);
	metric_set_free(events->metrics);
	events->metrics = NULL;
	catalog_free(events->catalog);
	events->catalog = NULL;
}
