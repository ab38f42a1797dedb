/* All the runs of a session, and what the user should be told about them. */
#ifndef PMUINFO_MEASURE_COUNT_RUNS_H
#define PMUINFO_MEASURE_COUNT_RUNS_H

#include "measure/count/exits.h"
#include "measure/count/session.h"

enum runs_notice_kind {
	RUNS_NOTICE_CAVEAT,	 /* the rows could mislead without it */
	RUNS_NOTICE_DETAIL,	 /* it explains the rows */
	RUNS_NOTICE_EXIT_STATUS, /* the only run's command exited with a status other than 0 */
	RUNS_NOTICE_ADVICE,	 /* how to get better values */
	RUNS_NOTICE_IN_ROWS,	 /* a caveat that the rows' causes also give */
};

/* All of it is borrowed. */
struct runs_options {
	struct session *session;   /* after runs_prepare_first() */
	struct origin *origin;	   /* gets the start and duration; sent first and last */
	struct exits *exits;	   /* gains each run, before that run's totals are sent */
	struct record_sink *calls; /* takes the calls of regions, if the options ask for them */
	enum pmuinfo_status (*notify)(void *context, enum runs_notice_kind kind, const char *text,
				      struct pmuinfo_error *err);
	void *context;
	struct pmuinfo_error *hook_failure; /* zeros at first */
};

/* Runs the --pre command, if there is one, and then prepares the first pass. */
enum pmuinfo_status runs_prepare_first(struct session *session, struct pmuinfo_error *err);

/*
 * Sends every run to the session's sink, which is not finished. The status is the first not 0.
 * A hook that fails ends the runs and fills *hook_failure, and those that had ended are still sent.
 */
enum pmuinfo_status runs_measure(const struct runs_options *options, int *exit_status,
				 struct pmuinfo_error *err);

#endif
