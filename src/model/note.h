/* A row's note, as the set of the parts that COUNT_NOTE_SEPARATOR divides. NULL has none. */
#ifndef PMUINFO_MODEL_NOTE_H
#define PMUINFO_MODEL_NOTE_H

#include "base/arena.h"

/*
 * `note` with the parts of `more` that it lacks, until it is some pages long. One part about a
 * failed command stands for all. Running out of memory shows in the arena.
 */
const char *note_merge(struct arena *arena, const char *note, const char *more);

/* Whether they have the same parts, in any order, apart from those about a failed command. */
bool note_says_the_same(const char *a, const char *b);

/* A copy of its part about a failed command, or NULL. */
const char *note_failure(struct arena *arena, const char *note);

#endif
