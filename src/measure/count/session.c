#include "measure/count/session.h"

#include <unistd.h>

#include "engine/probe/machine.h"
#include "measure/count/conditions.h"
#include "measure/count/hidden.h"
#include "measure/count/simulate_choice.h"
#include "measure/count/simulated_rows.h"

static enum ratio_choice ratios_of(const struct session *session)
{
	return metric_choice_any(&session->options.count->metrics) ? RATIOS_NONE
								   : session->options.rows.ratios;
}

static enum pmuinfo_status send_rows(struct session *session, const struct count *common,
				     const struct aggregator_times *times, struct record_sink *sink,
				     struct pmuinfo_error *err)
{
	struct row_filter filter =
		row_filter_of(session->options.events, &session->options.rows, sink);
	struct function_rows functions;
	enum pmuinfo_status status =
		aggregator_emit(session->aggregator, common, times,
				regions_filter(&session->regions, &functions, &filter.sink), err);

	if (!status && session->options.count->regions && !common->has_time)
		status = regions_send(&session->regions, common, sink == session->options.sink,
				      &filter.sink, err);
	return status ? status : record_put_flush(sink, err);
}

/* What all rows of a span of time share, including any cause that affects them all. */
static struct count common_for(struct session *session, bool left_orphans, bool joined_late)
{
	struct count common = session->common;

	if (left_orphans || joined_late) {
		common.status = COUNT_PARTIAL;
		causes_add(&common.causes, left_orphans ? CAUSE_LEFT_RUNNING : CAUSE_LATE_PROCESS,
			   NULL, &session->arena);
	} else if (!run_progress(session->measurement.run).enabled_ns &&
		   !session->run.times.elapsed_ns) {
		common.status = COUNT_NOT_SCHEDULED;
		common.causes = causes_only(CAUSE_NOT_STARTED);
	} else if (session->options.count->choice.app && !session->measurement.app.has_found) {
		common.status = COUNT_NOT_SCHEDULED;
		common.causes = causes_only(CAUSE_NO_PROCESS);
	}
	return common;
}

static struct count common_for_totals(struct session *session)
{
	return common_for(session, session->run.n_orphans > 0,
			  session->run.attached_late || session->measurement.late_attach_ns);
}

/* Of the last read. */
static enum pmuinfo_status send_interval(struct session *session, struct pmuinfo_error *err)
{
	struct run_progress progress = run_progress(session->measurement.run);
	struct aggregator_times times = { .elapsed_ns =
						  progress.enabled_ns - session->reported_ns };
	struct count common = common_for(
		session, false, session->measurement.late_attach_ns > session->reported_ns);
	enum pmuinfo_status status =
		aggregator_add(session->aggregator, session->engine, AGGREGATOR_RECENT, err);

	common.has_time = true;
	common.time_ns = progress.elapsed_ns;
	session->reported_ns = progress.enabled_ns;
	engine_mark(session->engine);
	if (!status)
		status = send_rows(session, &common, &times, session->options.sink, err);
	aggregator_clear(session->aggregator);
	return status;
}

enum pmuinfo_status session_end_interval(struct session *session, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = engine_read(session->engine, err);

	return status ? status : send_interval(session, err);
}

static enum pmuinfo_status on_tick(struct measurement *measurement, struct pmuinfo_error *err)
{
	return session_end_interval(container_of(measurement, struct session, measurement), err);
}

static enum pmuinfo_status on_drain(struct measurement *measurement, uint64_t *timeout_ns,
				    struct pmuinfo_error *err)
{
	struct session *session = container_of(measurement, struct session, measurement);
	uint64_t period_ns = measurement->engine ? engine_drain_period_ns(measurement->engine) : 0;

	if (session->simulated.simulation)
		simulate_show_progress(&session->simulated, measurement, timeout_ns);
	if (!period_ns)
		return PMUINFO_OK;
	*timeout_ns = MIN(*timeout_ns, period_ns);
	return engine_drain(measurement->engine, err);
}

static enum pmuinfo_status open_aggregator(struct session *session, struct pmuinfo_error *err)
{
	struct aggregator_options options = {
		.requests = &session->options.events->requests,
		.scope = session->options.count->scope,
		.ratios = ratios_of(session),
		.omit_idle = session->options.count->choice.target.every_task,
		.cgroups_overlap =
			target_cgroups_may_overlap(&session->options.count->choice.target),
	};
	enum pmuinfo_status status = PMUINFO_OK;

	if (options.scope >= SCOPE_CPU && options.scope <= SCOPE_NODE) {
		options.topology = &session->topology;
		status = machine_read_topology(session->options.host, &session->topology, err);
	}
	return status ? status : aggregator_new(&options, &session->aggregator, err);
}

struct engine_opts session_engine_opts(const struct count_options *options,
				       const struct count_events *events)
{
	return (struct engine_opts){
		.requests = &events->requests,
		.target = &options->choice.target,
		.sets = metric_set_groups(events->metrics)->items,
		.n_sets = metric_set_groups(events->metrics)->count,
		.passes = options->passes,
		.no_trial = options->no_trial,
		.times_command = true,
	};
}

