#include "remote/sampling.h"

#include <errno.h>

#include "base/text.h"
#include "measure/target/events.h"
#include "measure/target/origin.h"

static int fetch(struct binary_source *source, const struct mapping *mapping, int fd)
{
	struct remote_recorder *recorder = container_of(source, struct remote_recorder, binaries);
	struct remote *remote = remote_of(recorder->job.options.host);

	for (uint64_t offset = 0; recorder->n_fetched_bytes < BINARY_SOURCE_MAX_BYTES;
	     offset += WIRE_FETCH_BYTES) {
		struct wire wire = link_begin(&remote->link, MESSAGE_FETCH);
		struct remote_answer answer;

		fields_record(&wire, &(struct record){ RECORD_MAPPING, .mapping = mapping });
		wire_put(&wire, offset);
		answer = remote_call(remote, &wire);
		if (answer.result < 0 || answer.size > WIRE_FETCH_BYTES)
			return answer.result < 0 ? answer.result : -EPROTO;
		recorder->n_fetched_bytes += answer.size;
		if (!wire_write(fd, answer.data, answer.size))
			return -errno;
		if (answer.size < WIRE_FETCH_BYTES)
			return 0;
	}
	return -E2BIG;
}

/* Does catalog_resolve_lists() for the agent, or with no text catalog_add_missing_cores(). */
static void resolve(struct remote_recorder *recorder, struct wire *wire)
{
	struct requests *requests = &recorder->requests;
	struct pmuinfo_error failure = { 0 };
	struct strings texts = { 0 };
	struct wire reply;

	requests->count = (size_t)wire_get(wire, MIN(requests->count, TARGET_MAX_EVENTS));
	while (!wire->in.failed && cursor_left(&wire->in)) {
		const char *text = NULL;

		wire_name(wire, &text);
		wire_require(wire, array_append(&texts, text));
	}
	wire_require(wire, !recorder->job.is_prepared);
	if (!wire->in.failed)
		failure.status = texts.count ? catalog_resolve_lists(recorder->catalog, &texts,
								     requests, &failure)
					     : catalog_add_missing_cores(recorder->catalog,
									 requests, &failure);
	array_free(&texts);
	if (wire->in.failed)
		return;
	if (!failure.status && target_check_event_count(requests, &failure))
		requests->count = 0;
	reply = link_begin(recorder->job.link, MESSAGE_RESOLVED);
	wire_error(&reply, &failure);
	fields_requests(&reply, requests);
	link_send(recorder->job.link, &reply);
}

static enum pmuinfo_status handle(struct remote_job *job, enum message_kind kind, struct wire *wire,
				  struct pmuinfo_error *err)
{
	struct remote_recorder *recorder = container_of(job, struct remote_recorder, job);
	size_t n_events = recorder->summary.events.count;
	struct record record;

	if (kind == MESSAGE_RESOLVE) {
		resolve(recorder, wire);
		return PMUINFO_OK;
	}
	record = job_read_record(job, wire);
	wire_require(wire,
		     kind == MESSAGE_RECORD && recorder->symbolizer && record.kind != RECORD_COUNT);
	if (!wire->in.failed && record.kind == RECORD_SAMPLED_EVENT)
		wire_require(wire, record.sampled_event->index == n_events &&
					   n_events < TARGET_MAX_EVENTS);
	if (!wire->in.failed && record.kind == RECORD_SAMPLE)
		wire_require(wire, record.sample->event < n_events);
	return wire->in.failed ? PMUINFO_OK : record_put(recorder->symbolizer, &record, err);
}

enum pmuinfo_status remote_recorder_prepare(struct remote_recorder *recorder,
					    struct job_options job, struct sample_options *sample,
					    const struct rank *rank, struct pmuinfo_error *err)
{
	enum pmuinfo_status status;
	struct wire order;

	*recorder = (struct remote_recorder){ .sample = sample, .binaries = { fetch } };
	origin_describe_target(&recorder->origin, &sample->choice, rank);
	status = catalog_open(job.host, NULL, &recorder->catalog, err)
			 ?: origin_describe_machine(&recorder->origin, job.host, recorder->catalog,
						    &recorder->arena, job.notifier, err);
	if (status)
		return status;
	job.origin = &recorder->origin;
	job.handle = handle;
	order = job_begin(&recorder->job, &job);
	return job_prepare(&recorder->job, &order, err);
}

enum pmuinfo_status remote_recorder_begin(struct remote_recorder *recorder,
					  struct record_sink *sink, struct pmuinfo_error *err)
{
	struct symbolizer_options *symbols = &recorder->sample->symbols;

	symbols->source = &recorder->binaries;
	/* Even for perf.data, which has no names: a later report finds them in the cache. */
	symbols->no_names = false;
	summary_init(&recorder->summary, sink);
	return symbolizer_new(symbols, &recorder->summary.sink, &recorder->symbolizer, err);
}

enum pmuinfo_status remote_recorder_conclude(struct remote_recorder *recorder,
					     struct pmuinfo_error *err)
{
	static const struct record partial = {
		RECORD_NOTICE,
		.notice = "the recording is partial: the connection to the other machine was lost",
		.is_caveat = true,
	};
	struct remote_job *job = &recorder->job;
	enum pmuinfo_status status = PMUINFO_OK;
	struct summary shown;

	if (!recorder->summary.events.count && job_was_lost(job))
		return link_failure(job->link, err);
	if (job_was_lost(job)) {
		recorder->origin.duration_ns = run_progress(job->measurement.run).enabled_ns;
		status = record_put(recorder->symbolizer, &partial, err)
				 ?: record_put_origin(recorder->symbolizer, &recorder->origin, err);
	}
	status = status ?: record_sink_finish(recorder->symbolizer, err);
	/* The agent, which knows its buffers, has warned of losses. */
	shown = recorder->summary;
	shown.n_lost = shown.n_throttled = 0;
	summary_warn(&shown, &recorder->sample->sampling, job->options.notifier);
	return status;
}

void remote_recorder_release(struct remote_recorder *recorder)
{
	job_release(&recorder->job);
	record_sink_free(recorder->symbolizer);
	summary_release(&recorder->summary);
	array_free(&recorder->requests);
	catalog_free(recorder->catalog);
	arena_free(&recorder->arena);
}
