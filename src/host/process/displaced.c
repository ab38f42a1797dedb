#include "host/process/displaced.h"

#include <string.h>
#include <unistd.h>

#include "base/x86_prefixes.h"

#ifdef __x86_64__

enum {
	MAP_PRIMARY,
	MAP_0F,
	MAP_0F38,
	MAP_0F3A
};
enum {
	RBX = 3,
	RSI = 6,
	RDI = 7,
	NO_REGISTER = 8
};

#define IS_ONE_OF(byte, set) (memchr(set, byte, sizeof(set) - 1) != NULL)

/* What comes before the ModRM byte. */
struct head {
	struct x86_prefixes prefixes;
	size_t size_bytes;
	unsigned int map;
	uint8_t opcode;
	unsigned int vex_register;
	size_t base_at; /* the byte with the high bit of a base register, and how to clear that */
	uint8_t base_clear;
	uint8_t base_set;
};

static struct head read_head(const uint8_t *code)
{
	struct head head = { x86_prefixes_read(code, DISPLACED_BYTES / 2 + 1),
			     .vex_register = NO_REGISTER };
	size_t at = head.prefixes.size_bytes;

	if (head.prefixes.rex) {
		head.base_at = at - 1;
		head.base_clear = X86_REX_B;
	}
	if (code[at] == 0xc5) { /* the short VEX */
		head.map = MAP_0F;
		head.vex_register = ~code[at + 1] >> 3 & 7;
		at += 2;
	} else if (code[at] == 0xc4 || code[at] == 0x62) { /* VEX and EVEX */
		head.map = code[at + 1] & 7;
		head.vex_register = ~code[at + 2] >> 3 & 7;
		head.base_at = at + 1;
		head.base_set = 0x20;
		at += code[at] == 0xc4 ? 3 : 4;
	} else if (code[at] == 0x0f) {
		head.map = code[at + 1] == 0x38	  ? MAP_0F38
			   : code[at + 1] == 0x3a ? MAP_0F3A
						  : MAP_0F;
		at += head.map == MAP_0F ? 1 : 2;
	}
	head.opcode = code[at];
	head.size_bytes = at + 1;
	return head;
}

static bool has_modrm(const struct head *head)
{
	uint8_t opcode = head->opcode;

	if (head->map == MAP_PRIMARY)
		return (opcode < 0x40 && !(opcode & 4)) || opcode >> 4 == 8 ||
		       (opcode & 0xfc) == 0xd0 || (opcode & 0xf8) == 0xd8 ||
		       IS_ONE_OF(opcode, "\x63\x69\x6b\xc0\xc1\xc6\xc7\xf6\xf7\xfe\xff");
	return head->map != MAP_0F ||
	       !(opcode >> 4 == 3 || opcode >> 4 == 8 || (opcode & 0xf8) == 0xc8 ||
		 IS_ONE_OF(opcode, "\x05\x06\x07\x08\x09\x0b\x0e\x77\xa0\xa1\xa2\xa8\xa9\xaa"));
}

/* Of an instruction with a ModRM byte, whose middle field is `reg`. */
static size_t immediate_bytes(const struct head *head, unsigned int reg)
{
	uint8_t opcode = head->opcode;

	if (head->map == MAP_0F)
		return IS_ONE_OF(opcode, "\x70\x71\x72\x73\xa4\xac\xba\xc2\xc4\xc5\xc6");
	if (head->map != MAP_PRIMARY)
		return head->map == MAP_0F3A;
	if (IS_ONE_OF(opcode, "\x69\x81\xc7") || (opcode == 0xf7 && reg < 2))
		return head->prefixes.is_16_bit ? 2 : 4;
	return IS_ONE_OF(opcode, "\x6b\x80\x83\xc0\xc1\xc6") || (opcode == 0xf6 && reg < 2);
}

/* Turns offset(%rip) into offset(%rsi), or another register that the instruction does not name. */
static void replace_rip(struct displaced *out, const struct head *head, unsigned int reg)
{
	uint8_t base = RSI;

	if (base == reg || base == head->vex_register)
		base = reg == RDI || head->vex_register == RDI ? RBX : RDI;
	out->uses_address = true;
	out->register_number = base;
	out->size_bytes = (uint8_t)(head->size_bytes + 5 + immediate_bytes(head, reg));
	out->code[head->size_bytes] = (uint8_t)(0x80 | reg << 3 | base);
	out->code[head->base_at] = (out->code[head->base_at] & ~head->base_clear) | head->base_set;
}

