#include <unistd.h>

#include "cli/command_table.h"
#include "cli/input_options.h"
#include "cli/machine.h"
#include "cli/message.h"
#include "cli/record/destination.h"
#include "cli/record/options.h"
#include "cli/record/simulated.h"
#include "cli/stat/output.h"
#include "measure/sample/recorder.h"
#include "remote/sampling.h"

/* All zeros may be released. */
struct record_job {
	struct host host;
	struct sample_options sample;
	const char *control;
	struct background *background;
	bool quiet;
	struct rank rank;
	struct destinations to;

	struct controller controller;
	struct recorder recorder;
	struct remote_recorder remote; /* in its place, with --remote */
	struct simulated_job simulated;
	struct arena arena;
};

static enum pmuinfo_status parse(struct record_job *job, const struct args *args,
				 struct pmuinfo_error *err)
{
	job->control = args_value(args, "control");
	job->background = args->background;
	job->quiet = args_flag(args, "quiet");
	job->rank = rank_read();
	return sample_options_parse(&job->sample, args, err)
		?: symbols_choose(args, &job->host, &job->sample.symbols, err)
		?: destinations_choose(&job->to, args, &job->rank, &job->arena, err);
}

/* The status of a recording is the counts of the events that it samples. */
static enum pmuinfo_status write_status(void *context, unsigned int form, const char *path,
					struct pmuinfo_error *err)
{
	struct record_job *job = context;
	bool is_remote = remote_of(&job->host);
	const struct requests *requests =
		is_remote ? &job->remote.requests : &job->recorder.events.requests;
	const struct count_events shown = { .requests = *requests, .n_named = requests->count };
	struct stat_output out;
	enum pmuinfo_status status =
		stat_output_open_status(&out, form, path, &job->host, &shown, err);

	if (!status)
		status = is_remote
				 ? job_send_status(&job->remote.job, out.head, err)
				 : sample_events_send_counts(&job->recorder.events, out.head, err);
	status = status ?: stat_output_commit(&out, err);
	stat_output_release(&out);
	return status;
}

static enum pmuinfo_status open_controller(struct record_job *job, struct pmuinfo_error *err)
{
	const struct controller_options control = { .perf_control = job->control,
						    .background = job->background,
						    .job = { write_status, job },
						    .notifier = &messages };

	return controller_open(&job->controller, &control, err);
}

static const int *command_fds(const struct record_job *job)
{
	/* As in perf, the command's own output must stay out of a recording that is piped. */
	static const int output_to_errors[] = { -1, STDERR_FILENO, -1 };

	return destinations_take_stdout(&job->to) ? output_to_errors
						  : controller_command_fds(&job->controller);
}

static enum pmuinfo_status open_recorder(struct record_job *job, struct pmuinfo_error *err)
{
	struct recorder_options options = {
		.host = &job->host, .sample = &job->sample, .rank = job->rank, .notifier = &messages
	};
	enum pmuinfo_status status = open_controller(job, err);

	options.standard_fds = command_fds(job);
	options.sample->symbols.no_names = !destinations_need_names(&job->to);
	return status ? status : recorder_open(&job->recorder, &options, err);
}

static enum pmuinfo_status prepare(struct record_job *job, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = open_recorder(job, err);

	/* Opening a FIFO waits for its reader, so it comes before the recorder catches signals. */
	if (!status)
		status = destinations_open(&job->to, false, err);
	if (!status)
		status = recorder_prepare(&job->recorder, err);
	if (!status)
		status = destinations_open(&job->to, true, err);
	if (!status)
		status = recorder_begin(&job->recorder, &job->to.writers.sink, err);
	if (status)
		destinations_withdraw(&job->to);
	return status;
}

static enum pmuinfo_status record(struct record_job *job, int *exit_status,
				  struct pmuinfo_error *err)
{
	struct measurement *measurement = &job->recorder.measurement;
	enum pmuinfo_status status = controller_run(&job->controller, measurement, err);

	*exit_status = measurement->launch_status;
	if (measurement->launch_status)
		destinations_withdraw(&job->to);
	if (!status)
		status = recorder_conclude(&job->recorder, err);
	if (status)
		return status;
	/* If one output fails, the warnings still hold for the others and for the saved copy. */
	status = destinations_commit(&job->to, err);
	if (measurement_outcome(measurement))
		*exit_status = measurement_outcome(measurement)->exit_status;
	recorder_warn(&job->recorder);
	if (!job->quiet)
		recorder_summarize(&job->recorder, NULL);
	if (!job->quiet && !status)
		destinations_tell(&job->to);
	return status;
}

static enum pmuinfo_status prepare_remote(struct record_job *job, const struct args *args,
					  struct pmuinfo_error *err)
{
	struct job_options options = machine_job(args, &job->host);
	enum pmuinfo_status status = machine_open(args, &job->host, err);

	if (!status)
		status = open_controller(job, err) ?: destinations_open(&job->to, false, err);
	options.standard_fds = command_fds(job);
	if (!status)
		status = remote_recorder_prepare(&job->remote, options, &job->sample, &job->rank,
						 err);
	status = status ?: destinations_open(&job->to, true, err);
	return status ? status : remote_recorder_begin(&job->remote, &job->to.writers.sink, err);
}

static enum pmuinfo_status record_remote(struct record_job *job, const struct args *args,
					 int *exit_status, struct pmuinfo_error *err)
{
	struct remote_job *remote = &job->remote.job;
	enum pmuinfo_status status =
		prepare_remote(job, args, err)
			?: controller_run(&job->controller, &remote->measurement, err);

	*exit_status = remote->end.exit_status;
	status = status ?: remote_recorder_conclude(&job->remote, err);
	if (status && !job->remote.summary.n_samples)
		destinations_withdraw(&job->to);
	status = status ?: destinations_commit(&job->to, err);
	if (!status && !job->quiet)
		destinations_tell(&job->to);
	return status || !job_was_lost(remote) ? status : link_failure(remote->link, err);
}

enum pmuinfo_status cmd_record(const struct args *args, int *exit_status, struct pmuinfo_error *err)
{
	struct record_job job = { .host = host_native(NULL) };
	enum pmuinfo_status status = parse(&job, args, err);

	if (!status)
		status = simulated_job_choose(&job.simulated, args, &job.host, &job.sample.symbols,
					      err);
	for (size_t i = 0; !status && !job.simulated.events.simulated && i < job.to.outputs.count;
	     i++)
		output_warn_of_name(&job.to.outputs.items[i]);
	if (!status && job.simulated.events.simulated)
		status = simulated_job_run(&job.simulated, args, &job.host, &job.to, exit_status,
					   err);
	else if (!status && args_flag(args, "remote"))
		status = record_remote(&job, args, exit_status, err);
	else if (!status)
		status = prepare(&job, err) ?: record(&job, exit_status, err);
	if (status)
		simulated_job_advise(&job.simulated, job.recorder.events.engine,
				     &job.recorder.events.requests, err);

	simulated_job_release(&job.simulated);
	controller_release(&job.controller);
	remote_recorder_release(&job.remote);
	recorder_release(&job.recorder);
	destinations_release(&job.to);
	sample_options_release(&job.sample);
	arena_free(&job.arena);
	return status;
}
