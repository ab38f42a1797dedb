#include "cli/record/simulated.h"

#include <unistd.h>

#include "analysis/profile/merge.h"
#include "cli/message.h"
#include "cli/stat/options.h"
#include "measure/count/simulate_choice.h"
#include "measure/target/origin.h"

enum pmuinfo_status simulated_job_choose(struct simulated_job *job, const struct args *args,
					 struct host *host,
					 const struct symbolizer_options *symbols,
					 struct pmuinfo_error *err)
{
	struct count_options *count = &job->count;
	enum pmuinfo_status status = simulator_options_parse(count, args, err);

	/* ctl asks a recording for its counts so far, which a simulation does not have. */
	if (!status)
		status = simulator_options_check(count, args, args->background ? "ctl" : NULL, err);
	if (status || count->simulate.when == SIMULATE_NEVER)
		return status;
	/* A profile that silently lacks an event that was asked for is worse than none. */
	count->strict = true;
	count->simulate.symbols = symbols;
	count->simulate.follows_data = args_flag(args, "mem");
	count->simulate.symbolizer_new = symbolizer_new;
	if (!args_list(args, "event", &count->events))
		return error_no_memory(err);
	return target_options_parse(&count->choice, args, err)
		       ?: timing_options_parse(&count->choice, args, err)
		       ?: count_events_choose(&job->events, host, count, &messages, err);
}

static enum pmuinfo_status choose_outputs(struct outputs *outputs, const struct args *args,
					  struct pmuinfo_error *err)
{
	if (!args_flag(args, "output") && !args_flag(args, "format")) {
		outputs->items[0].path = DESTINATION_SIMULATED;
		outputs->items[0].format = FORMAT_PPROF;
	}
	for (size_t i = 0; i < outputs->count; i++) {
		if (outputs->items[i].format != FORMAT_PERF_DATA)
			continue;
		error_fill(err, PMUINFO_ERR_INVALID, 0,
			   "'%s' would be perf.data, but a simulation takes no samples",
			   outputs->items[i].path);
		error_hint(err, "end the name in .pb.gz, .html, .folded or .callgrind, or give "
				"--format pprof, html, folded or callgrind");
		return PMUINFO_ERR_INVALID;
	}
	return PMUINFO_OK;
}

/* A writer takes the profile that it is given, so all but the last get a copy. */
static enum pmuinfo_status put(struct record_sink *sink, const struct record *record,
			       struct pmuinfo_error *err)
{
	struct tee *writers = container_of(sink, struct simulated_job, sink)->writers;
	enum pmuinfo_status status = PMUINFO_OK;

	if (record->kind != RECORD_PROFILE)
		return record_put(&writers->sink, record, err);
	for (size_t i = 0; !status && i + 1 < writers->count; i++) {
		struct profile copy = { 0 };

		status = profile_merge(&copy, record->profile, NULL, err)
				 ?: record_put(writers->next[i],
					       &(struct record){ RECORD_PROFILE, .profile = &copy },
					       err);
		profile_free(&copy);
	}
	return status ? status : record_put(writers->next[writers->count - 1], record, err);
}

static enum pmuinfo_status notify(void *context, enum runs_notice_kind kind, const char *text,
				  struct pmuinfo_error *err)
{
	struct simulated_job *job = context;

	if (kind == RUNS_NOTICE_ADVICE)
		return PMUINFO_OK;
	if (kind != RUNS_NOTICE_EXIT_STATUS)
		message_note("%s", text);
	return record_put_notice(&job->sink, text, err);
}

/* Folded stacks have no place for warnings, so they are given here too. */
static void warn(const struct simulated_job *job)
{
	const struct simulated_run *run = &job->session.simulated;
	struct buffer gaps = { 0 };

	simulated_gaps_describe(&run->results->gaps, &gaps);
	if (gaps.length)
		notice_emit(&messages, NOTICE_WARNING, "the profile is partial: %s", gaps.data);
	buffer_free(&gaps);
	array_for_each(warning, &run->profile.warnings)
		notice_emit(&messages, NOTICE_WARNING, "%s", *warning);
}

static enum pmuinfo_status prepare(struct simulated_job *job, struct host *host,
				   struct destinations *to, struct pmuinfo_error *err)
{
	/* The command's own output must stay out of a profile that is piped. */
	static const int output_to_errors[] = { -1, STDERR_FILENO, -1 };
	struct rank rank = rank_read();
	struct session_options options = { .host = host,
					   .count = &job->count,
					   .events = &job->events,
					   .origin = &job->origin,
					   .controller = &job->controller,
					   .notifier = &messages };
	enum pmuinfo_status status;

	origin_describe_target(&job->origin, &job->count.choice, &rank);
	status = origin_describe_machine(&job->origin, host, job->events.catalog, &job->arena,
					 &messages, err);
	if (!status)
		status =
			controller_open(&job->controller,
					&(struct controller_options){ .notifier = &messages }, err);
	if (!status)
		status = destinations_open(to, true, err);
	if (status)
		return status;
	job->writers = &to->writers;
	job->sink.put = put;
	options.sink = &job->sink;
	if (destinations_take_stdout(to))
		options.launch.standard_fds = output_to_errors;
	return session_open(&job->session, &options, err) ?: session_prepare(&job->session, 0, err);
}

enum pmuinfo_status simulated_job_run(struct simulated_job *job, const struct args *args,
				      struct host *host, struct destinations *to, int *exit_status,
				      struct pmuinfo_error *err)
{
	const struct runs_options runs = { .session = &job->session,
					   .origin = &job->origin,
					   .exits = &job->exits,
					   .notify = notify,
					   .context = job };
	enum pmuinfo_status status = choose_outputs(&to->outputs, args, err)
					     ?: prepare(job, host, to, err)
					     ?: runs_measure(&runs, exit_status, err)
					     ?: record_sink_finish(&to->writers.sink, err)
					     ?: destinations_commit(to, err);

	if (status) {
		*exit_status = session_launch_status(&job->session);
		return status;
	}
	warn(job);
	if (!args_flag(args, "quiet")) {
		message_note("the counts are simulated, in user mode");
		destinations_tell(to);
	}
	return PMUINFO_OK;
}

void simulated_job_advise(const struct simulated_job *job, const struct engine *engine,
			  const struct requests *requests, struct pmuinfo_error *err)
{
	struct pmuinfo_error advice = { 0 };

	if (engine && job->count.simulate.advice)
		simulate_advise(engine, requests, requests->count, job->count.simulate.advice,
				&advice);
	if (advice.status == err->status)
		error_hint(err, "%s", advice.hint);
}

void simulated_job_release(struct simulated_job *job)
{
	controller_release(&job->controller);
	session_release(&job->session);
	exits_release(&job->exits);
	count_events_release(&job->events);
	count_options_release(&job->count);
	arena_free(&job->arena);
}
