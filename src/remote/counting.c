#include "remote/counting.h"

static enum pmuinfo_status pass_rows(struct remote_count *count, struct pmuinfo_error *err)
{
	struct record_sink *sink = count->session.sink;
	enum pmuinfo_status status = PMUINFO_OK;
	bool are_totals = false;

	array_for_each(row, &count->rows.rows) {
		count->has_rows = true;
		are_totals = !row->has_time;
		status = status ?: record_put_count(sink, row, err);
	}
	counts_free(are_totals ? &count->totals : &count->rows);
	if (are_totals) {
		count->totals = count->rows;
		count->rows = (struct counts){ 0 };
	}
	return status ? status : record_put_flush(sink, err);
}

static enum pmuinfo_status take_record(struct remote_count *count, bool is_call, struct wire *wire,
				       struct pmuinfo_error *err)
{
	struct record record = job_read_record(&count->job, wire);
	const struct count *row = record.kind == RECORD_COUNT ? record.count : NULL;

	wire_require(wire, count->job.is_prepared);
	wire_require(wire, row || record.kind == RECORD_FLUSH || record.kind == RECORD_ORIGIN);
	/* A run's totals follow its exit. */
	if (row)
		wire_require(wire,
			     row->run <= count->session.count->n_runs &&
				     (row->has_time || row->run <= count->runs.exits->runs.count) &&
				     count_is_call(row) == is_call);
	if (wire->in.failed)
		return PMUINFO_OK;
	if (is_call || record.kind == RECORD_ORIGIN)
		return record_put(is_call ? count->runs.calls : count->session.sink, &record, err);
	return row ? job_hold_row(&count->job, &count->rows, row, err) : pass_rows(count, err);
}

static enum pmuinfo_status take_exit(struct remote_count *count, struct wire *wire,
				     struct pmuinfo_error *err)
{
	struct exits *exits = count->runs.exits;
	struct run_exit ending = { 0 };

	fields_run_exit(wire, &ending);
	wire_require(wire, exits->runs.count < MAX(count->session.count->n_runs, 1));
	if (wire->in.failed)
		return PMUINFO_OK;
	if (!exits_add(exits,
		       &(struct child_outcome){ .exit_status = ending.status,
						.signal = ending.signal },
		       arena_strdup(&exits->arena, ending.cut)) ||
	    exits->arena.failed)
		return error_no_memory(err);
	return PMUINFO_OK;
}

static enum pmuinfo_status take_notice(struct remote_count *count, struct wire *wire,
				       struct pmuinfo_error *err)
{
	enum runs_notice_kind kind = (enum runs_notice_kind)wire_get(wire, RUNS_NOTICE_IN_ROWS);
	const char *text = NULL;

	wire_name(wire, &text);
	return wire->in.failed ? PMUINFO_OK
			       : count->runs.notify(count->runs.context, kind, text, err);
}

static enum pmuinfo_status handle(struct remote_job *job, enum message_kind kind, struct wire *wire,
				  struct pmuinfo_error *err)
{
	struct remote_count *count = container_of(job, struct remote_count, job);

	if (kind == MESSAGE_RECORD || kind == MESSAGE_CALL)
		return take_record(count, kind == MESSAGE_CALL, wire, err);
	if (kind == MESSAGE_RUN_EXIT)
		return take_exit(count, wire, err);
	if (kind == MESSAGE_RUNS_NOTICE)
		return take_notice(count, wire, err);
	wire_require(wire, kind == MESSAGE_SPLIT_METRIC &&
				   metric_set_note_split(count->session.events->metrics,
							 (size_t)wire_get(wire, SIZE_MAX)));
	return PMUINFO_OK;
}

enum pmuinfo_status remote_count_prepare(struct remote_count *count, struct job_options job,
					 const struct session_options *session,
					 const struct runs_options *runs,
					 enum failure_report report, struct pmuinfo_error *err)
{
	const struct count_events *events = session->events;
	struct count_order order = { *events, *metric_set_groups(events->metrics),
				     *metric_set_inputs(events->metrics), session->rows, report };
	struct wire wire;

	*count = (struct remote_count){ .session = *session, .runs = *runs };
	job.handle = handle;
	wire = job_begin(&count->job, &job);
	fields_count_order(&wire, &order);
	return job_prepare(&count->job, &wire, err);
}

/* The run that the loss ended gets rows with no value, which make each mean partial. */
static enum pmuinfo_status send_lost_run(struct remote_count *count, struct pmuinfo_error *err)
{
	static const struct cause lost = { CAUSE_CONNECTION_LOST,
					   "the connection was lost before this run had ended" };
	uint32_t run = count->totals.rows.items[0].run + 1;
	struct exits *exits = count->runs.exits;
	enum pmuinfo_status status = PMUINFO_OK;

	if (run > count->session.count->n_runs)
		return PMUINFO_OK;
	if (exits->runs.count < run && !exits_add(exits, &(struct child_outcome){ 0 }, NULL))
		return error_no_memory(err);
	array_for_each(row, &count->totals.rows) {
		row->run = run;
		row->has_reading = row->has_times = false;
		if (count_status_has_value(row->status)) {
			row->status = COUNT_NOT_SCHEDULED;
			row->causes = (struct causes){ &lost, 1 };
			row->hint = NULL;
		}
		status = status ?: record_put_count(count->session.sink, row, err);
	}
	return status ? status : record_put_flush(count->session.sink, err);
}

static enum pmuinfo_status keep_what_arrived(struct remote_count *count, struct pmuinfo_error *err)
{
	struct remote_job *job = &count->job;
	enum pmuinfo_status status;

	if (!count->has_rows && !job->status.rows.count)
		return link_failure(job->link, err);
	link_failure(job->link, count->runs.hook_failure);
	error_hint(count->runs.hook_failure, "the result has what had arrived by then");
	status = count->totals.rows.count ? send_lost_run(count, err)
					  : job_send_status(job, count->session.sink, err);
	return status ? status
		      : count->runs.notify(count->runs.context, RUNS_NOTICE_CAVEAT,
					   "the result is partial: the connection was lost", err);
}

enum pmuinfo_status remote_count_measure(struct remote_count *count, int *exit_status,
					 struct pmuinfo_error *err)
{
	enum pmuinfo_status status =
		controller_run(count->session.controller, &count->job.measurement, err);

	*exit_status = count->job.end.exit_status;
	*count->runs.hook_failure = count->job.end.hook_failure;
	return !status && job_was_lost(&count->job) ? keep_what_arrived(count, err) : status;
}

void remote_count_release(struct remote_count *count)
{
	job_release(&count->job);
	counts_free(&count->totals);
	counts_free(&count->rows);
}
