#include "run/run.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "host/process/process.h"
#include "run/watch.h"

#define NEVER UINT64_MAX

/* How often to look at a task for which the kernel gives no descriptor. */
#define TASK_CHECK_NS (20 * NS_PER_MS)

struct attached {
	pid_t id;
	bool thread;
};

struct run {
	struct run_options options;
	struct run_progress progress; /* its times are as of the last switch */
	struct watches watches;
	struct run_proxy *proxy;

	bool has_begun;	     /* the events have been on */
	uint64_t began_ns;   /* when they first were */
	uint64_t resumed_ns; /* when they last were switched on */
	bool launched;
	bool left; /* the command is to outlive us */

	uint64_t resume_deadline_ns;
	uint64_t tick_deadline_ns;

	/* All tasks must end, so it is enough to watch the first that has not. */
	ARRAY(struct attached) tasks;
	size_t n_ended_tasks;
	int task_fd;
	uint64_t task_deadline_ns;
};

const char *run_state_name(enum run_state state)
{
	static const char *const names[] = {
		[RUN_PREPARED] = "prepared",
		[RUN_RUNNING] = "running",
		[RUN_PAUSED] = "paused",
		[RUN_FINISHED] = "finished",
	};

	return names[state];
}

static uint64_t now_ns(const struct run *run)
{
	return host_clock_ns(run->options.host);
}

struct run_progress run_progress(const struct run *run)
{
	struct run_progress progress = run->progress;

	if (progress.state == RUN_RUNNING) {
		uint64_t now = now_ns(run);

		progress.elapsed_ns = now - run->began_ns;
		progress.enabled_ns += now - run->resumed_ns;
	}
	return progress;
}

void run_set_proxy(struct run *run, struct run_proxy *proxy)
{
	run->proxy = proxy;
}

void run_mirror(struct run *run, struct run_progress progress)
{
	run->progress = progress;
	run->resumed_ns = now_ns(run);
	run->began_ns = run->resumed_ns - progress.elapsed_ns;
}

static bool command_is_running(const struct run *run)
{
	return run->launched && !child_outcome(run->options.child);
}

static void schedule_tick(struct run *run, uint64_t now)
{
	uint64_t interval_ns = run->options.timing.interval_ns;

	if (interval_ns)
		run->tick_deadline_ns =
			add_saturating(now, interval_ns - (now - run->began_ns) % interval_ns);
}

static enum pmuinfo_status switch_on(struct run *run, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = run->options.driver->enable(run->options.driver, true, err);

	if (status)
		return status;
	run->resumed_ns = now_ns(run);
	if (!run->has_begun)
		run->began_ns = run->resumed_ns;
	run->has_begun = true;
	run->progress.state = RUN_RUNNING;
	run->resume_deadline_ns = NEVER;
	schedule_tick(run, run->resumed_ns);
	return PMUINFO_OK;
}

static enum pmuinfo_status switch_off(struct run *run, struct pmuinfo_error *err)
{
	bool was_on = run->progress.state == RUN_RUNNING;

	run->progress = run_progress(run);
	run->progress.state = RUN_PAUSED;
	run->resume_deadline_ns = run->tick_deadline_ns = NEVER;
	return was_on ? run->options.driver->enable(run->options.driver, false, err) : PMUINFO_OK;
}

static enum pmuinfo_status end_run(struct run *run, enum run_end end, enum run_fate fate,
				   struct pmuinfo_error *err)
{
	enum pmuinfo_status status = switch_off(run, err);

	if (!run->progress.end)
		run->progress.end = end;
	if (command_is_running(run)) {
		run->left = fate == RUN_LEAVE;
		if (fate == RUN_TERMINATE || fate == RUN_KILL) {
			run->progress.signal_sent = fate == RUN_KILL ? SIGKILL : SIGTERM;
			child_signal(run->options.child, run->progress.signal_sent);
		}
		if (!run->left)
			return status;
	} else if (run->launched) {
		run->progress.n_orphans = child_count_orphans(run->options.child);
	}
	run->progress.state = RUN_FINISHED;
	return status;
}

static enum pmuinfo_status expect_state(const struct run *run, enum run_state state,
					const char *verb, struct pmuinfo_error *err)
{
	bool stopping = run_is_stopping(run->progress);

	if (run->progress.state == state && !stopping)
		return PMUINFO_OK;
	return error_set(err, PMUINFO_ERR_STATE, 0, "cannot %s: the measurement is %s", verb,
			 stopping ? "waiting for its command to end"
				  : run_state_name(run->progress.state));
}

