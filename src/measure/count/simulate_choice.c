#include "measure/count/simulate_choice.h"

#include <unistd.h>

#include "base/text.h"
#include "catalog/db/caches.h"
#include "engine/probe/probe.h"
#include "simulate/events.h"

bool simulate_has_event(const struct request *request)
{
	struct caches caches = standard_caches;

	/* With an L2, no event lacks its cache. */
	caches.level[CACHE_L2] = caches.level[CACHE_LLC];
	return simulated_event_find(request, &caches).costs;
}

static bool hardware_lacks(struct host *host, const struct request *request)
{
	enum pmuinfo_status status = PMUINFO_ERR_UNSUPPORTED;

	for (size_t i = 0; status && i < request->n_events; i++)
		status = probe_event(host, &request->events[i], NULL, NULL);
	return status == PMUINFO_ERR_UNSUPPORTED || status == PMUINFO_ERR_DENIED;
}

/* With no event named, it is enough that the hardware counts instructions. */
static enum pmuinfo_status decide(struct host *host, struct catalog *catalog,
				  const struct requests *asked, bool *simulated,
				  struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;
	struct requests basic = { 0 };

	if (asked->count == 0) {
		status = catalog_resolve(catalog, "instructions", &basic, err);
		asked = &basic;
	}
	for (size_t i = 0; i < asked->count && !*simulated; i++)
		*simulated = simulate_has_event(&asked->items[i]) &&
			     hardware_lacks(host, &asked->items[i]);
	array_free(&basic);
	return status;
}

/* Like the engine, it goes on without an event unless that leaves none, or under --strict. */
static enum pmuinfo_status check_events(const struct requests *requests,
					const struct caches *caches, bool strict,
					struct pmuinfo_error *err)
{
	const struct request *first_missing = NULL;
	bool any = false;

	array_for_each(request, requests) {
		if (simulated_event_find(request, caches).costs)
			any = true;
		else if (!first_missing)
			first_missing = request;
	}
	if (!first_missing || (any && !strict))
		return PMUINFO_OK;
	error_fill(err, PMUINFO_ERR_UNSUPPORTED, 0, "cannot simulate %s: %s", first_missing->name,
		   simulated_event_find(first_missing, caches).note);
	error_hint(err, "it has such events as instructions, l1d-misses, cache-misses and "
			"branch-misses");
	return PMUINFO_ERR_UNSUPPORTED;
}

/* The standard caches with a prefetcher, as the model's row changes them. */
static enum pmuinfo_status load_model(struct count_events *events, struct db *db,
				      const struct cpu_model *model, struct db_caches *row,
				      struct pmuinfo_error *err)
{
	enum pmuinfo_status status = db_find_caches(db, model, &events->arena, row, err);

	events->caches = standard_caches;
	events->caches.prefetches = true;
	if (status || !row->parts)
		return status;
	status = caches_parse(row->parts, &events->caches, err);
	if (status)
		error_prefix(err, "%s", row->place);
	return status;
}

/* sysfs has no TLBs, so those come from the model. */
static enum pmuinfo_status load_host(struct count_events *events, const struct host *host,
				     struct pmuinfo_error *err)
{
	struct caches described;
	const struct cpu_model *model;
	struct db_caches row;
	struct db *db;
	enum pmuinfo_status status = catalog_db(events->catalog, &db, &model, err)
					     ?: load_model(events, db, model, &row, err);

	if (!caches_of_host(host, &described))
		return error_no_memory(err);
	for (enum cache_level level = 0; level < N_CACHE_LEVELS; level++) {
		if (level < CACHE_L1_DTLB)
			events->caches.level[level] = described.level[level];
		else
			events->caches.level[level].line_bytes = (uint64_t)getpagesize();
	}
	return status;
}

static enum pmuinfo_status load_named(struct count_events *events, const char *name,
				      struct pmuinfo_error *err)
{
	const struct cpu_model *model;
	struct db_caches row;
	struct db *db;
	enum pmuinfo_status status = catalog_db(events->catalog, &db, &model, err)
					     ?: db_find_model(db, name, &model, err)
					     ?: load_model(events, db, model, &row, err);

	if (status || row.parts)
		return status;
	error_fill(err, PMUINFO_ERR_INVALID, 0, "--caches: the caches of '%s' are not known", name);
	error_hint(err, "give parts like llc=32M, or one of: standard host %s", row.models);
	return PMUINFO_ERR_INVALID;
}

/* The first part may be a name. Without one, the parts change the standard caches. */
static enum pmuinfo_status choose_caches(struct count_events *events, const char *text,
					 const struct host *host, struct pmuinfo_error *err)
{
	size_t length = strcspn(text, ",");
	const char *name = arena_strndup(&events->arena, text, length);
	enum pmuinfo_status status;

	if (!name)
		return error_no_memory(err);
	events->caches = standard_caches;
	if (!length || strchr(name, '=') || text_equal_nocase(name, "standard"))
		return caches_parse(text, &events->caches, err);
	status = text_equal_nocase(name, "host") ? load_host(events, host, err)
						 : load_named(events, name, err);
	return status || !text[length] ? status
				       : caches_parse(text + length + 1, &events->caches, err);
}

enum pmuinfo_status simulate_choose(struct count_events *events,
				    const struct count_options *options, struct host *host,
				    struct pmuinfo_error *err)
{
	const struct simulate_options *simulate = &options->simulate;
	enum pmuinfo_status status = PMUINFO_OK;

	events->simulated = simulate->when == SIMULATE_ALWAYS;
	if (simulate->when == SIMULATE_AUTO)
		status = decide(host, events->catalog, &events->requests, &events->simulated, err);
	if (!status && (events->simulated || simulate->caches))
		status = choose_caches(events, simulate->caches ?: "host", host, err);
	if (status || !events->simulated)
		return status;
	if (options->metrics.topdown_level) {
		error_fill(err, PMUINFO_ERR_UNSUPPORTED, 0,
			   "cannot simulate --topdown: the simulator has no model of a pipeline");
		error_hint(err, "without it, the simulator gives misses and estimated-cycles");
		return PMUINFO_ERR_UNSUPPORTED;
	}
	return check_events(&events->requests, &events->caches, options->strict, err);
}

/* A PMU that lacks only some of the events that nobody named is still better than the simulator. */
static const struct pmuinfo_error *
find_avoidable_failure(const struct engine *engine, const struct requests *requests, size_t n_named)
{
	const struct pmuinfo_error *found = NULL;
	bool counts_some = false;

	for (size_t i = 0; i < requests->count; i++) {
		const struct pmuinfo_error *failure = engine_failure(engine, i);

		if (!simulate_has_event(&requests->items[i]))
			continue;
		counts_some |= !failure;
		if (!failure || failure->status == PMUINFO_ERR_RESOURCE)
			continue;
		if (i < n_named)
			return failure;
		found = found ?: failure;
	}
	return counts_some ? NULL : found;
}

void simulate_advise(const struct engine *engine, const struct requests *requests, size_t n_named,
		     const char *advice, struct pmuinfo_error *out)
{
	const struct pmuinfo_error *failure = find_avoidable_failure(engine, requests, n_named);
	const char *separator;

	if (!failure)
		return;
	separator = failure->hint[0] ? "; or " : "";
	/* A command line that was cut short would be worse than none. */
	if (strlen(failure->hint) + strlen(separator) + strlen(advice) >= sizeof(out->hint))
		advice = "add --simulate";
	*out = *failure;
	error_hint(out, "%s%s%s", failure->hint, separator, advice);
}
