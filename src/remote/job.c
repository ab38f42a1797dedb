#include "remote/job.h"

#include <poll.h>
#include <unistd.h>

#include "base/text.h"

#define MAX_ROWS 10000000 /* of one interval, run or status */

struct record job_read_record(struct remote_job *job, struct wire *wire)
{
	struct origin *origin = job->options.origin;
	struct record record = { 0 };

	fields_record(wire, &record);
	if (wire->in.failed)
		return record;
	if (record.kind == RECORD_ORIGIN) {
		origin->start_unix_ns = record.origin->start_unix_ns;
		origin->start_sample_ns = record.origin->start_sample_ns;
		origin->duration_ns = record.origin->duration_ns;
		record.origin = origin;
	} else if (record.kind == RECORD_COUNT) {
		struct count *row = (struct count *)record.count;

		row->host = origin->host;
		row->model = origin->model;
		row->has_rank = origin->has_rank;
		row->rank = origin->rank;
		row->ranks = origin->ranks;
	}
	return record;
}

enum pmuinfo_status job_hold_row(struct remote_job *job, struct counts *held,
				 const struct count *row, struct pmuinfo_error *err)
{
	if (held->rows.count == MAX_ROWS)
		link_refuse(job->link,
			    "one interval or run has more than the limit of 10 million rows");
	else if (!counts_add(held, row))
		return error_no_memory(err);
	return PMUINFO_OK;
}

static enum pmuinfo_status take_status(struct remote_job *job, struct wire *wire,
				       struct pmuinfo_error *err)
{
	struct record record = job_read_record(job, wire);

	if (wire->in.failed)
		return PMUINFO_OK;
	if (record.kind == RECORD_COUNT)
		return job_hold_row(job, &job->arriving_status, record.count, err);
	if (record.kind == RECORD_FLUSH) {
		counts_free(&job->status);
		job->status = job->arriving_status;
		job->arriving_status = (struct counts){ 0 };
	}
	return PMUINFO_OK;
}

/* The job may have several runs, so the mirror finishes only with the job. */
static void take_progress(struct remote_job *job, struct wire *wire)
{
	struct run_progress progress = { 0 };

	fields_progress(wire, &progress);
	if (progress.state == RUN_FINISHED) {
		progress.state = RUN_PAUSED;
		progress.end = progress.end ?: RUN_END_COMMAND;
	}
	wire_require(wire, job->is_prepared == (progress.state != RUN_PREPARED));
	job->is_prepared = true;
	if (!wire->in.failed)
		run_mirror(job->measurement.run, progress);
}

static enum pmuinfo_status take(struct remote_job *job, const struct message *message,
				struct pmuinfo_error *err)
{
	struct arena arena = { 0 };
	struct wire wire = { .in = message->fields, .arena = &arena };
	enum pmuinfo_status status = PMUINFO_OK;
	struct notice notice = { 0 };

	switch (message->kind) {
	case MESSAGE_NOTICE:
		fields_notice(&wire, &notice);
		if (!wire.in.failed)
			job->options.notifier->emit(job->options.notifier, &notice);
		break;
	case MESSAGE_PROGRESS:
		take_progress(job, &wire);
		break;
	case MESSAGE_STATUS:
		status = take_status(job, &wire, err);
		break;
	case MESSAGE_REPLY:
		job->has_reply = true;
		break;
	case MESSAGE_END:
		fields_end(&wire, &job->end);
		wire_require(&wire, job->is_prepared || job->end.failure.status);
		job->has_ended = !wire.in.failed;
		break;
	default:
		status = job->options.handle(job, message->kind, &wire, err);
	}
	if (arena.failed)
		status = error_no_memory(err);
	else if (wire.in.failed)
		link_reject(job->link);
	arena_free(&arena);
	return status;
}

static enum pmuinfo_status finish(struct remote_job *job, struct pmuinfo_error *err)
{
	struct run_progress progress = run_progress(job->measurement.run);

	progress.state = RUN_FINISHED;
	run_mirror(job->measurement.run, progress);
	if (!job->has_ended)
		job->end = (struct job_end){ 0 };
	if (job->end.failure.status && err)
		*err = job->end.failure;
	return job->end.failure.status;
}

/* Handles messages until the flag is set, or the job is over. */
static enum pmuinfo_status await(struct remote_job *job, const bool *flag,
				 struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;
	struct message message;

	while (!status && !*flag) {
		if (job->has_ended || !link_await(job->link, &job->link->reports, &message))
			return finish(job, err);
		status = take(job, &message, err);
	}
	return status;
}

static enum pmuinfo_status request(struct run_proxy *proxy, enum run_request what,
				   enum run_fate fate, struct pmuinfo_error *err)
{
	struct remote_job *job = container_of(proxy, struct remote_job, proxy);
	struct wire wire = link_begin(job->link, MESSAGE_REQUEST);
	enum pmuinfo_status status;