enum pmuinfo_status run_start(struct run *run, struct pmuinfo_error *err)
{
	const struct run_options *options = &run->options;
	enum pmuinfo_status status = expect_state(run, RUN_PREPARED, "start", err);
	int stop;

	if (status)
		return status;
	if (run->proxy)
		return run->proxy->request(run->proxy, RUN_REQUEST_START, RUN_WAIT, err);
	if (options->timing.delay_ns) {
		run->progress.state = RUN_PAUSED;
		run->resume_deadline_ns = add_saturating(now_ns(run), options->timing.delay_ns);
	} else {
		status = switch_on(run, err);
	}
	if (status || !options->child)
		return status;

	/* A key that was pressed before the fork reached us alone, and is never passed on. */
	stop = signals_peek_stop(options->signals);
	if (stop)
		child_signal(options->child, stop);
	run->launched = true;
	status = child_release(options->child, err);
	if (status)
		end_run(run, RUN_END_COMMAND, RUN_WAIT, NULL);
	return status;
}

enum pmuinfo_status run_pause(struct run *run, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = expect_state(run, RUN_RUNNING, "pause", err);

	if (!status && run->proxy)
		return run->proxy->request(run->proxy, RUN_REQUEST_PAUSE, RUN_WAIT, err);
	return status ? status : switch_off(run, err);
}

enum pmuinfo_status run_resume(struct run *run, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = expect_state(run, RUN_PAUSED, "resume", err);

	if (!status && run->proxy)
		return run->proxy->request(run->proxy, RUN_REQUEST_RESUME, RUN_WAIT, err);
	return status ? status : switch_on(run, err);
}

enum pmuinfo_status run_stop(struct run *run, enum run_fate fate, struct pmuinfo_error *err)
{
	if (run->progress.state == RUN_FINISHED)
		return expect_state(run, RUN_RUNNING, "stop", err);
	if (run->proxy)
		return run->proxy->request(run->proxy, RUN_REQUEST_STOP, fate, err);
	return end_run(run, RUN_END_STOP, fate, err);
}

static enum pmuinfo_status on_child_exit(struct run *run, struct pmuinfo_error *err)
{
	struct child *child = run->options.child;

	if (!child)
		return PMUINFO_OK;
	child_reap(child);
	if (!child_outcome(child) || run->progress.state == RUN_FINISHED)
		return PMUINFO_OK;
	if (run->options.timing.wait_children && !run->progress.end && !run->progress.signal &&
	    child_count_orphans(child))
		return PMUINFO_OK;
	return end_run(run, RUN_END_COMMAND, RUN_WAIT, err);
}

static enum pmuinfo_status on_stop_request(struct run *run, const struct signal_event *event,
					   struct pmuinfo_error *err)
{
	run->progress.signal = event->number;
	if (run->progress.state == RUN_FINISHED)
		return PMUINFO_OK;
	if (!command_is_running(run))
		return end_run(run, RUN_END_SIGNAL, RUN_WAIT, err);
	if (!run->progress.end)
		run->progress.signal_passed = event->number;
	if (!event->from_keyboard || !child_shares_keyboard(run->options.child))
		child_signal(run->options.child, event->number);
	return PMUINFO_OK;
}

static enum pmuinfo_status on_signal(void *context, int fd UNUSED, short events UNUSED,
				     struct pmuinfo_error *err)
{
	struct run *run = context;
	struct signal_event event;

	if (!signals_next(run->options.signals, &event))
		return PMUINFO_OK;
	return event.number == SIGCHLD ? on_child_exit(run, err)
				       : on_stop_request(run, &event, err);
}

static run_watch_fn on_task_exit;

static enum pmuinfo_status watch_next_task(struct run *run, struct pmuinfo_error *err)
{
	run->task_deadline_ns = NEVER;
	for (; run->n_ended_tasks < run->tasks.count; run->n_ended_tasks++) {
		struct attached task = run->tasks.items[run->n_ended_tasks];

		run->task_fd = process_open_exit_fd(task.id, task.thread);
		if (run->task_fd >= 0)
			return run_watch(run, run->task_fd, POLLIN, on_task_exit, run, err);
		if (run->task_fd != -ESRCH && !process_has_ended(task.id, task.thread)) {
			run->task_deadline_ns = now_ns(run) + TASK_CHECK_NS;
			return PMUINFO_OK;
		}
	}
	return run->progress.end ? PMUINFO_OK : end_run(run, RUN_END_TASKS, RUN_TERMINATE, err);
}

