/* The prefixes of an x86-64 instruction. The Valgrind tool includes this, so it needs no libc. */
#ifndef PMUINFO_BASE_X86_PREFIXES_H
#define PMUINFO_BASE_X86_PREFIXES_H

#include <stdbool.h>

#define X86_MAX_PREFIXES 14
#define X86_REX_B 1
#define X86_REX_X 2
#define X86_REX_R 4
#define X86_REX_W 8

struct x86_prefixes {
	unsigned int size_bytes;
	unsigned char rex; /* the last byte, or 0: one that another prefix follows has no effect */
	bool is_16_bit;	   /* the operands */
	bool has_rep;	   /* or repne */
	bool has_others;   /* a segment, the size of addresses, or lock */
};

/* Those before the opcode, or before VEX or EVEX. Reads at most `max_bytes`. */
static inline struct x86_prefixes x86_prefixes_read(const unsigned char *code,
						    unsigned int max_bytes)
{
	struct x86_prefixes found = { 0 };

	for (; found.size_bytes < max_bytes; found.size_bytes++) {
		unsigned char byte = code[found.size_bytes];
		bool is_rex = (byte & 0xf0) == 0x40, is_rep = byte == 0xf2 || byte == 0xf3;
		bool is_other = (byte & 0xe7) == 0x26 || byte == 0x64 || byte == 0x65 ||
				byte == 0x67 || byte == 0xf0;

		if (!is_rex && !is_rep && !is_other && byte != 0x66)
			break;
		found.rex = is_rex ? byte : 0;
		found.is_16_bit |= byte == 0x66;
		found.has_rep |= is_rep;
		found.has_others |= is_other;
	}
	found.is_16_bit &= !(found.rex & X86_REX_W);
	return found;
}

#endif
