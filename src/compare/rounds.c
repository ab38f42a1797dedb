/* A round runs every command once, so that drift in the machine affects them all equally. */
#include "compare/rounds.h"

#include <paths.h>

#include "analysis/counts/metric_rows.h"
#include "base/text.h"
#include "compare/candidate.h"
#include "compare/run_files.h"
#include "host/process/hook.h"
#include "host/process/program.h"
#include "host/sys/identity.h"
#include "measure/count/failures.h"
#include "measure/count/simulate_choice.h"
#include "measure/target/origin.h"

/* All zeros may be released. */
struct rounds {
	const struct rounds_opts *opts;
	const struct gate_rules *rules;
	struct comparison *comparison;
	struct host host;
	struct count_events events;
	struct session session;
	struct schedule schedule;
	ARRAY(struct candidate_command) commands;
	struct run_files files;

	struct record_sink collector;
	struct record_sink *metrics; /* feeds the collector; or NULL */
	size_t current;		     /* the command that is running */
	bool has_checked_events;
	struct profile *profile; /* takes the run's; or NULL */
};

static enum pmuinfo_status collect(struct record_sink *sink, const struct record *record,
				   struct pmuinfo_error *err)
{
	struct rounds *rounds = container_of(sink, struct rounds, collector);
	struct count row;

	if (record->kind == RECORD_PROFILE) {
		*rounds->profile = *record->profile;
		*record->profile = (struct profile){ 0 };
	}
	/* Wall time is there whether or not it was named. */
	if (record->kind != RECORD_COUNT || text_equal(record->count->event, COUNT_DURATION))
		return PMUINFO_OK;
	if (comparison_has_total_of(rounds->comparison, rounds->current, record->count))
		return PMUINFO_OK;
	/* All are measured in one way. A command's NAME=value settings are part of the command. */
	row = *record->count;
	row.method = NULL;
	return comparison_add(rounds->comparison, rounds->current, &row, err);
}

static bool is_counted(const struct count_events *events, const struct gate_rule *rule)
{
	array_for_each(request, &events->requests)
		if (gate_rule_names(rule, request->name))
			return true;
	array_for_each(metric, metric_set_metrics(events->metrics))
		if (gate_rule_names(rule, metric->name))
			return true;
	return gate_rule_names(rule, COUNT_DURATION);
}

/* A name that is no event may be a ratio's; gates_check_names() tells after the first run. */
static void count_gated_events(struct rounds *rounds)
{
	struct count_events *events = &rounds->events;

	array_for_each(rule, rounds->rules) {
		size_t before = events->requests.count;

		if (!is_counted(events, rule) &&
		    catalog_resolve(events->catalog, rule->event, &events->requests, NULL))
			events->requests.count = before;
	}
}

static bool gates_need_real_run(const struct rounds *rounds)
{
	array_for_each(rule, rounds->rules) {
		if (gate_rule_names(rule, COUNT_DURATION) ||
		    gate_rule_names(rule, MEASURE_PEAK_MEMORY))
			return true;
		array_for_each(request, &rounds->events.requests)
			if (gate_rule_names(rule, request->name) && !simulate_has_event(request))
				return true;
	}
	return false;
}

/* One plan serves all the commands, so it is made for one that cannot be counted, if any. */
static const char *const *command_to_plan_for(const struct rounds *rounds)
{
	array_for_each(command, &rounds->commands)
		if (program_bars_inspection(command->words.argv.items[0]))
			return command->words.argv.items;
	return rounds->commands.items[0].words.argv.items;
}

static enum pmuinfo_status choose_events(struct rounds *rounds, struct pmuinfo_error *err)
{
	struct target_choice *choice = &rounds->opts->count->choice;
	struct count_events *events = &rounds->events;
	enum pmuinfo_status status;

	choice->command = command_to_plan_for(rounds);
	choice->target.program = choice->command[0];
	status = count_events_choose(events, &rounds->host, rounds->opts->count,
				     rounds->opts->notifier, err);
	if (status)
		return status;
	count_gated_events(rounds);
	status = catalog_add_missing_cores(events->catalog, &events->requests, err);
	if (!status && metric_set_metrics(events->metrics)->count)
		return metric_rows_add(metric_set_metrics(events->metrics), &rounds->collector,
				       &rounds->metrics, err);
	return status;
}

static enum pmuinfo_status check_hooks(const char *option, const struct strings *hooks,
				       size_t n_commands, struct pmuinfo_error *err)
{
	if (hooks->count <= 1 || hooks->count == n_commands)
		return PMUINFO_OK;
	error_fill(err, PMUINFO_ERR_INVALID, 0, "%s is given %zu times, for %zu commands", option,
		   hooks->count, n_commands);
	error_hint(err, "give it once for all of them, or once for each");
	return PMUINFO_ERR_INVALID;
}

