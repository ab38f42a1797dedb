/* Finds the likeliest mistake in a formula: the clocks are in ns, and perf's times in seconds. */
#include "metric/node.h"

/* A factor of 100 makes a percentage; from here on it may be meant to change the unit. */
#define SMALLEST_CONVERSION 1000

static bool is_conversion(const struct node *node)
{
	double size = fabs(node->value.number);

	return node->op == OP_NUMBER && size != 0 &&
	       (size >= SMALLEST_CONVERSION || 1 / size >= SMALLEST_CONVERSION);
}

bool formula_mixes_times(struct formula *formula, const enum formula_time *inputs)
{
	const struct node *nodes = formula->tree.nodes.items;
	bool mixes = false, converts = false;

	array_for_each(node, &formula->tree.nodes) {
		const struct node *a = &nodes[node->operands[0]], *b = &nodes[node->operands[1]];
		bool is_sum = node->op == OP_ADD || node->op == OP_SUBTRACT;
		bool is_quotient = node->op == OP_DIVIDE || node->op == OP_RATIO;

		node->time = node->op == OP_NAME ? inputs[node->name] : FORMULA_NO_TIME;
		if (!is_sum && !is_quotient && node->op != OP_MULTIPLY)
			continue;
		if (a->op == OP_NAME && a->time == FORMULA_SECONDS) {
			node->time = FORMULA_SECONDS; /* the compiler's own division */
		} else if (is_sum) {
			if (a->time && b->time && a->time != b->time)
				return true;
			node->time = a->time == b->time ? a->time : FORMULA_NO_TIME;
		} else if (is_conversion(a) || is_conversion(b)) {
			converts = true;
		} else if (a->op == OP_NUMBER || b->op == OP_NUMBER) {
			node->time = is_quotient ? a->time : a->time ?: b->time;
		} else {
			mixes |= is_quotient && a->time && b->time && a->time != b->time;
		}
	}
	return mixes && !converts;
}