const char *session_cannot_pause(const struct count_options *options,
				 const struct count_events *events)
{
	if (events->simulated)
		return "a simulation counts the whole command";
	return options->regions ? "regions count from their own begin to their end" : NULL;
}

static enum pmuinfo_status plan(struct session *session, struct pmuinfo_error *err)
{
	const struct session_options *options = &session->options;
	const struct engine_opts opts = session_engine_opts(options->count, options->events);
	enum pmuinfo_status status = engine_new(options->host, &opts, &session->engine, err);

	if (status)
		return status;
	metric_set_note_plan(options->events->metrics, engine_plan(session->engine));
	array_for_each(note, &engine_plan(session->engine)->notes)
		notice_emit(options->notifier, NOTICE_VERBOSE, "%s", *note);
	return open_aggregator(session, err);
}

enum pmuinfo_status session_open(struct session *session, const struct session_options *options,
				 struct pmuinfo_error *err)
{
	static const struct measurement_hooks hooks = { .drain = on_drain, .tick = on_tick };
	const struct measurement_options measurement = { options->host, &options->count->choice,
							 &hooks, options->notifier };
	const struct origin *origin = options->origin;
	enum pmuinfo_status status;

	*session = (struct session){ .options = *options };
	if (!options->launch.argv)
		session->options.launch.argv = options->count->choice.command;
	if (origin)
		session->common = conditions_describe(origin, options->count,
						      options->events->simulated, &session->arena);
	if (session->arena.failed)
		return error_no_memory(err);
	status = measurement_open(&session->measurement, &measurement, err);
	if (!status && options->count->functions.count)
		status = functions_open(&session->regions.functions, &options->count->functions,
					options->count->function_tools, err);
	return status || options->events->simulated ? status : plan(session, err);
}

int session_launch_status(const struct session *session)
{
	return session->measurement.launch_status ?: session->simulated.launch_status;
}

unsigned int session_n_passes(const struct session *session)
{
	return session->engine ? engine_plan(session->engine)->n_passes : 1;
}

void session_release(struct session *session)
{
	simulate_release(&session->simulated);
	measurement_end(&session->measurement);
	if (session->engine)
		engine_close_in_background(session->engine);
	engine_free(session->engine);
	aggregator_free(session->aggregator);
	regions_release(&session->regions);
	shared_input_release(&session->input);
	topology_free(&session->topology);
	measurement_release(&session->measurement);
	arena_free(&session->arena);
	*session = (struct session){ 0 };
}

static void rewind_input(struct session *session)
{
	const int *fds = session->options.launch.standard_fds;

	if (session->options.launch.argv &&
	    (session->options.count->n_runs > 1 || session_n_passes(session) > 1))
		shared_input_rewind(&session->input, fds && fds[STDIN_FILENO] >= 0
							     ? fds[STDIN_FILENO]
							     : STDIN_FILENO);
	if (session->input.was_consumed) {
		session->common.status = COUNT_PARTIAL;
		session->common.causes = causes_only(CAUSE_INPUT_CONSUMED);
	}
}

static enum pmuinfo_status prepare_counters(struct session *session, struct child_options *launch,
					    struct pmuinfo_error *err)
{
	const struct count_options *count = session->options.count;
	const struct count_events *events = session->options.events;
	struct functions *functions = &session->regions.functions;
	enum pmuinfo_status status = PMUINFO_OK;

	if (session->pass == 0)
		aggregator_clear(session->aggregator);
	engine_close_for_rerun(session->engine);
	if (count->regions)
		status = regions_prepare(&session->regions, count, &events->requests,
					 events->n_wanted, err);
	if (!status && functions->finder)
		status = functions_start_tracer(functions, session->regions.memory.data, err);
	else if (count->regions)
		launch->environment = session->regions.environment;
	if (!status)
		status = measurement_prepare(&session->measurement, session->engine, session->pass,
					     launch, err);
	if (!status && functions->finder)
		status = functions_attach(functions, session->measurement.child, err);
	if (status)
		return status;
	if (count->regions)
		regions_begin(&session->regions, session->engine,
			      host_clock_ns(session->options.host));
	if (count->simulate.advice && !session->options.needs_real_run && launch->argv &&
	    !session->advice.status) {
		simulate_advise(session->engine, &events->requests, events->n_named,
				count->simulate.advice, &session->advice);
		aggregator_advise(session->aggregator, &session->advice);
	}
	return PMUINFO_OK;
}

enum pmuinfo_status session_prepare(struct session *session, unsigned int pass,
				    struct pmuinfo_error *err)
{
	const struct count_options *count = session->options.count;
	struct child_options launch = session->options.launch;

	measurement_end(&session->measurement);
	session->pass = pass;
	session->reported_ns = 0;
	if (pass == 0)
		session->run = (struct session_run){ 0 };
	rewind_input(session);
	if (session->engine)
		return prepare_counters(session, &launch, err);
	/*
	 * Profiles of several runs would add up, where their counts are averaged. With regions,
	 * their nesting is the profile's stack.
	 */
	return simulate_prepare(
		&session->simulated, count, session->options.events,
		count->simulate.symbolizer_new && session->common.run <= 1 && !count->regions,
		session->regions.functions.finder, launch, &session->measurement, err);
}

