/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "simulate/tool/optimize.h"

#include "simulate/tool/opcode.h"

/* Two of VEX's passes, which it does not publish. */
extern IRSB *cprop_BB(IRSB *block);
extern void do_deadcode_BB(IRSB *block);

Bool optimize_is_integer_block(const IRSB *block)
{
	for (Int i = 0; i < block->tyenv->types_used; i++)
		if (block->tyenv->types[i] > Ity_I64)
			return False;
	return True;
}

/*
 * A set of registers has a bit for each of the first 64 words of the guest's state. Integer code
 * reads and writes no more than one aligned word of it at a time.
 */
static ULong register_at(UInt offset)
{
	return offset / sizeof(ULong) < 64 ? 1ULL << offset / sizeof(ULong) : 0;
}

/* Flat code reads a register only into a temporary. */
static ULong registers_needed_by(const IRExpr *value)
{
	switch (value->tag) {
	case Iex_Get:
		return register_at(value->Iex.Get.offset);
	case Iex_GetI:
		return ~0ULL;
	case Iex_Load:
		return register_at(OPCODE_SP_OFFSET);
	default:
		return 0;
	}
}

/* Going backwards, `overwritten` has the registers that are written in full before any use. */
static void remove_overwritten_puts(IRSB *block)
{
	ULong overwritten = register_at(block->offsIP);

	for (Int i = block->stmts_used - 1; i >= 0; i--) {
		const IRStmt *statement = block->stmts[i];

		switch (statement->tag) {
		case Ist_Put:
			if (typeOfIRExpr(block->tyenv, statement->Ist.Put.data) != Ity_I64)
				break;
			if (overwritten & register_at(statement->Ist.Put.offset))
				block->stmts[i] = IRStmt_NoOp();
			overwritten |= register_at(statement->Ist.Put.offset);
			break;
		case Ist_WrTmp:
			overwritten &= ~registers_needed_by(statement->Ist.WrTmp.data);
			break;
		case Ist_Store:
			overwritten &= ~register_at(OPCODE_SP_OFFSET);
			break;
		case Ist_Exit:
			/* It sets the program counter itself. Any other register may be used. */
			overwritten &= register_at(block->offsIP);
			break;
		case Ist_IMark:
			break;
		default:
			overwritten = 0;
		}
	}
}

/* Most conditions are a call that becomes one comparison. The later passes need no flat code. */
static void expand_helpers(IRSB *block, optimize_helper_fn *expand_helper)
{
	for (Int i = 0; i < block->stmts_used; i++) {
		const IRStmt *statement = block->stmts[i];
		const IRExpr *call;
		IRExpr *expanded;

		if (statement->tag != Ist_WrTmp || statement->Ist.WrTmp.data->tag != Iex_CCall)
			continue;
		call = statement->Ist.WrTmp.data;
		expanded = expand_helper(call->Iex.CCall.cee->name, call->Iex.CCall.args,
					 block->stmts, i);
		if (expanded)
			block->stmts[i] = IRStmt_WrTmp(statement->Ist.WrTmp.tmp, expanded);
	}
}

IRSB *optimize_integer_block(IRSB *block, optimize_helper_fn *expand_helper)
{
	remove_overwritten_puts(block);
	block = cprop_BB(block);
	expand_helpers(block, expand_helper);
	do_deadcode_BB(block);
	return block;
}
