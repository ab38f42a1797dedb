#include "measure/count/runs.h"

#include <paths.h>
#include <signal.h>
#include <stdarg.h>

#include "base/number.h"
#include "base/text.h"
#include "host/process/hook.h"
#include "host/sys/identity.h"

struct runs {
	struct runs_options options;
	struct session *session;
	const struct count_options *count;
	int exit_status;

	/* After a failure, the steps that remain do nothing. */
	enum pmuinfo_status status;
	struct pmuinfo_error *err;
};

static void PRINTF_LIKE(3, 4)
	notify(struct runs *runs, enum runs_notice_kind kind, const char *format, ...)
{
	struct buffer text = { 0 };
	va_list args;

	if (runs->status)
		return;
	va_start(args, format);
	buffer_vprintf(&text, format, args);
	va_end(args);
	runs->status = text.failed ? error_no_memory(runs->err)
				   : runs->options.notify(runs->options.context, kind, text.data,
							  runs->err);
	buffer_free(&text);
}

static void send_origin(struct runs *runs)
{
	const struct record record = { RECORD_ORIGIN, .origin = runs->options.origin };

	if (!runs->status)
		runs->status = record_put(runs->session->options.sink, &record, runs->err);
}

/* A long count that prints nothing would look as if it hung. */
static void show_progress(const struct runs *runs, uint32_t number)
{
	const struct target_choice *choice = &runs->count->choice;
	struct notifier *notifier = runs->session->options.notifier;

	if (choice->timing.interval_ns)
		return;
	if (runs->count->n_runs)
		notice_emit(notifier, NOTICE_PROGRESS, "run %u of %u ", number,
			    runs->count->n_runs);
	else if (!choice->command && !choice->timing.duration_ns)
		notice_emit(notifier, NOTICE_PROGRESS, "counting; Ctrl-C ends it ");
}

/* Says which signal pmuinfo sent to the command, and why. NULL if out of memory. */
static const char *describe_signal(struct runs *runs, const char *start,
				   const struct run_progress *progress)
{
	struct arena *arena = &runs->options.exits->arena;
	const char *name = progress->signal_sent == SIGKILL ? "SIGKILL" : "SIGTERM";

	if (progress->end == RUN_END_TASKS || progress->end == RUN_END_STOP)
		return arena_printf(arena, "%s was sent %s, because %s", start, name,
				    progress->end == RUN_END_TASKS ? "the target had exited"
								   : "the counting was stopped");
	return arena_printf(arena, "%s was sent %s, because the time was up after %s", start, name,
			    number_duration((double)runs->count->choice.timing.duration_ns).text);
}

static enum pmuinfo_status run_hook(struct session *session, const char *option, const char *line,
				    struct pmuinfo_error *err)
{
	const char *const argv[] = { _PATH_BSHELL, "-c", line, NULL };
	const struct hook hook = { option, line, argv, session->options.launch.standard_fds };

	return line ? hook_run(&hook, session->measurement.signals, err) : PMUINFO_OK;
}

enum pmuinfo_status runs_prepare_first(struct session *session, struct pmuinfo_error *err)
{
	return run_hook(session, "--pre", session->options.count->pre, err)
		       ?: session_prepare(session, 0, err);
}

static enum pmuinfo_status measure_passes(struct runs *runs, bool is_prepared,
					  struct pmuinfo_error *err)
{
	struct pmuinfo_error *hook_failure = runs->options.hook_failure;
	struct session *session = runs->session;
	enum pmuinfo_status status = PMUINFO_OK;

	for (unsigned int pass = 0;
	     !status && !session->cut_short && pass < session_n_passes(session); pass++) {
		if (pass || !is_prepared) {
			session->cut_short =
				hook_failure->status ||
				run_hook(session, "--pre", runs->count->pre, hook_failure);
			if (session->cut_short)
				break;
			status = session_prepare(session, pass, err);
		}
		if (!status)
			status = session_measure_pass(session, err);
		if (!status)
			run_hook(session, "--post", runs->count->post, hook_failure);
	}
	return status;
}

