/*
 * One recording, from options to records in a sink.
 *
 *	recorder_open      plans the events
 *	recorder_prepare   the events are open and off, and the command is held
 *	recorder_begin     records begin to reach the sink
 *	                   now run the measurement, with controller_run() or step by step
 *	recorder_conclude  the sink is finished
 *	recorder_release
 */
#ifndef PMUINFO_MEASURE_SAMPLE_RECORDER_H
#define PMUINFO_MEASURE_SAMPLE_RECORDER_H

#include "host/process/rank.h"
#include "measure/sample/events.h"
#include "measure/sample/late_names.h"
#include "measure/sample/summary.h"
#include "measure/sample/task_filter.h"
#include "measure/sample/worker.h"
#include "measure/target/measurement.h"

/* All of it is borrowed. */
struct recorder_options {
	struct host *host;
	struct sample_options *sample; /* the recorder completes them */
	struct rank rank;
	const int *standard_fds; /* of the command, as child_spawn() takes them */
	struct notifier *notifier;
};

/* All zeros may be released. */
struct recorder {
	/* The caller may use these. */
	struct measurement measurement;
	struct sample_events events;
	struct summary summary; /* once concluded */

	struct recorder_options options;
	struct description description;
	struct task_filter tasks;
	struct record_sink *symbolizer;
	struct record_sink *off_cpu; /* NULL unless it was asked for */
	struct late_names late_names;
	struct worker *worker;
	struct proc_snapshot attached; /* the processes that the worker has not been told of */
	uint64_t next_drain_ns;
	bool missed_short_tasks;
};

/* Release it either way. */
enum pmuinfo_status recorder_open(struct recorder *recorder, const struct recorder_options *options,
				  struct pmuinfo_error *err);

/* Catches signals, as measurement_open() does. It may wait for the app to start. */
enum pmuinfo_status recorder_prepare(struct recorder *recorder, struct pmuinfo_error *err);

/* Another thread uses the sink until the recorder is concluded or released. */
enum pmuinfo_status recorder_begin(struct recorder *recorder, struct record_sink *sink,
				   struct pmuinfo_error *err);

enum pmuinfo_status recorder_conclude(struct recorder *recorder, struct pmuinfo_error *err);

/* For a concluded recording: notices of what it lacks, and of what it holds. `host` may be NULL. */
void recorder_warn(const struct recorder *recorder);
void recorder_summarize(const struct recorder *recorder, const char *host);

/* A command that is still running is terminated. */
void recorder_release(struct recorder *recorder);

#endif
