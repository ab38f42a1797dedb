/*
 * A target for each parser. libfuzzer.c searches them for faults, and test-replay.c runs them on
 * the files in cases/TARGET. Those that are called good-* must be accepted; the others once showed
 * a fault. A fault is whatever a sanitizer reports, or a call of fuzz_require() that fails.
 */
#ifndef PMUINFO_TESTS_FUZZ_H
#define PMUINFO_TESTS_FUZZ_H

#include "base/util.h"

#define FUZZ_MAX_FILES 6
#define FUZZ_FILE_SEPARATOR "\n--8<--\n"

struct fuzz_target;

struct fuzz_input {
	const struct fuzz_target *target;
	const uint8_t *data;
	size_t size;
	size_t variant; /* which of the target's uses */
};

struct fuzz_target {
	const char *name;		      /* NULL ends a list */
	bool (*run)(struct fuzz_input input); /* true if the input was accepted */
	const char *const *uses;	      /* ends in NULL; NULL for a target with only one */

	/* For fuzz_commands(). */
	const char *files[FUZZ_MAX_FILES]; /* what the input's parts are saved as */
	bool (*recognise)(const uint8_t *start, size_t size); /* keeps the search to one format */
	bool is_database;				      /* the files take pmu-db's place */

	bool survives_no_memory; /* its good cases are replayed with each allocation failing */
};

extern const struct fuzz_target fuzz_targets[];

size_t fuzz_count_uses(const struct fuzz_target *target);

/* Also checks that no descriptor was left open. */
bool fuzz_run(struct fuzz_input input);

#define fuzz_require(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
void fuzz_fail(const char *condition, const char *file, int line) __attribute__((noreturn));

/*
 * A use is one of the program's command lines, run in a folder of its own. A second may follow a
 * semicolon: if the first succeeds, that one must not fail.
 */
bool fuzz_commands(struct fuzz_input input);

/* A use is a machine of the fake kernel. */
bool fuzz_event_names(struct fuzz_input input);

/* The first line is the formula, and the next are the metrics a, b and c. */
bool fuzz_formula(struct fuzz_input input);
/* A command line. It is accepted if it has a value to hide. */
bool fuzz_assignments(struct fuzz_input input);

bool fuzz_jitdump(struct fuzz_input input);
bool fuzz_simulator_stream(struct fuzz_input input);
/* The input is tried as each kind of block in a file of the index. */
bool fuzz_index(struct fuzz_input input);
/* Whatever its hash, its parts are tried as the kernel's functions. */
bool fuzz_symbol_index(struct fuzz_input input);

/* A use is a route. */
bool fuzz_rpc_request(struct fuzz_input input);
bool fuzz_rpc_reply(struct fuzz_input input);

bool fuzz_control(struct fuzz_input input);
bool fuzz_perf_control(struct fuzz_input input);
bool fuzz_http(struct fuzz_input input);

#endif
