/*
 * A stat or record that the agent carries out. Here it is a measurement whose run mirrors the one
 * there, so that ctl and --control drive it as they do any other.
 *
 *	job_begin      returns the order, to which stat adds its events
 *	job_prepare    the events are open there, and the command is held
 *	controller_run until the job has ended or the connection is lost
 *	job_release
 */
#ifndef PMUINFO_REMOTE_JOB_H
#define PMUINFO_REMOTE_JOB_H

#include "measure/target/controller.h"
#include "remote/fields.h"
#include "remote/remote.h"

struct remote_job;

/* All of it is borrowed. */
struct job_options {
	struct host *host; /* from remote_host() */
	const char *command;
	const char *const *argv;
	const char
		*transport; /* within a word of argv; it may hold a password, so it is not sent */
	bool is_under_ctl;
	bool takes_input;	 /* it launches something that may read ours */
	const int *standard_fds; /* as child_spawn() takes them */
	struct origin *origin;	 /* describes the other machine; it gains the times */
	struct notifier *notifier;

	/* Takes the messages that only one kind of job has. It fails the wire on any other. */
	enum pmuinfo_status (*handle)(struct remote_job *job, enum message_kind kind,
				      struct wire *wire, struct pmuinfo_error *err);
};

/* Embed it in the state that `handle` needs. All zeros may be released. */
struct remote_job {
	struct job_options options;
	struct link *link;
	struct measurement measurement;
	struct run_proxy proxy;

	bool is_prepared;
	bool has_reply;
	bool has_ended;
	struct job_end end;

	struct counts status; /* the counts so far, as they were last sent whole */
	struct counts arriving_status;
};

struct wire job_begin(struct remote_job *job, const struct job_options *options);

/* From now on, signals such as SIGINT are passed on. */
enum pmuinfo_status job_prepare(struct remote_job *job, struct wire *order,
				struct pmuinfo_error *err);

/* A lost connection finishes the run with no failure, so that what has arrived can be kept. */
static inline bool job_was_lost(const struct remote_job *job)
{
	return !job->has_ended;
}

/* 126 or 127 if the command could not be run; else 0. */
static inline int job_launch_status(const struct remote_job *job)
{
	return job->end.failure.status ? job->end.exit_status : 0;
}

/* Reads a record, and gives it this job's machine. It is lent as long as the wire's message. */
struct record job_read_record(struct remote_job *job, struct wire *wire);

/* Keeps a row until the rest have come. One past the limit ends the connection. */
enum pmuinfo_status job_hold_row(struct remote_job *job, struct counts *held,
				 const struct count *row, struct pmuinfo_error *err);

/* Sends the counts so far and a flush. They are partial if the connection was lost. */
enum pmuinfo_status job_send_status(struct remote_job *job, struct record_sink *sink,
				    struct pmuinfo_error *err);

void job_release(struct remote_job *job);

#endif
