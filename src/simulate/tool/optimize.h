/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Most blocks run too few times to repay VEX's optimiser, which repeats its earlier passes and
 * searches lists for each register. For integer code, these few passes give the same result.
 */
#ifndef PMUINFO_SIMULATE_TOOL_OPTIMIZE_H
#define PMUINFO_SIMULATE_TOOL_OPTIMIZE_H

#include "simulate/tool/core.h"

/* VEX's: it gives a call of a helper as an expression, or NULL. */
typedef IRExpr *optimize_helper_fn(const HChar *name, IRExpr **arguments, IRStmt **statements,
				   Int n_statements);

Bool optimize_is_integer_block(const IRSB *block);

/* The block must be flat. At an access, only the stack pointer is kept up to date. */
IRSB *optimize_integer_block(IRSB *block, optimize_helper_fn *expand_helper);

#endif