static enum pmuinfo_status send_run(struct runs *runs, struct pmuinfo_error *err)
{
	struct session *session = runs->session;
	struct exits *exits = runs->options.exits;
	enum pmuinfo_status status;
	const char *cut = NULL;

	/* With another target, the command only sets how long to count. */
	if (session->run.ended.signal_sent && runs->count->choice.target.kind == TARGET_COMMAND)
		cut = describe_signal(runs, "it", &session->run.ended);
	if (!exits_add(exits, &session->run.failure, cut) || exits->arena.failed)
		return error_no_memory(err);
	if (session->engine)
		runs->options.origin->duration_ns += session->run.times.elapsed_ns;
	status = session_send_totals(session, err);
	if (status || !runs->count->region_calls)
		return status;
	return regions_send_calls(&session->regions, &session->common, runs->options.calls, err);
}

/* The means say so, since that run may have been the one that hung. */
static enum pmuinfo_status leave_run_out(struct runs *runs, uint32_t number,
					 struct pmuinfo_error *err)
{
	static const struct child_outcome not_run;
	const struct child_outcome *failure =
		runs->options.hook_failure->status ? &not_run : &runs->session->run.failure;
	struct exits *exits = runs->options.exits;
	const char *cut =
		arena_printf(&exits->arena, "run %u of %u was not completed, and is left out",
			     number, runs->count->n_runs);

	return cut && exits_add(exits, failure, cut) ? PMUINFO_OK : error_no_memory(err);
}

static void measure_run(struct runs *runs, uint32_t number)
{
	struct session *session = runs->session;

	if (runs->count->n_runs)
		session->common.run = number;
	show_progress(runs, number);
	runs->status = measure_passes(runs, number == 1, runs->err);
	notice_end_progress(session->options.notifier);
	if (!runs->exit_status)
		runs->exit_status = session->run.exit_status;
	if (!runs->status)
		runs->status = session->cut_short && number > 1
				       ? leave_run_out(runs, number, runs->err)
				       : send_run(runs, runs->err);
}

static void notify_cause(struct runs *runs, enum runs_notice_kind kind, struct cause cause)
{
	notify(runs, kind, "%s",
	       text_or_empty(cause_sentence(&cause, &runs->options.exits->arena)));
}

static void tell_how_it_ended(struct runs *runs)
{
	struct run_progress progress = run_progress(runs->session->measurement.run);
	struct exits *exits = runs->options.exits;
	bool only_status = exits->runs.count == 1 && !exits->first_failure.signal;
	bool left_run_out = runs->session->cut_short && exits->runs.count > 1;

	if (exits->n_failed)
		notify_cause(runs, only_status ? RUNS_NOTICE_EXIT_STATUS : RUNS_NOTICE_CAVEAT,
			     (struct cause){ CAUSE_COMMAND_FAILED,
					     exits_describe_failure(exits, 0, &exits->arena) });
	if (exits->last_cut)
		notify_cause(runs, left_run_out ? RUNS_NOTICE_CAVEAT : RUNS_NOTICE_DETAIL,
			     (struct cause){ CAUSE_CUT_SHORT, exits->last_cut });
	else if (progress.signal_sent)
		notify(runs, RUNS_NOTICE_DETAIL, "%s",
		       text_or_empty(describe_signal(runs, "the command", &progress)));
}

static bool was_multiplexed(const struct engine *engine)
{
	struct engine_cursor cursor = { 0 };
	struct engine_reading reading;
	bool planned = false;

	array_for_each(group, &engine_plan(engine)->groups)
		planned |= group->multiplexed;
	while (planned && engine_next(engine, &cursor, &reading))
		if (reading.total.running_ns < reading.total.enabled_ns)
			return true;
	return false;
}

