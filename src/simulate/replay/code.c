#include "simulate/replay/code.h"

#include "simulate/copy.h"
#include "simulate/model/predictor.h"

#define STREAM_FLAGS (STREAM_READS | STREAM_WRITES | STREAM_ATOMIC | STREAM_PREFETCHES)

static bool read_sizes(struct cursor *payload, struct stretch *stretch, uint16_t *offsets)
{
	for (size_t i = 0; i < stretch->n_instructions; i++) {
		offsets[i] = stretch->code_bytes;
		if (i > 0 && offsets[i] == offsets[i - 1])
			return false;
		stretch->code_bytes += cursor_u8(payload);
	}
	/* The last has no size if it could not be decoded, but it was fetched. */
	stretch->code_bytes = MAX(stretch->code_bytes, 1);
	stretch->predictor_key =
		predictor_key(stretch->address + offsets[stretch->n_instructions - 1]);
	return true;
}

static bool read_accesses(struct cursor *payload, struct stretch *stretch, const uint16_t *offsets,
			  struct code_access *accesses)
{
	/* The accesses of a `rep` are counted as they come. */
	size_t n_counted = MIN(stretch->n_retired,
			       stretch->n_instructions - (stretch->branch == STREAM_REPEAT));
	size_t last_load = SIZE_MAX, last_store = SIZE_MAX;

	for (size_t i = 0; i < stretch->n_accesses; i++) {
		uint8_t size = cursor_u8(payload), flags = cursor_u8(payload) & STREAM_FLAGS;
		size_t instruction = cursor_u8(payload);

		if (!size || instruction >= stretch->n_instructions)
			return false;
		if (instruction < n_counted && (flags & STREAM_READS) && instruction != last_load) {
			flags |= CODE_COUNTS_LOAD;
			stretch->n_loads++;
			last_load = instruction;
		}
		if (instruction < n_counted && (flags & STREAM_WRITES) &&
		    instruction != last_store) {
			flags |= CODE_COUNTS_STORE;
			stretch->n_stores++;
			stretch->n_atomics += (flags & STREAM_ATOMIC) != 0;
			last_store = instruction;
		}
		if (i < CODE_N_USUAL_ACCESSES)
			stretch->last_bytes[i] = size - 1;
		accesses[i] = (struct code_access){ size, flags, offsets[instruction] };
	}
	return true;
}

static bool read_head(struct cursor *payload, unsigned int wants, struct stretch *stretch)
{
	size_t n_words;
	bool restarts;

	stretch->address = cursor_u64(payload);
	stretch->callee = cursor_u64(payload);
	stretch->branch = cursor_u8(payload);
	stretch->n_instructions = cursor_u8(payload);
	stretch->n_accesses = cursor_u8(payload);
	restarts = cursor_u8(payload);
	stretch->sets_sp = cursor_u8(payload);
	cursor_take(payload, sizeof((struct stream_stretch){ 0 }.unused));
	stretch->n_retired = (uint8_t)(stretch->n_instructions - restarts);
	n_words = stretch->n_accesses + stream_has_target(stretch->branch) +
		  ((wants & STREAM_WANT_STACKS) && stream_has_sp(stretch->branch)) +
		  ((wants & STREAM_WANT_RESULTS) && stretch->branch == STREAM_RETURN);
	stretch->run_bytes = (uint16_t)(sizeof(uint32_t) + n_words * sizeof(uint64_t));
	return stretch->branch < STREAM_N_BRANCHES && stretch->n_instructions >= 1 &&
	       stretch->n_instructions <= STREAM_MAX_INSTRUCTIONS && stretch->address < BIT(63) &&
	       (!stretch->n_accesses || (wants & STREAM_WANT_ADDRESSES));
}

enum pmuinfo_status code_define(struct code *code, struct cursor *payload, unsigned int wants,
				struct pmuinfo_error *err)
{
	struct stretch stretch = { .first_access = (uint32_t)code->accesses.count,
				   .head = CODE_NO_HEAD,
				   .first_instruction = (uint32_t)code->offsets.count };
	uint16_t *offsets;