static enum pmuinfo_status add_commands(struct rounds *rounds, struct pmuinfo_error *err)
{
	const struct strings *lines = rounds->opts->commands;
	enum pmuinfo_status status;

	if (lines->count < 2) {
		error_fill(err, PMUINFO_ERR_INVALID, 0, "compare needs two or more commands");
		error_hint(err, "quote each, as in: pmuinfo compare './old input' './new input'");
		return PMUINFO_ERR_INVALID;
	}
	status = check_hooks("--prepare", &rounds->opts->prepares, lines->count, err)
			 ?: check_hooks("--cleanup", &rounds->opts->cleanups, lines->count, err);
	for (size_t i = 0; !status && i < lines->count; i++) {
		struct candidate_command *command = array_push(&rounds->commands);

		status = command ? candidate_command_init(command, lines->items[i],
							  rounds->opts->shell, err)
				 : error_no_memory(err);
		if (!status)
			status = comparison_add_candidate(rounds->comparison, lines->items[i], err);
	}
	return status;
}

static enum pmuinfo_status describe(struct rounds *rounds, struct pmuinfo_error *err)
{
	struct comparison *comparison = rounds->comparison;
	struct origin origin = { .start_unix_ns = identity_unix_time_ns() };
	enum pmuinfo_status status =
		origin_describe_machine(&origin, &rounds->host, rounds->events.catalog,
					&comparison->arena, rounds->opts->notifier, err);

	for (size_t i = 0; !status && i < rounds->commands.count; i++) {
		origin.command = rounds->commands.items[i].words.argv.items;
		origin_copy(&comparison->candidates.items[i].origin, &origin, &comparison->arena);
	}
	return status;
}

static enum pmuinfo_status open_rounds(struct rounds *rounds, struct pmuinfo_error *err)
{
	struct session_options options;
	enum pmuinfo_status status = add_commands(rounds, err);

	if (!status)
		status = choose_events(rounds, err);
	if (!status)
		status = describe(rounds, err);
	if (!status)
		status = run_files_open(&rounds->files, rounds->opts->stdin_path,
					rounds->opts->show_output, err);
	if (status)
		return status;
	schedule_init(&rounds->schedule, &rounds->opts->schedule, rounds->commands.count,
		      rounds->events.simulated);
	options = (struct session_options){
		.host = &rounds->host,
		.count = rounds->opts->count,
		.events = &rounds->events,
		.sink = rounds->metrics ? rounds->metrics : &rounds->collector,
		.rows = { .ratios = RATIOS_NAMED,
			  .omit_boxes = true,
			  .omit_profile = !rounds->profile },
		.launch = { .standard_fds = rounds->files.fds,
			    .own_peak = !rounds->events.simulated },
		.notifier = rounds->opts->notifier,
		.needs_real_run = gates_need_real_run(rounds),
	};
	return session_open(&rounds->session, &options, err);
}

static enum pmuinfo_status check_gated_event(const struct rounds *rounds, size_t request,
					     struct pmuinfo_error *err)
{
	const struct pmuinfo_error *failure = engine_failure(rounds->session.engine, request);
	const char *name = rounds->events.requests.items[request].name;

	array_for_each(rule, rounds->rules) {
		if (!failure || !gate_rule_names(rule, name))
			continue;
		if (text_equal(failure->message, rounds->session.advice.message))
			failure = &rounds->session.advice;
		error_fill(err, PMUINFO_ERR_UNSUPPORTED, failure->sys_errno,
			   "cannot count %s for --fail-if: %s", name, failure->message);
		error_hint(err, "%s", failure->hint);
		return PMUINFO_ERR_UNSUPPORTED;
	}
	return PMUINFO_OK;
}

/* Wall time and memory can be compared with no event at all, but a gate must have its own. */
static enum pmuinfo_status check_events(struct rounds *rounds, struct pmuinfo_error *err)
{
	const struct count_events *events = &rounds->events;
	enum pmuinfo_status status = PMUINFO_OK;

	rounds->has_checked_events = true;
	for (size_t i = 0; !status && i < events->requests.count; i++)
		status = check_gated_event(rounds, i, err);
	if (status || (events->defaults && !rounds->opts->count->strict))
		return status;
	return failures_check(&rounds->session, REPORT_NAMES, err);
}

static enum pmuinfo_status refuse_failure(const struct rounds *rounds, struct pmuinfo_error *err)
{
	const struct child_outcome *outcome = measurement_outcome(&rounds->session.measurement);
	const char *line = rounds->commands.items[rounds->current].line;