enum pmuinfo_status session_report(struct session *session, struct record_sink *sink,
				   struct pmuinfo_error *err)
{
	struct aggregator_times times = {
		.elapsed_ns = run_progress(session->measurement.run).enabled_ns
	};
	struct count common = common_for_totals(session);
	enum pmuinfo_status status = engine_read(session->engine, err);

	aggregator_clear(session->aggregator);
	if (!status)
		status =
			aggregator_add(session->aggregator, session->engine, AGGREGATOR_TOTAL, err);
	if (!status)
		status = send_rows(session, &common, &times, sink, err);
	aggregator_clear(session->aggregator);
	return status;
}

static void check_command_time(struct session *session, const struct child_outcome *outcome)
{
	uint64_t counted_ns;

	if (outcome && session->run.times.has_usage &&
	    engine_command_time(session->engine, &counted_ns) &&
	    hidden_time_is_evident(outcome, counted_ns))
		engine_note_hidden_tasks(session->engine);
}

enum pmuinfo_status session_conclude(struct session *session, struct pmuinfo_error *err)
{
	const struct target_choice *choice = &session->options.count->choice;
	const struct child_outcome *outcome = measurement_outcome(&session->measurement);
	struct run_progress progress = run_progress(session->measurement.run);
	bool unbegun = !progress.enabled_ns && session_n_passes(session) > 1;
	enum pmuinfo_status status;

	session->cut_short =
		progress.signal || progress.end == RUN_END_TASKS || progress.end == RUN_END_STOP;
	if (outcome && !session->run.exit_status)
		session->run.exit_status = outcome->exit_status;
	/* An incomplete pass cannot be combined with the complete ones before it. */
	if (session->cut_short && session->pass) {
		session->pass--;
		return PMUINFO_OK;
	}
	if (outcome && !progress.signal_sent && !session->run.failure.exit_status)
		session->run.failure = *outcome;
	if (choice->target.kind == TARGET_COMMAND && !session->run.failure.exit_status)
		session->run.failure.signal = progress.signal_passed;
	if (progress.signal_sent)
		session->run.ended = progress;
	session->run.ran_uncounted |= session->measurement.ran_unmeasured;
	session->run.attached_late |= session->measurement.late_attach_ns > 0;
	session->run.n_unbegun += unbegun;
	session->run.times.elapsed_ns += progress.enabled_ns;
	if (outcome && choice->target.kind == TARGET_COMMAND) {
		/* wait4() gives the whole life of the command, with its threads and children. */
		session->run.times.has_usage = !choice->target.delayed &&
					       !choice->target.no_inherit &&
					       !session->run.ran_uncounted;
		session->run.times.user_ns += outcome->user_ns;
		session->run.times.system_ns += outcome->system_ns;
		if (!choice->target.no_inherit)
			session->run.n_orphans += progress.n_orphans;
	}
	status = session->engine
			 ? engine_read(session->engine, err)
			 : simulate_collect(&session->simulated, &session->measurement, err);
	if (!status && session->regions.functions.finder)
		status = functions_conclude(&session->regions.functions, err);
	if (!session->engine)
		return status;
	if (!status)
		check_command_time(session, outcome);
	if (!status && session_n_passes(session) > 1)
		session->changed_core_types |=
			engine_changed_core_types(session->engine, !session->pass);
	if (!status && choice->timing.interval_ns)
		status = send_interval(session, err);
	return status ? status
		      : aggregator_add(session->aggregator, session->engine,
				       unbegun ? AGGREGATOR_UNBEGUN : AGGREGATOR_TOTAL, err);
}

static enum pmuinfo_status send_simulation(struct session *session, struct pmuinfo_error *err)
{
	const struct session_options *options = &session->options;
	const struct simulated_rows_options rows = { options->count, options->events,
						     ratios_of(session), &session->common,
						     &session->regions };
	struct row_filter filter = row_filter_of(options->events, &options->rows, options->sink);
	struct simulated_run *run = &session->simulated;

	return simulated_profile_send(&run->profile, run->results, &filter.sink, err)
		       ?: simulated_rows_send(run->results, &rows, &filter.sink, err)
		       ?: record_put_flush(options->sink, err);
}

enum pmuinfo_status session_send_totals(struct session *session, struct pmuinfo_error *err)
{
	struct count common = common_for_totals(session);
	struct aggregator_times times = session->run.times;
	unsigned int n_passes = MAX(session->pass + 1 - session->run.n_unbegun, 1);

	if (!session->engine)
		return send_simulation(session, err);
	times.elapsed_ns /= n_passes;
	times.user_ns /= n_passes;
	times.system_ns /= n_passes;
	return send_rows(session, &common, &times, session->options.sink, err);
}

enum pmuinfo_status session_measure_pass(struct session *session, struct pmuinfo_error *err)
{
	enum pmuinfo_status status =
		controller_run(session->options.controller, &session->measurement, err);

	return status ? status : session_conclude(session, err);
}
