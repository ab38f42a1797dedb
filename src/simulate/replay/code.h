/* The stretches of code that a process's stream has defined. */
#ifndef PMUINFO_SIMULATE_REPLAY_CODE_H
#define PMUINFO_SIMULATE_REPLAY_CODE_H

#include "base/array.h"
#include "base/cursor.h"
#include "base/error.h"
#include "simulate/costs.h"
#include "simulate/stream.h"

/* More of stream_access.flags: the access counts as its instruction's load, or store. */
#define CODE_COUNTS_LOAD (1 << 6)
#define CODE_COUNTS_STORE (1 << 7)

struct code_access {
	uint8_t size;
	uint8_t flags;
	uint16_t offset; /* of its instruction, in the stretch */
};

/* The first word of no run. */
#define CODE_NO_HEAD (STREAM_RECORD_MARK - 1)

/* Few stretches have more. */
#define CODE_N_USUAL_ACCESSES 8

/* What every run needs comes first. */
struct stretch {
	/* The replay's own. replay_settle() sets the head to CODE_NO_HEAD, and the runs to 0. */
	uint32_t head;		 /* the first word of its last run, less the taken bit */
	uint32_t n_runs[2];	 /* by whether its branch was taken */
	uint32_t fetch_lines[2]; /* its first and last; the low bits confuse only code 2^32 apart */

	uint16_t predictor_key;
	uint8_t branch;
	uint8_t n_accesses;
	uint8_t last_bytes[CODE_N_USUAL_ACCESSES]; /* each access's size, less 1 */
	uint64_t address;
	uint32_t first_access; /* in code.accesses */
	uint16_t code_bytes;
	uint16_t run_bytes;

	/* The replay's own, for stacks. */
	uint32_t node;		  /* where it last ran */
	uint32_t n_attributed[2]; /* of its runs */

	uint32_t first_instruction; /* in code.offsets */
	uint64_t callee;
	uint8_t n_instructions;
	uint8_t n_retired;
	uint8_t n_loads;
	uint8_t n_stores;
	uint8_t n_atomics;
	bool sets_sp;
};

/* All zeros has no stretch. */
struct code {
	ARRAY(struct stretch) stretches;
	ARRAY(struct code_access) accesses;
	ARRAY(uint16_t) offsets; /* of each instruction, in its stretch */
};

/* Takes the payload of a STREAM_STRETCH. `wants` decides the size of its runs. */
enum pmuinfo_status code_define(struct code *code, struct cursor *payload, unsigned int wants,
				struct pmuinfo_error *err);

static inline const uint16_t *code_offsets(const struct code *code, const struct stretch *stretch)
{
	return code->offsets.items + stretch->first_instruction;
}

/* Adds what those runs cost whatever the model does: in all, at an instruction or an access. */
void code_add_costs(const struct stretch *stretch, const uint64_t n_runs[2], struct costs *costs);
void code_add_instruction_costs(const struct code *code, const struct stretch *stretch,
				size_t instruction, const uint64_t n_runs[2], bool with_accesses,
				struct costs *costs);
void code_add_access_costs(const struct code_access *access, uint64_t n_runs, struct costs *costs);

/* Fills empty code. False if out of memory. */
bool code_copy(struct code *to, const struct code *from);

/* Leaves it empty and usable. */
void code_free(struct code *code);

#endif
