/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "simulate/tool/opcode.h"

#include "base/x86_prefixes.h"

static UWord read_register(ThreadId thread, PtrdiffT offset)
{
	UWord value;

	VG_(get_shadow_regs_area)(thread, (UChar *)&value, 0, offset, sizeof(value));
	return value;
}

#if defined(VGA_amd64)

/* The middle field of a ModRM byte, which extends some opcodes. */
static UInt extension_of(UChar modrm)
{
	return modrm >> 3 & 7;
}

static struct opcode two_byte_opcode(const UChar *code)
{
	return (struct opcode){
		.branch = (code[0] & 0xf0) == 0x80 ? STREAM_CONDITIONAL : STREAM_NO_BRANCH,
		.prefetches = (code[0] == 0x18 || code[0] == 0x0d) && code[1] < 0xc0 &&
			      extension_of(code[1]) < 4,
		.is_undefined = code[0] == 0x0b || code[0] == 0xb9 || code[0] == 0xff,
	};
}

static enum stream_branch branch_of(const UChar *code, Bool repeats)
{
	switch (code[0]) {
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3:
		return STREAM_CONDITIONAL;
	case 0xa4 ... 0xa7:
	case 0xaa ... 0xaf:
		return repeats ? STREAM_REPEAT : STREAM_NO_BRANCH;
	case 0xc2:
	case 0xc3:
		return STREAM_RETURN;
	case 0xe8:
		return STREAM_CALL;
	case 0xe9:
	case 0xeb:
		return STREAM_JUMP;
	case 0xff:
		if (extension_of(code[1]) == 2)
			return STREAM_INDIRECT_CALL;
		return extension_of(code[1]) == 4 ? STREAM_INDIRECT_JUMP : STREAM_NO_BRANCH;
	default:
		return STREAM_NO_BRANCH;
	}
}

struct opcode opcode_at(Addr address)
{
	const UChar *code = (const UChar *)address;
	struct x86_prefixes prefixes = x86_prefixes_read(code, X86_MAX_PREFIXES);

	code += prefixes.size_bytes;
	if (*code == 0x0f)
		return two_byte_opcode(code + 1);
	return (struct opcode){ .branch = branch_of(code, prefixes.has_rep) };
}

UWord opcode_argument(ThreadId thread, UInt index)
{
	static const PtrdiffT offsets[] = {
		offsetof(VexGuestAMD64State, guest_RDI),
		offsetof(VexGuestAMD64State, guest_RSI),
		offsetof(VexGuestAMD64State, guest_RDX),
		offsetof(VexGuestAMD64State, guest_RCX),
	};

	return read_register(thread, offsets[index]);
}

Addr opcode_return_address(ThreadId thread)
{
	return *(const Addr *)VG_(get_SP)(thread);
}

#else

static const struct {
	UInt mask;
	UInt value;
	struct opcode opcode;
} patterns[] = {
	{ 0xfc000000, 0x14000000, { STREAM_JUMP } },	      /* b */
	{ 0xfc000000, 0x94000000, { STREAM_CALL } },	      /* bl */
	{ 0xff000000, 0x54000000, { STREAM_CONDITIONAL } },   /* b.cond */
	{ 0x7c000000, 0x34000000, { STREAM_CONDITIONAL } },   /* cbz, cbnz, tbz, tbnz */
	{ 0xfeff0000, 0xd61f0000, { STREAM_INDIRECT_JUMP } }, /* br */
	{ 0xfeff0000, 0xd63f0000, { STREAM_INDIRECT_CALL } }, /* blr */
	{ 0xffff0000, 0xd65f0000, { STREAM_RETURN } },	      /* ret */
	{ 0xffc00018, 0xf9800000, { .prefetches = True } },   /* prfm pld, with an offset */
	{ 0xffc00018, 0xf9800010, { .prefetches = True } },   /* prfm pst */
	{ 0xffe00c08, 0xf8a00800, { .prefetches = True } },   /* either, with a register */
	{ 0xffff0000, 0x00000000, { .is_undefined = True } }, /* udf */
};

struct opcode opcode_at(Addr address)
{
	UInt code = *(const UInt *)address;

	for (SizeT i = 0; i < sizeof(patterns) / sizeof(patterns[0]); i++)
		if ((code & patterns[i].mask) == patterns[i].value)
			return patterns[i].opcode;
	return (struct opcode){ STREAM_NO_BRANCH };
}

UWord opcode_argument(ThreadId thread, UInt index)
{
	return read_register(thread,
			     offsetof(VexGuestARM64State, guest_X0) + index * sizeof(ULong));
}

Addr opcode_return_address(ThreadId thread)
{
	return read_register(thread, offsetof(VexGuestARM64State, guest_X30));
}

#endif
