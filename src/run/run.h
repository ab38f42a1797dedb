/*
 * One measurement in time: the state machine, and the loop that waits for its events.
 *
 *	prepared --start--> running <--pause, resume--> paused
 *	    \------------------\----------stop-----------/----> finished
 *
 * It finishes by itself when the launched command ends, when all attached tasks have ended, when
 * its duration has passed, or on a signal to stop. While there is a command, that signal is passed
 * on to it, and its end is awaited.
 */
#ifndef PMUINFO_RUN_RUN_H
#define PMUINFO_RUN_RUN_H

#include "host/host.h"
#include "host/process/child.h"
#include "host/process/signals.h"

enum run_state {
	RUN_PREPARED,
	RUN_RUNNING,
	RUN_PAUSED,
	RUN_FINISHED,
};

const char *run_state_name(enum run_state state);

/* What the run controls: counters or samplers. Embed it in their state. */
struct run_driver {
	/* Switches the events on or off; never twice the same way. They start off. */
	enum pmuinfo_status (*enable)(struct run_driver *driver, bool on,
				      struct pmuinfo_error *err);
	/* At the end of each interval but the last, which ends with the run. */
	enum pmuinfo_status (*tick)(struct run_driver *driver, struct pmuinfo_error *err);
};

/* A delay that only run_resume() ends. */
#define RUN_UNTIL_RESUMED UINT64_MAX

/* 0 means none. */
struct run_timing {
	uint64_t delay_ns;    /* paused for this long after the start */
	uint64_t duration_ns; /* of running; pauses do not count */
	uint64_t interval_ns; /* on a fixed grid; deadlines missed or spent paused are skipped */
	bool wait_children;   /* the command has ended only when all its descendants have */
};

/* All of it is borrowed until run_free(). */
struct run_options {
	struct host *host; /* for its clock */
	struct signals *signals;
	struct run_driver *driver;
	struct run_timing timing;

	struct child *child; /* released at the start, after the events are on; or NULL */
};

enum run_end {
	RUN_END_NONE,
	RUN_END_COMMAND,
	RUN_END_TASKS,
	RUN_END_DURATION,
	RUN_END_SIGNAL,
	RUN_END_STOP,
};

/* What becomes of a launched command that is still running when the measurement ends. */
enum run_fate {
	RUN_TERMINATE, /* SIGTERM, then wait */
	RUN_KILL,      /* SIGKILL, then wait */
	RUN_WAIT,
	RUN_LEAVE,
};

struct run_progress {
	enum run_state state;
	enum run_end end;
	int signal_sent;     /* to the command, because the measurement ended; or 0 */
	int signal_passed;   /* on to the command, while it was being measured; or 0 */
	uint64_t elapsed_ns; /* since the events were first on, until they last were */
	uint64_t enabled_ns; /* that, less the pauses */
	int signal;	     /* the last request to stop, or 0 */
	size_t n_orphans;    /* processes of the command that were still running at the end */
};

/* The measurement has ended, and the run stays paused until its command has. */
static inline bool run_is_stopping(struct run_progress progress)
{
	return progress.end && progress.state != RUN_FINISHED;
}

struct run;

enum pmuinfo_status run_new(const struct run_options *options, struct run **out,
			    struct pmuinfo_error *err);

/* A command that is running and was not left on purpose is terminated. Accepts NULL. */
void run_free(struct run *run);

/* Attaches a process, or a single thread: the run ends when all of these have. */
enum pmuinfo_status run_follow(struct run *run, pid_t id, bool thread, struct pmuinfo_error *err);

struct run_progress run_progress(const struct run *run);

/* Each has taken effect when it returns. In the wrong state it fails, and names that state. */
enum pmuinfo_status run_start(struct run *run, struct pmuinfo_error *err);
enum pmuinfo_status run_pause(struct run *run, struct pmuinfo_error *err);
enum pmuinfo_status run_resume(struct run *run, struct pmuinfo_error *err);

/* The events are off when it returns, but the run stays paused while it waits for the command. */
enum pmuinfo_status run_stop(struct run *run, enum run_fate fate, struct pmuinfo_error *err);

enum run_request {
	RUN_REQUEST_START,
	RUN_REQUEST_PAUSE,
	RUN_REQUEST_RESUME,
	RUN_REQUEST_STOP,
};

/* Carries out the four calls above on a run that is elsewhere, and then calls run_mirror(). */
struct run_proxy {
	enum pmuinfo_status (*request)(struct run_proxy *proxy, enum run_request request,
				       enum run_fate fate, struct pmuinfo_error *err);
};

/* The run then only mirrors that other one. It needs no child, tasks or timing. */
void run_set_proxy(struct run *run, struct run_proxy *proxy);
void run_mirror(struct run *run, struct run_progress progress);

/* `events` are poll(2)'s. It may call any function here but run_step() and run_free(). */
typedef enum pmuinfo_status run_watch_fn(void *context, int fd, short events,
					 struct pmuinfo_error *err);

/* Calls `ready` whenever the borrowed descriptor is. Replaces an earlier watch on it. */
enum pmuinfo_status run_watch(struct run *run, int fd, short events, run_watch_fn *ready,
			      void *context, struct pmuinfo_error *err);
void run_unwatch(struct run *run, int fd);

#define RUN_NO_TIMEOUT UINT64_MAX

/* Waits for something to happen, for at most that long, and handles it. Works in every state. */
enum pmuinfo_status run_step(struct run *run, uint64_t timeout_ns, struct pmuinfo_error *err);

#endif
