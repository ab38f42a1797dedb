#include "measure/sample/events.h"

#include "analysis/counts/aggregator.h"
#include "engine/probe/probe.h"
#include "measure/sample/by_cpu.h"
#include "measure/sample/memory_events.h"
#include "measure/target/events.h"
#include "model/event_label.h"

/* Less multiplexing than this is only the skew between two clocks. */
#define FULL_SHARE 0.99

/* By CPU, unless there is an obstacle. It replaces any earlier engine. */
static enum pmuinfo_status make_engine(struct sample_events *events,
				       const struct sample_options *options, const char *obstacle,
				       struct pmuinfo_error *err)
{
	static const struct target all_cpus = { .kind = TARGET_CPUS, .per_cpu = true };
	const struct engine_opts opts = { .requests = &events->requests,
					  .target = obstacle ? &options->choice.target : &all_cpus,
					  .sampling = &events->sampling };

	if (obstacle && options->by == SAMPLE_BY_CPU && target_follows_tasks(opts.target))
		return error_set(err, PMUINFO_ERR_UNSUPPORTED, 0, "cannot sample by CPU: %s",
				 obstacle);
	engine_free(events->engine);
	events->engine = NULL;
	events->by_cpu_obstacle = obstacle;
	events->sampling = options->sampling;
	events->sampling.skip_idle = !obstacle;
	return engine_new(events->host, &opts, &events->engine, err);
}

static enum pmuinfo_status plan(struct sample_events *events, const struct sample_options *options,
				struct pmuinfo_error *err)
{
	enum pmuinfo_status status;

	array_for_each(request, &events->requests) {
		enum pmu_kind kind = request->events[0].pmu->kind;

		if (kind != PMU_TOOL && kind != PMU_UNCORE)
			continue;
		error_fill(err, PMUINFO_ERR_UNSUPPORTED, 0,
			   "cannot sample %s: it happens in no thread's code", request->name);
		error_hint(err, "'pmuinfo stat' counts it");
		return PMUINFO_ERR_UNSUPPORTED;
	}
	status = make_engine(events, options,
			     by_cpu_obstacle(options, &events->requests, events->host), err);
	/* Only a task's own events tell whether it ran on the core type that lacks one. */
	if (!status && !events->by_cpu_obstacle && options->by == SAMPLE_BY_DEFAULT &&
	    engine_plan(events->engine)->omissions.count)
		return make_engine(events, options, "a core type lacks one of the events", err);
	return status;
}

/* Why the request cannot be sampled, or NULL. */
static const struct pmuinfo_error *failure_of(const struct sample_events *events, size_t request)
{
	static const struct pmuinfo_error only_counts = {
		.status = PMUINFO_ERR_UNSUPPORTED,
		.message = "its PMU can count it, but not sample it that way",
		.hint = "'pmuinfo stat' counts it",
	};
	const struct pmuinfo_error *failure = engine_failure(events->engine, request);
	const struct event *event = events->requests.items[request].events;

	if (failure && failure->status == PMUINFO_ERR_UNSUPPORTED && !event->refusal &&
	    probe_event(events->host, event, NULL, NULL) == PMUINFO_OK)
		return &only_counts;
	return failure;
}

static enum pmuinfo_status plan_default(struct sample_events *events,
					const struct sample_options *options,
					struct pmuinfo_error *err)
{
	/* A precise sample's address is older than its stack, so the two may not match. */
	const char *event = options->sampling.call_graph == CALL_GRAPH_NONE ? "cycles:P" : "cycles";
	enum pmuinfo_status status =
		catalog_resolve(events->catalog, event, &events->requests, err);
	const struct pmuinfo_error *failure;

	if (status)
		return status;
	events->requests.items[0].name = "cycles";
	status = plan(events, options, err);
	failure = status ? NULL : failure_of(events, 0);
	if (!failure)
		return status;

	events->fallback = arena_printf(&events->arena, "sampled cpu-clock instead of cycles: %s",
					failure->message);
	engine_free(events->engine);
	events->engine = NULL;
	events->requests.count = 0;
	if (!events->fallback)
		return error_no_memory(err);
	status = catalog_resolve(events->catalog, "cpu-clock", &events->requests, err);
	return status ? status : plan(events, options, err);
}

