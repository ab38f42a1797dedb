/*
 * Counting, from chosen events to rows in a sink. It knows no output format.
 *
 *	session_open
 *	    session_prepare       for each pass: the events are open, and the command is held
 *	    session_measure_pass  or measurement_start(), its steps, and session_conclude()
 *	    session_send_totals   after a run's last pass
 *	session_release
 *
 * measure/count/runs.h does all of that for every run, and says how they ended.
 */
#ifndef PMUINFO_MEASURE_COUNT_SESSION_H
#define PMUINFO_MEASURE_COUNT_SESSION_H

#include "analysis/counts/aggregator.h"
#include "host/process/shared_input.h"
#include "measure/count/regions.h"
#include "measure/count/row_filter.h"
#include "measure/count/simulate.h"
#include "measure/target/controller.h"
#include "model/origin.h"

/* All of it is borrowed. The last five may be NULL or zeros. */
struct session_options {
	struct host *host;
	const struct count_options *count;
	const struct count_events *events;
	struct record_sink *sink;
	struct row_selection rows;

	const struct origin *origin; /* gives each row its machine, rank and command */
	struct child_options launch; /* argv NULL stands for the target's command */
	struct controller *controller;
	struct notifier *notifier;
	bool needs_real_run; /* so the simulator is not advised */
};

/* What is known of the present run, from its concluded passes. */
struct session_run {
	struct aggregator_times times; /* their sum */
	int exit_status;	       /* the first that was not 0 */
	struct child_outcome failure;  /* the first that pmuinfo did not cause */
	struct run_progress ended;     /* the last pass whose command pmuinfo ended; or zeros */
	size_t n_orphans;
	unsigned int n_unbegun; /* passes that ended before counting began */
	bool ran_uncounted;	/* the command ran on with the events disabled */
	bool attached_late;	/* a process of the app was found after counting began */
};

/* All zeros may be released. */
struct session {
	/* The caller may change options.launch and common.run before it prepares a run. */
	struct session_options options;
	struct count common; /* what all rows share */
	struct arena arena;  /* its text */

	/* The caller may read these. */
	struct measurement measurement;
	struct engine *engine; /* NULL if the events are simulated */
	unsigned int pass;
	struct session_run run;
	bool cut_short;		     /* by a signal, a stop, or the end of the attached tasks */
	bool changed_core_types;     /* between the passes of some run */
	struct pmuinfo_error advice; /* a cause of failure that the simulator avoids; or empty */

	struct topology topology;
	struct aggregator *aggregator;
	struct simulated_run simulated;
	struct regions regions;
	struct shared_input input;
	uint64_t reported_ns; /* the enabled time that intervals have covered */
};

/* What a session plans. A dry run needs no more than this. */
struct engine_opts session_engine_opts(const struct count_options *options,
				       const struct count_events *events);

/* Why such a session could not be paused, or NULL. */
const char *session_cannot_pause(const struct count_options *options,
				 const struct count_events *events);

/* Plans the groups, and catches signals as measurement_open() does. Release it either way. */
enum pmuinfo_status session_open(struct session *session, const struct session_options *options,
				 struct pmuinfo_error *err);

/* Of each run. */
unsigned int session_n_passes(const struct session *session);

/* 126 or 127 if the command could not be run; else 0. */
int session_launch_status(const struct session *session);

/* A command that is still running is terminated. Closes the events, so show the results first. */
void session_release(struct session *session);

/* Pass 0 begins a new run. This may wait for the app to start. */
enum pmuinfo_status session_prepare(struct session *session, unsigned int pass,
				    struct pmuinfo_error *err);

/* Sends what was counted since the last interval, and a flush. Timed intervals call it too. */
enum pmuinfo_status session_end_interval(struct session *session, struct pmuinfo_error *err);

/* Sends the present pass's totals so far, and a flush. Not with several passes. */
enum pmuinfo_status session_report(struct session *session, struct record_sink *sink,
				   struct pmuinfo_error *err);

/* Takes the finished pass's readings, and sends its last interval. */
enum pmuinfo_status session_conclude(struct session *session, struct pmuinfo_error *err);

/* Sends the totals of the run's concluded passes, and a flush. */
enum pmuinfo_status session_send_totals(struct session *session, struct pmuinfo_error *err);

/* Starts the prepared pass, waits until it has finished, and concludes it. */
enum pmuinfo_status session_measure_pass(struct session *session, struct pmuinfo_error *err);

#endif
