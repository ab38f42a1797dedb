#include "agent/client.h"
#include "agent/jobs.h"
#include "cli/record/options.h"
#include "host/sys/identity.h"
#include "measure/sample/recorder.h"

struct sampling_job {
	struct client_job job;
	struct recorder recorder;
	struct client_sink records;
};

static enum pmuinfo_status begin(struct client_job *client, struct pmuinfo_error *err)
{
	struct sampling_job *job = container_of(client, struct sampling_job, job);

	return recorder_begin(&job->recorder, &job->records.sink, err);
}

static enum pmuinfo_status report(struct client_job *client, struct record_sink *sink,
				  struct pmuinfo_error *err)
{
	struct sampling_job *job = container_of(client, struct sampling_job, job);

	return sample_events_send_counts(&job->recorder.events, sink, err)
		       ?: record_put_flush(sink, err);
}

static void summarize(struct recorder *recorder, bool quiet)
{
	/* The client warns of these, since unwinding adds to both. */
	recorder->summary.notices.count = 0;
	recorder->summary.n_cut = 0;
	recorder_warn(recorder);
	if (!quiet)
		recorder_summarize(recorder, identity_read().host);
}

enum pmuinfo_status jobs_record(const struct args *args, struct job_end *end,
				struct pmuinfo_error *err)
{
	struct host host = host_native(NULL);
	struct sample_options sample = { 0 };
	const struct recorder_options options = { &host, &sample, .notifier = &client_notifier };
	struct sampling_job job = { { begin, report, .reports_at_end = args->background },
				    .records = client_sink_of(MESSAGE_RECORD) };
	struct measurement *measurement = &job.recorder.measurement;
	enum pmuinfo_status status = sample_options_parse(&sample, args, err)
					     ?: recorder_open(&job.recorder, &options, err)
					     ?: recorder_prepare(&job.recorder, err)
					     ?: client_drive(&job.job, measurement, err)
					     ?: recorder_conclude(&job.recorder, err);

	end->exit_status = measurement->launch_status;
	if (!status && measurement_outcome(measurement))
		end->exit_status = measurement_outcome(measurement)->exit_status;
	if (!status)
		summarize(&job.recorder, args_flag(args, "quiet"));
	recorder_release(&job.recorder);
	return status;
}