enum pmuinfo_status sample_events_plan(struct sample_events *events, struct sample_options *options,
				       struct host *host, struct notifier *notifier,
				       struct pmuinfo_error *err)
{
	enum pmuinfo_status status = catalog_open(host, NULL, &events->catalog, err);

	events->host = host;
	if (!status)
		status = target_resolve_events(&options->choice.target, events->catalog,
					       &options->events, &events->requests, err);
	if (!status && options->sampling.data_addresses)
		status = memory_events_choose(events, options, err);
	if (!status)
		status = catalog_add_missing_cores(events->catalog, &events->requests, err);
	if (!status && options->off_cpu)
		status = off_cpu_events_add(&events->off_cpu, events->catalog, host,
					    &events->requests, &events->arena, err);
	if (!status)
		status = sample_options_complete(options, &events->requests, host, notifier, err);
	if (status)
		return status;
	return events->requests.count ? plan(events, options, err)
				      : plan_default(events, options, err);
}

void sample_events_release(struct sample_events *events)
{
	if (events->engine)
		engine_close_in_background(events->engine);
	engine_free(events->engine);
	array_free(&events->requests);
	catalog_free(events->catalog);
	arena_free(&events->arena);
	*events = (struct sample_events){ 0 };
}

/* A profile that silently lacks an event that was asked for is worse than none. */
static enum pmuinfo_status check(const struct sample_events *events, struct pmuinfo_error *err)
{
	for (size_t i = 0; i < events->requests.count; i++) {
		const struct pmuinfo_error *cause = failure_of(events, i);

		if (!cause)
			continue;
		error_fill(err, cause->status, cause->sys_errno, "cannot sample %s: %s",
			   events->requests.items[i].name, cause->message);
		error_hint(err, "%s", cause->hint);
		return cause->status;
	}
	return PMUINFO_OK;
}

/* Each type of core is sampled apart, under the name that perf gives it. */
static const char *name_of(struct sample_events *events, const struct sampled_source *source)
{
	const struct request *request = &events->requests.items[source->request];
	struct buffer label = { 0 };
	const char *name;

	if (request->n_events == 1)
		return request->name;
	event_label_add_on_pmu(&label, source->event->pmu->name, request->name);
	name = label.failed ? NULL : arena_strdup(&events->arena, label.data);
	buffer_free(&label);
	return name;
}

static bool takes_samples(const struct sampled_source *source)
{
	return source->attr->type != EVENT_TYPE_MISSING && source->attr->sample_period;
}

enum pmuinfo_status sample_events_describe(struct sample_events *events,
					   struct description *description,
					   struct pmuinfo_error *err)
{
	enum pmuinfo_status status = check(events, err);
	struct sampled_source source;

	if (!status && events->sampling.data_addresses)
		status = memory_events_check(events, err);
	for (size_t i = 0; !status && sampling_source(events->engine, i, &source); i++) {
		const char *name = name_of(events, &source);

		if (!takes_samples(&source))
			continue;
		status = name ? description_add_event(description, source.attr, name,
						      cursor_native(&source.id, sizeof(source.id)),
						      err)
			      : error_no_memory(err);
	}
	if (!status && events->off_cpu.wakee_offset)
		description->events.items[description->events.count - 1].wakee_offset =
			events->off_cpu.wakee_offset;
	return status;
}

bool sample_events_sample_kernel(const struct sample_events *events)
{
	struct sampled_source source;

	for (size_t i = 0; sampling_source(events->engine, i, &source); i++)
		if (!source.attr->exclude_kernel)
			return true;
	return false;
}

/* The text is NULL if the arena has run out of memory. */
static enum pmuinfo_status send_caveat(struct record_sink *sink, const char *text,
				       struct pmuinfo_error *err)
{
	struct record record = { RECORD_NOTICE, .notice = text, .is_caveat = true };

	return text ? record_put(sink, &record, err) : error_no_memory(err);
}

/* What the readings of one request say, over all of its CPUs and tasks. */
struct request_total {
	double enabled_ns;
	double running_ns;
	const char *note;
};

static void add_reading(struct request_total *total, const struct engine_reading *reading)
{
	total->enabled_ns += (double)reading->total.enabled_ns;
	total->running_ns += (double)reading->total.running_ns;
	/* A clock's samples tell the modes apart, though its count cannot. */
	if (reading->total.status >= COUNT_PARTIAL && !total->note &&
	    reading->cause.kind != CAUSE_BOTH_MODES)
		total->note = cause_text(reading->cause);
	if (reading->misses_cpus)
		total->note = cause_text((struct cause){ CAUSE_CPU_ONLINE });
}