static enum pmuinfo_status on_task_exit(void *context, int fd, short events UNUSED,
					struct pmuinfo_error *err)
{
	struct run *run = context;

	run_unwatch(run, fd);
	close(fd);
	run->task_fd = -1;
	run->n_ended_tasks++;
	return watch_next_task(run, err);
}

enum pmuinfo_status run_follow(struct run *run, pid_t id, bool thread, struct pmuinfo_error *err)
{
	if (!array_append(&run->tasks, (struct attached){ id, thread }))
		return error_no_memory(err);
	/* The next step starts to watch, so that the run cannot finish in this call. */
	if (run->task_fd < 0)
		run->task_deadline_ns = 0;
	return PMUINFO_OK;
}

enum pmuinfo_status run_watch(struct run *run, int fd, short events, run_watch_fn *ready,
			      void *context, struct pmuinfo_error *err)
{
	if (!watches_set(&run->watches, fd, events, (struct watcher){ ready, context }))
		return error_no_memory(err);
	return PMUINFO_OK;
}

void run_unwatch(struct run *run, int fd)
{
	watches_remove(&run->watches, fd);
}

static uint64_t duration_deadline_ns(const struct run *run)
{
	uint64_t duration_ns = run->options.timing.duration_ns;

	if (!duration_ns || run->progress.state != RUN_RUNNING)
		return NEVER;
	return add_saturating(run->resumed_ns,
			      sub_saturating(duration_ns, run->progress.enabled_ns));
}

static enum pmuinfo_status handle_deadlines(struct run *run, struct pmuinfo_error *err)
{
	uint64_t now = now_ns(run);

	if (now >= duration_deadline_ns(run))
		return end_run(run, RUN_END_DURATION, RUN_TERMINATE, err);
	if (now >= run->resume_deadline_ns)
		return switch_on(run, err);
	if (now >= run->task_deadline_ns) {
		enum pmuinfo_status status = watch_next_task(run, err);

		if (status)
			return status;
	}
	if (now < run->tick_deadline_ns)
		return PMUINFO_OK;
	schedule_tick(run, now);
	return run->options.driver->tick(run->options.driver, err);
}

enum pmuinfo_status run_step(struct run *run, uint64_t timeout_ns, struct pmuinfo_error *err)
{
	uint64_t deadline_ns = duration_deadline_ns(run);
	enum pmuinfo_status status;

	deadline_ns = MIN(deadline_ns, run->resume_deadline_ns);
	deadline_ns = MIN(deadline_ns, run->tick_deadline_ns);
	deadline_ns = MIN(deadline_ns, run->task_deadline_ns);
	if (deadline_ns != NEVER) {
		uint64_t left_ns = sub_saturating(deadline_ns, now_ns(run));

		timeout_ns = MIN(timeout_ns, left_ns);
	}
	status = watches_poll(&run->watches, timeout_ns, err);
	return status ? status : handle_deadlines(run, err);
}

enum pmuinfo_status run_new(const struct run_options *options, struct run **out,
			    struct pmuinfo_error *err)
{
	struct run *run = calloc(1, sizeof(*run));
	enum pmuinfo_status status;

	if (!run)
		return error_no_memory(err);
	run->options = *options;
	run->task_fd = -1;
	run->resume_deadline_ns = run->tick_deadline_ns = run->task_deadline_ns = NEVER;

	status = run_watch(run, signals_fd(options->signals), POLLIN, on_signal, run, err);
	if (status) {
		run_free(run);
		return status;
	}
	*out = run;
	return PMUINFO_OK;
}

/* For a run that failed. Signals to stop are still passed on while it waits. */
static void terminate_command(struct run *run)
{
	struct pollfd polled = { .fd = signals_fd(run->options.signals), .events = POLLIN };
	struct signal_event event;

	child_signal(run->options.child, SIGTERM);
	child_reap(run->options.child);
	while (command_is_running(run)) {
		poll(&polled, 1, -1);
		if (signals_next(run->options.signals, &event) && event.number != SIGCHLD)
			on_stop_request(run, &event, NULL);
		child_reap(run->options.child);
	}
}

void run_free(struct run *run)
{
	if (!run)
		return;
	if (command_is_running(run) && !run->left)
		terminate_command(run);
	if (run->task_fd >= 0)
		close(run->task_fd);
	array_free(&run->tasks);
	watches_free(&run->watches);
	free(run);
}
