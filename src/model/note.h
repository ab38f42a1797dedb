/* A row's note, as the set of the parts that COUNT_NOTE_SEPARATOR divides. NULL has none. */
#ifndef PMUINFO_MODEL_NOTE_H
#define PMUINFO_MODEL_NOTE_H

#include "base/arena.h"
#include "base/buffer.h"

/* Both as one note, which is one of them if the other is NULL. A failure shows in the arena. */
const char *note_join(struct arena *arena, const char *first, const char *second);

/*
 * `note` with the parts of `more` that it lacks, until it is some pages long. One part about a
 * failed command stands for all. Running out of memory shows in the arena.
 */
const char *note_merge(struct arena *arena, const char *note, const char *more);

/* The same for a note that is being built. */
void note_add(struct buffer *note, const char *more);

/*
 * Whether they have the same parts, in any order, but for those that cause no status: a failed
 * command, ranks' runs, and how many runs or ranks entered a region.
 */
bool note_says_the_same(const char *a, const char *b);

/* A copy of its first part that begins so, or NULL. */
const char *note_part(struct arena *arena, const char *note, const char *beginning);

/* The note less the parts that begin so; NULL if none is left. */
const char *note_without(struct arena *arena, const char *note, const char *beginning);

/* The note less the parts that say how the command ended. */
const char *note_without_endings(struct arena *arena, const char *note);

/* How those parts begin. */
#define NOTE_N_ENDINGS 2
extern const char *const note_endings[NOTE_N_ENDINGS];

#endif