static bool could_use_passes(const struct count_options *count)
{
	return count->choice.target.kind == TARGET_COMMAND && !count->choice.timing.interval_ns &&
	       !count->choice.target.per_thread && !count->regions;
}

/* And an event that a real machine's coherence would change. */
static bool has_simulated_threads(const struct session *session)
{
	const struct count_events *events = session->options.events;

	if (!session->simulated.results || !session->simulated.results->has_threads)
		return false;
	array_for_each(request, &events->requests)
		if (simulated_event_find(request, &events->caches).uses_caches)
			return true;
	return false;
}

static void tell_cost_of_calls(struct runs *runs, const struct functions *functions)
{
	if (functions->n_calls)
		notify(runs, RUNS_NOTICE_DETAIL,
		       "breakpoints held the program for at least %s a call, which is in the whole "
		       "command's times",
		       number_duration((double)functions->held_ns / (double)functions->n_calls)
			       .text);
}

static void send_notices(struct runs *runs)
{
	const struct session *session = runs->session;
	size_t n_orphans = session->run.n_orphans;

	if (session->measurement.child)
		tell_how_it_ended(runs);
	for (uint32_t i = 0; i < session->regions.notices.keys.count; i++)
		notify(runs, RUNS_NOTICE_CAVEAT, "%s%s",
		       runs->count->n_runs > 1 ? "in one run or more, " : "",
		       intern_text(&session->regions.notices, i));
	tell_cost_of_calls(runs, &session->regions.functions);
	if (session->input.was_consumed)
		notify_cause(runs, RUNS_NOTICE_IN_ROWS, (struct cause){ CAUSE_INPUT_CONSUMED });
	if (session->changed_core_types)
		notify(runs, RUNS_NOTICE_CAVEAT,
		       "the passes ran on different core types, so their counts do not belong "
		       "together; keep the command on one type with taskset");
	if (session->engine && was_multiplexed(session->engine))
		notify(runs, RUNS_NOTICE_ADVICE, "events were multiplexed: --dry-run shows why%s",
		       could_use_passes(runs->count) ? ", and --passes avoids it" : "");
	if (!session->engine)
		notify(runs, RUNS_NOTICE_ADVICE,
		       "'pmuinfo record --simulate' gives these by function, line and call stack");
	if (has_simulated_threads(session))
		notify(runs, RUNS_NOTICE_CAVEAT,
		       SIMULATED_NO_COHERENCE
		       "; %s'pmuinfo report --sharing' finds the lines that they share",
		       runs->count->simulate.follows_data
			       ? ""
			       : "after 'pmuinfo record --simulate --mem', ");
	if (session->options.events->defaults_cut)
		notify(runs, RUNS_NOTICE_DETAIL,
		       "some default events are left out, as regions and totals each need "
		       "counters; name them with -e");
	if (session->pass)
		notify(runs, RUNS_NOTICE_DETAIL,
		       "counted in %u passes; times are the mean of a pass", session->pass + 1);
	if (!session->run.times.elapsed_ns)
		notify(runs, RUNS_NOTICE_CAVEAT, "the measurement ended before counting had begun");
	if (n_orphans)
		notify(runs, RUNS_NOTICE_IN_ROWS,
		       "the command left %zu process%s running; --wait-children waits for them",
		       n_orphans, n_orphans == 1 ? "" : "es");
}

enum pmuinfo_status runs_measure(const struct runs_options *options, int *exit_status,
				 struct pmuinfo_error *err)
{
	struct session *session = options->session;
	struct runs runs = { *options, session, session->options.count, .err = err };
	uint32_t n_runs = MAX(runs.count->n_runs, 1);

	options->origin->start_unix_ns = identity_unix_time_ns();
	send_origin(&runs);
	for (uint32_t number = 1; !runs.status && number <= n_runs && !session->cut_short; number++)
		measure_run(&runs, number);
	if (!runs.status)
		send_notices(&runs);
	send_origin(&runs);
	*exit_status = runs.exit_status;
	return runs.status;
}