	wire_put(&wire, what);
	wire_put(&wire, fate);
	link_send(job->link, &wire);
	job->has_reply = false;
	status = await(job, &job->has_reply, err);
	if (status || job->has_reply || job->has_ended || what == RUN_REQUEST_STOP)
		return status;
	/* As a wrong state, it fails the request and not the measurement. */
	return error_set(err, PMUINFO_ERR_STATE, 0, "the connection was lost: %s", job->link->loss);
}

/* on_drain() comes next, and does the work. */
static enum pmuinfo_status wake(void *context UNUSED, int fd UNUSED, short events UNUSED,
				struct pmuinfo_error *err UNUSED)
{
	return PMUINFO_OK;
}

static enum pmuinfo_status on_drain(struct measurement *measurement, uint64_t *timeout_ns,
				    struct pmuinfo_error *err)
{
	struct remote_job *job = container_of(measurement, struct remote_job, measurement);
	enum pmuinfo_status status = PMUINFO_OK;
	struct link *link = job->link;
	struct message message;

	link_pump(link, 0);
	while (!status && !job->has_ended && link_take(link, &link->reports, &message))
		status = take(job, &message, err);
	run_unwatch(measurement->run, STDIN_FILENO);
	*timeout_ns = job->has_ended || link->loss ? 0 : NS_PER_S;
	if (status || !*timeout_ns)
		return status ? status : finish(job, err);
	return link_input_fd(link) < 0
		       ? PMUINFO_OK
		       : run_watch(measurement->run, STDIN_FILENO, POLLIN, wake, NULL, err);
}

/* With the NULL that ends them. False if out of memory. */
static bool list_words(const struct job_options *options, struct strings *words)
{
	for (const char *const *word = options->argv; *word; word++) {
		const char *value = text_after(*word, "--remote="), *sent = *word;

		if ((value ?: *word) == options->transport)
			sent = value ? "--remote=-" : "-";
		if (!array_append(words, sent))
			return false;
	}
	return array_push(words);
}

struct wire job_begin(struct remote_job *job, const struct job_options *options)
{
	struct job_order order = { options->command, .is_under_ctl = options->is_under_ctl };
	struct wire wire;

	*job = (struct remote_job){ .options = *options,
				    .link = &remote_of(options->host)->link,
				    .proxy = { request } };
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		job->link->command_fds[fd] = options->standard_fds && options->standard_fds[fd] >= 0
						     ? options->standard_fds[fd]
						     : fd;
	job->link->command_fds[STDIN_FILENO] = options->takes_input ? STDIN_FILENO : -1;
	wire = link_begin(job->link, MESSAGE_JOB);
	wire.out->failed |= !list_words(options, &order.words);
	fields_job(&wire, &order);
	array_free(&order.words);
	return wire;
}

enum pmuinfo_status job_prepare(struct remote_job *job, struct wire *order,
				struct pmuinfo_error *err)
{
	static const struct measurement_hooks hooks = { .drain = on_drain };
	static const struct target_choice nothing;
	const struct measurement_options options = { job->options.host, &nothing, &hooks,
						     job->options.notifier };
	struct measurement *measurement = &job->measurement;
	enum pmuinfo_status status =
		measurement_open(measurement, &options, err)
			?: measurement_prepare(measurement, NULL, 0, &(struct child_options){ 0 },
					       err);

	if (status)
		return status;
	run_set_proxy(measurement->run, &job->proxy);
	job->link->signals = measurement->signals;
	link_send(job->link, order);
	status = run_watch(measurement->run, signals_fd(measurement->signals), POLLIN, wake, NULL,
			   err)
			 ?: run_watch(measurement->run, job->link->transport.fd, POLLIN, wake, NULL,
				      err)
			 ?: await(job, &job->is_prepared, err);
	return status || job->is_prepared ? status : link_failure(job->link, err);
}

static enum pmuinfo_status send_row(const struct remote_job *job, struct count row,
				    struct record_sink *sink, struct pmuinfo_error *err)
{
	struct arena arena = { 0 };
	enum pmuinfo_status status;

	row.run = MIN(row.run, 1);
	if (job->link->loss && job_was_lost(job) && count_status_has_value(row.status)) {
		row.status = COUNT_PARTIAL;
		causes_add(&row.causes, CAUSE_CONNECTION_LOST, NULL, &arena);
	}
	status = arena.failed ? error_no_memory(err) : record_put_count(sink, &row, err);
	arena_free(&arena);
	return status;
}

enum pmuinfo_status job_send_status(struct remote_job *job, struct record_sink *sink,
				    struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;

	if (run_progress(job->measurement.run).state != RUN_FINISHED) {
		struct wire wire = link_begin(job->link, MESSAGE_WANT_STATUS);

		link_send(job->link, &wire);
		job->has_reply = false;
		status = await(job, &job->has_reply, err);
	}
	array_for_each(row, &job->status.rows)
		status = status ?: send_row(job, *row, sink, err);
	return status ? status : record_put_flush(sink, err);
}

void job_release(struct remote_job *job)
{
	if (job->link)
		job->link->signals = NULL;
	measurement_release(&job->measurement);
	counts_free(&job->status);
	counts_free(&job->arriving_status);
}