/* None if it was sampled all the time and everywhere. */
static enum pmuinfo_status send_caveats_of(const char *name, const struct request_total *total,
					   struct arena *arena, struct record_sink *sink,
					   struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;
	const char *note;

	if (total->note)
		status = send_caveat(sink, arena_printf(arena, "%s: %s", name, total->note), err);
	if (status || total->running_ns >= total->enabled_ns * FULL_SHARE)
		return status;
	note = arena_printf(
		arena,
		"%s had a counter for only %.0f%% of the time, and its samples stand for "
		"that part alone",
		name, 100 * total->running_ns / total->enabled_ns);
	return send_caveat(sink, note, err);
}

enum pmuinfo_status sample_events_send_caveats(struct sample_events *events,
					       struct record_sink *sink, struct pmuinfo_error *err)
{
	const struct requests *requests = &events->requests;
	struct request_total *totals =
		arena_alloc(&events->arena, requests->count, sizeof(*totals));
	enum pmuinfo_status status = PMUINFO_OK;
	struct engine_cursor cursor = { 0 };
	struct engine_reading reading;
	struct sampled_source source;

	if (!totals)
		return error_no_memory(err);
	while (engine_next(events->engine, &cursor, &reading))
		if (!reading.unused)
			add_reading(&totals[reading.request], &reading);
	/* A clock counts kernel time whatever the privilege, but does not sample it. */
	for (size_t i = 0; sampling_source(events->engine, i, &source); i++)
		if (source.request != PLAN_NO_REQUEST && source.user_only &&
		    !totals[source.request].note)
			totals[source.request].note =
				cause_text((struct cause){ CAUSE_NO_KERNEL_MODE });
	for (size_t i = 0; !status && i < requests->count; i++)
		status = send_caveats_of(requests->items[i].name, &totals[i], &events->arena, sink,
					 err);
	return status;
}

static bool is_streams_event(const struct sampled_source *source)
{
	return takes_samples(source) && !(source->attr->type == PERF_TYPE_SOFTWARE &&
					  source->attr->config == PERF_COUNT_SW_DUMMY);
}

static struct coverage coverage_of(const struct sampled_source *source)
{
	return (struct coverage){
		.is_clock = event_attr_is_clock(source->attr),
		.one_mode = source->attr->exclude_kernel || source->attr->exclude_user,
		.mode_asked = !source->user_only,
		.one_core_type = source->event->pmu->n_core_types > 1,
	};
}

bool sample_events_list_coverage(const struct sample_events *events, struct coverages *out)
{
	struct engine_cursor cursor = { 0 };
	struct hashmap indexes = { 0 };
	struct engine_reading reading;
	struct sampled_source source;
	bool added = true;

	for (size_t i = 0; added && sampling_source(events->engine, i, &source); i++)
		if (is_streams_event(&source))
			added = hashmap_put(&indexes, (uintptr_t)source.event, out->count) &&
				array_append(out, coverage_of(&source));
	while (added && engine_next(events->engine, &cursor, &reading)) {
		const uint64_t *index = hashmap_find(&indexes, (uintptr_t)reading.event);

		if (index && reading.tid < 0) {
			out->items[*index].cpus_count += reading.total.raw;
		} else if (index) {
			out->items[*index].count += reading.total.raw;
			out->items[*index].running_ns += reading.total.running_ns;
		}
	}
	hashmap_free(&indexes);
	return added;
}

enum pmuinfo_status sample_events_send_counts(struct sample_events *events,
					      struct record_sink *sink, struct pmuinfo_error *err)
{
	const struct aggregator_options options = { .requests = &events->requests };
	struct aggregator *aggregator = NULL;
	enum pmuinfo_status status = aggregator_new(&options, &aggregator, err);

	if (!status)
		status = engine_read(events->engine, err);
	if (!status)
		status = aggregator_add(aggregator, events->engine, AGGREGATOR_TOTAL, err);
	if (!status)
		status = aggregator_emit(aggregator, &(struct count){ 0 },
					 &(struct aggregator_times){ 0 }, sink, err);
	aggregator_free(aggregator);
	return status;
}
