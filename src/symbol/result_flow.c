#include "symbol/result_flow.h"

#include <string.h>

#include "base/x86_prefixes.h"

#define TWO_BYTES 0x100 /* an opcode that follows 0x0f */
#define NO_BASE (RESULT_FLOW_ABSOLUTE + 1)
#define RCX_AND_RDI (BIT(2) | BIT(5))
#define CALLEE_SAVED (BIT(3) | BIT(6) | 0xf000)

struct instruction {
	struct x86_prefixes prefixes;
	unsigned int opcode;
	unsigned int reg;
	bool in_memory;
	unsigned int rm; /* the other register, or in memory the base */
	uint64_t displacement;
};

static unsigned int dwarf_register(unsigned int low_bits, bool is_extended)
{
	static const uint8_t numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5 };

	return is_extended ? 8 + (low_bits & 7) : numbers[low_bits & 7];
}

static void read_opcode(struct cursor *code, struct instruction *out)
{
	struct cursor ahead = *code;
	unsigned int max_bytes = (unsigned int)MIN(cursor_left(code), X86_MAX_PREFIXES), byte;

	out->prefixes = x86_prefixes_read(cursor_take(&ahead, max_bytes), max_bytes);
	cursor_take(code, out->prefixes.size_bytes);
	byte = cursor_u8(code);
	out->opcode = byte == 0x0f ? TWO_BYTES | cursor_u8(code) : byte;
}

static void read_operands(struct cursor *code, struct instruction *out)
{
	unsigned int byte = cursor_u8(code), mode = byte >> 6, base = byte & 7;
	bool has_sib = mode != 3 && base == 4, has_index = false;

	out->reg = dwarf_register(byte >> 3, out->prefixes.rex & X86_REX_R);
	out->in_memory = mode != 3;
	if (has_sib) {
		byte = cursor_u8(code);
		base = byte & 7;
		has_index = (byte >> 3 & 7) != 4 || out->prefixes.rex & X86_REX_X;
	}
	out->rm = has_index ? NO_BASE : dwarf_register(base, out->prefixes.rex & X86_REX_B);
	if (mode == 0 && base == 5)
		out->rm = has_sib ? NO_BASE : RESULT_FLOW_ABSOLUTE;
	if (mode == 1)
		out->displacement = (uint64_t)(int8_t)cursor_u8(code);
	else if (mode == 2 || (mode == 0 && base == 5))
		out->displacement = (uint64_t)(int32_t)cursor_u32(code);
}

static void assign(struct result_flow *flow, unsigned int target, bool is_result)
{
	flow->registers = (flow->registers & ~BIT(target)) | (is_result ? BIT(target) : 0);
}

static bool is_one_of(unsigned int opcode, const char *opcodes)
{
	return opcode && opcode < TWO_BYTES && strchr(opcodes, (int)opcode);
}

/* Those with a ModRM byte. */
static bool apply_operands(struct result_flow *flow, struct instruction *at)
{
	size_t word_bytes = at->prefixes.is_16_bit ? 2 : 4;
	bool is_wide = at->prefixes.rex & X86_REX_W, reloads;

	read_operands(&flow->code, at);
	reloads = at->opcode == 0x8b && at->in_memory && flow->stored && at->rm == flow->base &&
		  at->rm != RESULT_FLOW_ABSOLUTE && at->displacement == flow->displacement;
	flow->stored = false;
	if (at->opcode == 0x89) {
		bool moves_result = is_wide && flow->registers & BIT(at->reg);

		flow->stored = moves_result && at->in_memory && at->rm != NO_BASE;
		if (!at->in_memory)
			assign(flow, at->rm, moves_result);
	} else if (at->opcode == 0x8b) {
		assign(flow, at->reg,
		       is_wide && (at->in_memory ? reloads : flow->registers & BIT(at->rm)));
	} else if (is_one_of(at->opcode, "\x03\x2b\x33\x63\x8d")) { /* add, sub, xor, movsxd, lea */
		assign(flow, at->reg, false);
	} else if (is_one_of(at->opcode, "\x01\x29\x31\x81\x83\xc1\xc7")) { /* write to the other */
		cursor_take(&flow->code, is_one_of(at->opcode, "\x81\xc7")
						 ? word_bytes
						 : is_one_of(at->opcode, "\x83\xc1"));
		if (!at->in_memory)
			assign(flow, at->rm, false);
	} else if (at->opcode & TWO_BYTES) { /* SSE moves and xor, and nop */
		return is_one_of(at->opcode & 0xff, "\x10\x11\x1f\x28\x29\x57\x6e\x6f\x7f\xd6\xef");
	} else {
		return is_one_of(at->opcode, "\x39\x3b\x85"); /* cmp, test */
	}
	return true;
}

static bool apply(struct result_flow *flow, struct instruction *at)
{
	if (at->opcode >> 4 == 0x7 || at->opcode >> 4 == 0x18) { /* a branch, not taken */
		cursor_take(&flow->code, at->opcode & TWO_BYTES ? 4 : 1);
		flow->has_branched = true;
	} else if (at->opcode == 0xe8) {
		cursor_take(&flow->code, 4);
		flow->registers &= CALLEE_SAVED;
		/* After a check of the result, a call may be one that never returns. */
		return !flow->has_branched;
	} else if ((at->opcode & ~7U) == 0xb8 && !at->prefixes.is_16_bit) { /* mov of a constant */
		cursor_take(&flow->code, at->prefixes.rex & X86_REX_W ? 8 : 4);
		assign(flow, dwarf_register(at->opcode, at->prefixes.rex & X86_REX_B), false);
	} else if (at->opcode == 0xab) { /* rep stos */
		flow->registers &= ~RCX_AND_RDI;
	} else {
		return apply_operands(flow, at);
	}
	flow->stored = false;
	return true;
}

bool result_flow_step(struct result_flow *flow)
{
	size_t start = flow->code.offset;
	struct instruction at = { 0 };
	bool known;

	read_opcode(&flow->code, &at);
	if (at.prefixes.has_others)
		return false;
	/* At -O0, clang stores the result, jumps to the next instruction and loads it again. */
	if (at.opcode == 0xe9 || at.opcode == 0xeb) {
		known = !(at.opcode == 0xe9 ? cursor_u32(&flow->code) : cursor_u8(&flow->code));
		flow->address += flow->code.offset - start;
		return known && !flow->code.failed;
	}
	known = apply(flow, &at);
	flow->address += flow->code.offset - start;
	flow->base = at.rm;
	flow->displacement = at.displacement + (at.rm == RESULT_FLOW_ABSOLUTE ? flow->address : 0);
	return known && !flow->code.failed && flow->registers;
}