bool displaced_decode(struct displaced *out, const uint8_t code[DISPLACED_BYTES])
{
	struct head head = read_head(code);
	uint8_t modrm = code[head.size_bytes], opcode = head.opcode;
	unsigned int reg = modrm >> 3 & 7;

	*out = (struct displaced){ 0 };
	memcpy(out->code, code, DISPLACED_BYTES);
	if (has_modrm(&head) && (modrm & 0xc7) == 0x05)
		replace_rip(out, &head, reg);
	if (head.map != MAP_PRIMARY)
		return head.map != MAP_0F || opcode != 0x05; /* syscall */
	out->is_call = opcode == 0xe8 || (opcode == 0xff && reg == 2);
	out->is_absolute =
		IS_ONE_OF(opcode, "\xc2\xc3") || (opcode == 0xff && (reg == 2 || reg == 4));
	out->repeats = head.prefixes.has_rep && opcode >= 0xa4 && opcode <= 0xaf;
	/* pushf, int3, int, APX's prefix; and xbegin. */
	return !IS_ONE_OF(opcode, "\x9c\xcc\xcd\xd5") && !(opcode == 0xc7 && modrm == 0xf8);
}

/* glibc and musl give the registers different types. */
static __typeof__((struct user_regs_struct){ 0 }.rsi) *
	base_of(const struct displaced *instruction, struct traced_registers *registers)
{
	if (instruction->register_number == RBX)
		return &registers->all.rbx;
	return instruction->register_number == RSI ? &registers->all.rsi : &registers->all.rdi;
}

void displaced_prepare(const struct displaced *instruction, struct traced_registers *registers,
		       uint64_t scratch)
{
	if (instruction->uses_address)
		*base_of(instruction, registers) = TRACED_PC(registers) + instruction->size_bytes;
	TRACED_PC(registers) = scratch;
}

void displaced_finish(const struct displaced *instruction, const struct traced_registers *before,
		      struct traced_registers *after, uint64_t scratch, int memory)
{
	uint64_t distance = TRACED_PC(before) - scratch, pushed;
	bool has_run = TRACED_PC(after) != scratch;
	struct traced_registers original = *before;

	if (instruction->uses_address)
		*base_of(instruction, after) = *base_of(instruction, &original);
	if (!instruction->is_absolute || !has_run)
		TRACED_PC(after) += distance;
	if (!instruction->is_call || !has_run)
		return;
	pushed = traced_return_of(after, memory).address + distance;
	/* It fails only if the process has gone. */
	if (pwrite(memory, &pushed, sizeof(pushed), (off_t)TRACED_SP(after)) < 0)
		return;
}

#else

#define ZERO_REGISTER 31
#define LINK_REGISTER 30
#define ADRP_PAGE_MASK (~UINT64_C(0xfff))

bool displaced_decode(struct displaced *out, const uint8_t code[DISPLACED_BYTES])
{
	uint32_t word;

	memcpy(&word, code, sizeof(word));
	*out = (struct displaced){
		.is_absolute = (word & 0xfe000000) == 0xd6000000, /* br, blr, ret */
		.is_call = (word & 0xfc000000) == 0x94000000 || (word & 0xfee00000) == 0xd6200000,
		.uses_address = (word & 0x1f000000) == 0x10000000 && /* adr, adrp */
				(word & 31) != ZERO_REGISTER,
		.register_number = word & 31,
	};
	memcpy(out->code, code, sizeof(word));
	/* A load of a literal; an exclusive access, which a step would make fail; svc and brk. */
	return (word & 0x3b000000) != 0x18000000 && (word & 0x3f800000) != 0x08000000 &&
	       (word & 0xff000000) != 0xd4000000;
}

void displaced_prepare(const struct displaced *instruction UNUSED,
		       struct traced_registers *registers, uint64_t scratch)
{
	TRACED_PC(registers) = scratch;
}

void displaced_finish(const struct displaced *instruction, const struct traced_registers *before,
		      struct traced_registers *after, uint64_t scratch, int memory UNUSED)
{
	uint64_t address = TRACED_PC(before);
	uint64_t mask = instruction->code[3] & 0x80 ? ADRP_PAGE_MASK : UINT64_MAX;
	bool has_run = TRACED_PC(after) != scratch;

	if (!instruction->is_absolute || !has_run)
		TRACED_PC(after) += address - scratch;
	if (has_run && instruction->is_call)
		after->all.regs[LINK_REGISTER] += address - scratch;
	if (has_run && instruction->uses_address)
		after->all.regs[instruction->register_number] +=
			(address & mask) - (scratch & mask);
}

#endif
