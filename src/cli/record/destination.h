/* The files that a recording goes to. */
#ifndef PMUINFO_CLI_RECORD_DESTINATION_H
#define PMUINFO_CLI_RECORD_DESTINATION_H

#include "cli/outputs.h"
#include "host/process/rank.h"

/* Where a recording and a simulation go when they are given no name. */
#define DESTINATION_RECORDED "perf.data"
#define DESTINATION_SIMULATED "simulated.pb.gz"

/* All zeros may be released. It must not move. */
struct destinations {
	struct outputs outputs;
	struct output *opened[OUTPUTS_MAX];
	struct tee writers; /* of those, in that order; it owns them */
};

/* Reads the options, and touches no file. The arena gets the files' names. */
enum pmuinfo_status destinations_choose(struct destinations *to, const struct args *args,
					const struct rank *rank, struct arena *arena,
					struct pmuinfo_error *err);

bool destinations_take_stdout(const struct destinations *to);

/* False if each is a perf.data, which has no place for the names of functions. */
bool destinations_need_names(const struct destinations *to);

/* Opens those that are not open; one that renames an earlier recording only if `displacing`. */
enum pmuinfo_status destinations_open(struct destinations *to, bool displacing,
				      struct pmuinfo_error *err);

/* Puts earlier recordings back. */
void destinations_withdraw(struct destinations *to);

/* Commits each, whatever becomes of the others. */
enum pmuinfo_status destinations_commit(struct destinations *to, struct pmuinfo_error *err);

/* Says what was written, and how to read it. */
void destinations_tell(const struct destinations *to);

void destinations_release(struct destinations *to);

#endif