	run_files_show_errors(&rounds->files, rounds->opts->notifier);
	if (outcome && outcome->signal)
		error_fill(err, PMUINFO_ERR_STATE, 0, "'%.150s' was killed by signal %d (%s)", line,
			   outcome->signal, strsignal(outcome->signal));
	else
		error_fill(err, PMUINFO_ERR_STATE, 0, "'%.150s' exited with status %d", line,
			   rounds->session.run.exit_status);
	error_hint(err, "--ignore-failure goes on regardless");
	return PMUINFO_ERR_STATE;
}

/* Not for a simulation, where both would be Valgrind's. */
static enum pmuinfo_status add_time_and_memory(struct rounds *rounds, struct pmuinfo_error *err)
{
	const struct session *session = &rounds->session;
	const struct child_outcome *outcome = measurement_outcome(&session->measurement);
	const struct count time = { .event = COUNT_DURATION,
				    .unit = "ns",
				    .whole = session->run.times.elapsed_ns / (session->pass + 1) };
	struct count memory = { .event = MEASURE_PEAK_MEMORY,
				.unit = "B",
				.whole = outcome->max_rss_bytes };

	rounds->comparison->candidates.items[rounds->current].origin.duration_ns +=
		session->run.times.elapsed_ns;
	return comparison_add(rounds->comparison, rounds->current, &time, err)
		       ?: comparison_add(rounds->comparison, rounds->current, &memory, err);
}

static enum pmuinfo_status keep_run(struct rounds *rounds, struct pmuinfo_error *err)
{
	struct candidate_command *command = &rounds->commands.items[rounds->current];
	enum pmuinfo_status status =
		rounds->events.simulated ? PMUINFO_OK : add_time_and_memory(rounds, err);

	command->n_runs++;
	command->n_failures += rounds->session.run.exit_status != 0;
	if (!status)
		status = session_send_totals(&rounds->session, err);
	if (!status && !rounds->profile && rounds->schedule.n_rounds == 0)
		status = gates_check_names(rounds->rules, rounds->comparison, err);
	return status;
}

/* Runs the current command's hook, if it has one. False if that fails. */
static bool run_hook(struct rounds *rounds, const char *option, const struct strings *lines)
{
	struct pmuinfo_error *first = rounds->opts->hook_failure, failure = { 0 };
	struct hook hook = { .option = option, .standard_fds = rounds->files.fds };
	struct candidate_command command;

	if (!lines->count)
		return true;
	hook.line = lines->items[lines->count > 1 ? rounds->current : 0];
	if (!candidate_command_init(&command, hook.line, rounds->opts->shell ?: _PATH_BSHELL,
				    &failure) &&
	    !run_files_reset(&rounds->files, &failure)) {
		hook.argv = command.words.argv.items;
		if (hook_run(&hook, rounds->session.measurement.signals, &failure))
			run_files_show_errors(&rounds->files, rounds->opts->notifier);
	}
	shell_words_release(&command.words);
	if (!first->status)
		*first = failure;
	return !failure.status;
}

static void clean_up(struct rounds *rounds)
{
	measurement_end(&rounds->session.measurement);
	for (rounds->current = 0; rounds->current < rounds->commands.count; rounds->current++)
		if (rounds->commands.items[rounds->current].has_begun)
			run_hook(rounds, "--cleanup", &rounds->opts->cleanups);
}

static enum pmuinfo_status run_pass(struct rounds *rounds, unsigned int pass,
				    struct pmuinfo_error *err)
{
	struct session *session = &rounds->session;
	enum pmuinfo_status status;

	rounds->commands.items[rounds->current].has_begun = true;
	if (!run_hook(rounds, "--prepare", &rounds->opts->prepares)) {
		session->cut_short = true;
		return PMUINFO_OK;
	}
	status = run_files_reset(&rounds->files, err);
	if (!status)
		status = session_prepare(session, pass, err);
	if (!status && session->engine && !rounds->has_checked_events)
		status = check_events(rounds, err);
	if (!status)
		status = session_measure_pass(session, err);
	if (session->cut_short)
		return PMUINFO_OK;
	if (status) {
		run_files_show_errors(&rounds->files, rounds->opts->notifier);
		candidate_command_explain_failure(&rounds->commands.items[rounds->current], err);
		return status;
	}
	if (session->run.exit_status && !rounds->opts->ignore_failure)
		return refuse_failure(rounds, err);
	return PMUINFO_OK;
}

static enum pmuinfo_status run_once(struct rounds *rounds, struct pmuinfo_error *err)
{
	const struct candidate_command *command = &rounds->commands.items[rounds->current];
	struct session *session = &rounds->session;
	enum pmuinfo_status status = PMUINFO_OK;

	/* With --show-output, the command has the screen. */
	if (rounds->files.errors)
		schedule_show_progress(&rounds->schedule, host_clock_ns(&rounds->host),
				       rounds->current, command->line, rounds->opts->notifier);
	session->options.launch.argv = command->words.argv.items;
	session->options.launch.environment = command->words.settings.items;
	for (unsigned int pass = 0;
	     !status && !session->cut_short && pass < session_n_passes(session); pass++)
		status = run_pass(rounds, pass, err);
	if (status || session->cut_short || rounds->schedule.warming)
		return status;
	return keep_run(rounds, err);
}