	if (!read_head(payload, wants, &stretch) || code->stretches.count == STREAM_MAX_STRETCHES)
		return error_set(err, PMUINFO_ERR_FORMAT, 0, "a piece of code is ill-formed");
	/* A stretch with no accesses still has a place among them, so their array must exist. */
	if (!array_reserve(&code->stretches, 1) ||
	    !array_reserve(&code->accesses, stretch.n_accesses + 1u) ||
	    !array_reserve(&code->offsets, stretch.n_instructions))
		return error_no_memory(err);
	offsets = code->offsets.items + stretch.first_instruction;
	if (!read_sizes(payload, &stretch, offsets) ||
	    !read_accesses(payload, &stretch, offsets, code->accesses.items + stretch.first_access))
		return error_set(err, PMUINFO_ERR_FORMAT, 0, "an instruction is ill-formed");
	code->offsets.count += stretch.n_instructions;
	code->accesses.count += stretch.n_accesses;
	code->stretches.items[code->stretches.count++] = stretch;
	return PMUINFO_OK;
}

static void add_branch_costs(const struct stretch *stretch, const uint64_t n_runs[2],
			     struct costs *costs)
{
	uint64_t n = n_runs[false] + n_runs[true];

	if (stretch->branch == STREAM_NO_BRANCH || stretch->branch == STREAM_REPEAT)
		return;
	costs->of[COST_BRANCHES] += n;
	costs->of[COST_TAKEN_BRANCHES] += stretch->branch == STREAM_CONDITIONAL ? n_runs[true] : n;
	costs->of[COST_CONDITIONALS] += stretch->branch == STREAM_CONDITIONAL ? n : 0;
	costs->of[COST_RETURNS] += stretch->branch == STREAM_RETURN ? n : 0;
}

void code_add_costs(const struct stretch *stretch, const uint64_t n_runs[2], struct costs *costs)
{
	uint64_t n = n_runs[false] + n_runs[true];

	costs->of[COST_INSTRUCTIONS] += n * stretch->n_retired;
	costs->of[COST_LOADS] += n * stretch->n_loads;
	costs->of[COST_STORES] += n * stretch->n_stores;
	costs->of[COST_ATOMICS] += n * stretch->n_atomics;
	add_branch_costs(stretch, n_runs, costs);
}

void code_add_access_costs(const struct code_access *access, uint64_t n_runs, struct costs *costs)
{
	costs->of[COST_LOADS] += access->flags & CODE_COUNTS_LOAD ? n_runs : 0;
	costs->of[COST_STORES] += access->flags & CODE_COUNTS_STORE ? n_runs : 0;
	if ((access->flags & CODE_COUNTS_STORE) && (access->flags & STREAM_ATOMIC))
		costs->of[COST_ATOMICS] += n_runs;
}

void code_add_instruction_costs(const struct code *code, const struct stretch *stretch,
				size_t instruction, const uint64_t n_runs[2], bool with_accesses,
				struct costs *costs)
{
	const struct code_access *accesses = code->accesses.items + stretch->first_access;
	uint64_t n = n_runs[false] + n_runs[true];

	if (instruction < stretch->n_retired)
		costs->of[COST_INSTRUCTIONS] += n;
	for (size_t i = 0; with_accesses && i < stretch->n_accesses; i++)
		if (accesses[i].offset == code_offsets(code, stretch)[instruction])
			code_add_access_costs(&accesses[i], n, costs);
	if (instruction + 1 == stretch->n_instructions)
		add_branch_costs(stretch, n_runs, costs);
}

bool code_copy(struct code *to, const struct code *from)
{
	return copy_array(&to->stretches, &from->stretches) && array_reserve(&to->accesses, 1) &&
	       copy_array(&to->accesses, &from->accesses) &&
	       copy_array(&to->offsets, &from->offsets);
}

void code_free(struct code *code)
{
	array_free(&code->stretches);
	array_free(&code->accesses);
	array_free(&code->offsets);
}
