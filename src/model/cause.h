/* Why a value has its status, and what else its reader must know. */
#ifndef PMUINFO_MODEL_CAUSE_H
#define PMUINFO_MODEL_CAUSE_H

#include "base/arena.h"

enum cause_flag {
	/* Two values may be compared though only one of them has it. */
	CAUSE_IS_NEUTRAL = 1 << 0,
	/* Two values that have it are alike only if its details are the same. */
	CAUSE_HAS_VARIANTS = 1 << 1,
	/* It says how the command ended. Its details follow its sentence, and do not replace it. */
	CAUSE_IS_ENDING = 1 << 2,
	/* A partial value that has it may miss any amount, and so any change. */
	CAUSE_IS_GAP = 1 << 3,
};

enum cause_kind {
	CAUSE_NONE,
#define CAUSE(name, word, flags, sentence) CAUSE_##name,
#include "model/cause_table.h"
#undef CAUSE
	N_CAUSE_KINDS,
};

/* All zeros is none. */
struct cause {
	enum cause_kind kind;
	const char *detail; /* NULL if the table's sentence says it all */
	const char *word;   /* of CAUSE_UNKNOWN, as its file had it */
};

/* CAUSE_UNKNOWN if the word is not in the table. In any letter case. */
enum cause_kind cause_kind_of_word(const char *word);

bool cause_is_ending(const struct cause *cause);
bool cause_is_gap(const struct cause *cause);

/* Its details, or else the table's sentence, or NULL. But for an ending, that is its sentence. */
const char *cause_text(struct cause cause);

/* NULL if the status says it all. Here and below, running out of memory shows in the arena. */
const char *cause_sentence(const struct cause *cause, struct arena *arena);

/* A set, in the order of addition. It is never changed, so copies share it. All zeros is empty. */
struct causes {
	const struct cause *items;
	size_t count;
};

/* That cause alone, without details. It needs no arena. */
struct causes causes_only(enum cause_kind kind);

/* That cause alone, with a copy of the details. */
struct causes causes_of(enum cause_kind kind, const char *detail, struct arena *arena);

/*
 * Adds a copy, unless it is there or is CAUSE_NONE. One failure of a command stands for all. A set
 * of CAUSES_MAX_VARIANTS takes only kinds that it lacks.
 */
#define CAUSES_MAX_VARIANTS 64
void causes_put(struct causes *causes, const struct cause *cause, struct arena *arena);
void causes_add(struct causes *causes, enum cause_kind kind, const char *detail,
		struct arena *arena);
void causes_merge(struct causes *causes, struct causes more, struct arena *arena);

struct causes causes_copy(struct causes causes, struct arena *arena);
struct causes causes_without(struct causes causes, enum cause_kind kind, struct arena *arena);
struct causes causes_without_endings(struct causes causes, struct arena *arena);

/* The first of that kind, or NULL. */
const struct cause *causes_find(struct causes causes, enum cause_kind kind);

static inline bool causes_has(struct causes causes, enum cause_kind kind)
{
	return causes_find(causes, kind);
}

/* Whether two values have the same causes, in any order, but for neutral ones. */
bool causes_alike(struct causes a, struct causes b);

/* Whether any has a sentence, so that there is a note. */
bool causes_have_note(struct causes causes);

#define CAUSES_NOTE_SEPARATOR "; also, "

/* Their sentences as one text, or NULL. It may be borrowed from the set. */
const char *causes_note(struct causes causes, struct arena *arena);

/* A word for each sentence of the note, in its order, and then those with no sentence; or NULL. */
const char *causes_words(struct causes causes, struct arena *arena);

#endif
