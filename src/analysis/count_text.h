/* What the filters of count rows do alike with their text. */
#ifndef PMUINFO_ANALYSIS_COUNT_TEXT_H
#define PMUINFO_ANALYSIS_COUNT_TEXT_H

#include "base/arena.h"
#include "base/buffer.h"

#define COUNT_NOTE_RUNS_LEFT_OUT "the mean leaves out runs that had no value"

/* Both as one note. Either may be NULL. Running out of memory shows in the arena. */
const char *count_join_notes(struct arena *arena, const char *first, const char *second);

/* Replaces the buffer's content with a key that is equal only for equal numbers and texts. */
void count_make_key(struct buffer *key, const void *numbers, size_t numbers_size,
		    const char *const *texts, size_t n_texts);

#endif
