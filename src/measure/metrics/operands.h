/* Names in the vendors' formulas that are not events as they stand. */
#ifndef PMUINFO_MEASURE_METRICS_OPERANDS_H
#define PMUINFO_MEASURE_METRICS_OPERANDS_H

#include "base/arena.h"
#include "measure/metrics/facts.h"

/* In all of these, running out of memory shows in the arena's `failed`. */

/*
 * A formula for msr/tsc,cpu=cpu_core/, the ticks on one core type; NULL for any other name.
 * *whole_machine is as in facts_literal().
 */
const char *operand_core_type_ticks(struct facts *facts, struct arena *arena, const char *name,
				    bool *whole_machine);

/* Replaces each '?', POWER's chip or core, with the number. Returns the name if it has none. */
const char *operand_number(struct arena *arena, const char *name, unsigned int number);

/* How many chips or cores the '?' in the name stands for: at least 1. */
enum pmuinfo_status operand_count_numbers(const struct facts *facts, const char *name,
					  unsigned int *out, struct pmuinfo_error *err);

/*
 * If the name asks for something of an event that cannot be counted, such as EVENT:R, says what
 * that is, and sets *event to the event's own name. Otherwise NULL.
 */
const char *operand_obstacle(struct arena *arena, const char *name, const char **event);

#endif