/* Each round starts one command later, so that no command is always the first. */
static enum pmuinfo_status run_round(struct rounds *rounds, struct pmuinfo_error *err)
{
	size_t count = rounds->commands.count;
	enum pmuinfo_status status = PMUINFO_OK;

	for (size_t i = 0; !status && !rounds->session.cut_short && i < count; i++) {
		rounds->current = (rounds->schedule.n_rounds + i) % count;
		status = run_once(rounds, err);
	}
	return status;
}

static enum pmuinfo_status run_rounds(struct rounds *rounds, struct pmuinfo_error *err)
{
	struct schedule *schedule = &rounds->schedule;
	enum pmuinfo_status status = PMUINFO_OK;

	schedule->warming = true;
	for (uint64_t i = 0; !status && i < schedule->n_warmups; i++)
		status = run_round(rounds, err);
	schedule->warming = false;
	schedule->began_ns = host_clock_ns(&rounds->host);
	while (!status && !rounds->session.cut_short &&
	       schedule_wants_round(schedule, host_clock_ns(&rounds->host))) {
		status = run_round(rounds, err);
		schedule->n_rounds++;
	}
	notice_end_progress(rounds->opts->notifier);
	clean_up(rounds);
	return status;
}

/* Adds a note, and a cause to each of the command's values, so that a saved table keeps it. */
static void note_failures(struct comparison *comparison, const struct candidate_command *command,
			  size_t index)
{
	struct arena *arena = &comparison->arena;
	const struct cause failure = { CAUSE_COMMAND_FAILED,
				       arena_printf(arena, "in %zu of %zu runs",
						    command->n_failures, command->n_runs) };

	comparison_note(comparison, "%s: %s", command->line,
			text_or_empty(cause_sentence(&failure, arena)));
	array_for_each(measure, &comparison->measures) {
		struct run_series *series =
			index < measure->series.count ? &measure->series.items[index] : NULL;

		if (series && count_status_has_value(series->status))
			causes_put(&series->causes, &failure, arena);
	}
}

static enum pmuinfo_status conclude(struct rounds *rounds, struct pmuinfo_error *err)
{
	array_for_each(command, &rounds->commands) {
		if (!command->n_runs)
			return error_set(err, PMUINFO_ERR_STATE, 0,
					 "the comparison ended before every command was measured");
		if (command->n_failures)
			note_failures(rounds->comparison, command,
				      (size_t)(command - rounds->commands.items));
	}
	if (rounds->session.cut_short)
		comparison_note(
			rounds->comparison, "the comparison %s; it holds the runs that had ended",
			rounds->opts->hook_failure->status ? "ended early" : "was interrupted");
	return PMUINFO_OK;
}

static void release_rounds(struct rounds *rounds)
{
	session_release(&rounds->session);
	record_sink_free(rounds->metrics);
	run_files_release(&rounds->files);
	count_events_release(&rounds->events);
	array_for_each(command, &rounds->commands)
		shell_words_release(&command->words);
	array_free(&rounds->commands);
}

enum pmuinfo_status compare_run_commands(const struct rounds_opts *opts,
					 const struct gate_rules *rules,
					 struct comparison *comparison, bool *interrupted,
					 struct pmuinfo_error *err)
{
	struct rounds rounds = { .opts = opts,
				 .rules = rules,
				 .comparison = comparison,
				 .host = host_native(NULL),
				 .collector.put = collect };
	enum pmuinfo_status status = open_rounds(&rounds, err);

	if (!status)
		status = run_rounds(&rounds, err);
	if (!status)
		status = conclude(&rounds, err);
	*interrupted = rounds.session.cut_short;
	release_rounds(&rounds);
	return status;
}

enum pmuinfo_status compare_profile_command(const struct rounds_opts *opts,
					    const struct gate_rules *rules, size_t index,
					    struct profile *profile, bool *interrupted,
					    struct pmuinfo_error *err)
{
	struct comparison unused = { 0 };
	struct rounds rounds = { .opts = opts,
				 .rules = rules,
				 .comparison = &unused,
				 .host = host_native(NULL),
				 .collector.put = collect,
				 .current = index,
				 .profile = profile };
	enum pmuinfo_status status = open_rounds(&rounds, err) ?: run_once(&rounds, err);

	notice_end_progress(opts->notifier);
	clean_up(&rounds);
	*interrupted = rounds.session.cut_short;
	if (!status && *interrupted)
		status = error_set(err, PMUINFO_ERR_STATE, 0, "the run was interrupted");
	release_rounds(&rounds);
	comparison_free(&unused);
	return status;
}
