#include "model/cause.h"

#include "base/array.h"
#include "base/text.h"

static const struct {
	struct cause bare;
	const char *word;
	unsigned int flags;
	const char *sentence;
} kinds[N_CAUSE_KINDS] = {
#define CAUSE(name, word, flags, sentence) \
	[CAUSE_##name] = { { CAUSE_##name }, word, flags, sentence },
#include "model/cause_table.h"
#undef CAUSE
};

enum cause_kind cause_kind_of_word(const char *word)
{
	for (size_t i = 0; i < N_CAUSE_KINDS; i++)
		if (kinds[i].word && text_equal_nocase(word, kinds[i].word))
			return (enum cause_kind)i;
	return CAUSE_UNKNOWN;
}

bool cause_is_ending(const struct cause *cause)
{
	return kinds[cause->kind].flags & CAUSE_IS_ENDING;
}

bool cause_is_gap(const struct cause *cause)
{
	return kinds[cause->kind].flags & CAUSE_IS_GAP;
}

const char *cause_text(struct cause cause)
{
	return cause.detail ?: kinds[cause.kind].sentence;
}

const char *cause_sentence(const struct cause *cause, struct arena *arena)
{
	if (cause_is_ending(cause) && cause->detail)
		return arena_printf(arena, "%s: %s", kinds[cause->kind].sentence, cause->detail);
	return cause_text(*cause);
}

struct causes causes_only(enum cause_kind kind)
{
	return (struct causes){ &kinds[kind].bare, kind != CAUSE_NONE };
}

struct causes causes_of(enum cause_kind kind, const char *detail, struct arena *arena)
{
	struct causes causes = { 0 };

	causes_add(&causes, kind, detail, arena);
	return causes;
}

static bool has_same_details(const struct cause *a, const struct cause *b)
{
	return text_equal(cause_text(*a), cause_text(*b)) && text_equal(a->word, b->word);
}

static bool is_wanted(struct causes causes, const struct cause *cause)
{
	bool one_is_enough =
		cause->kind == CAUSE_COMMAND_FAILED || causes.count >= CAUSES_MAX_VARIANTS;

	array_for_each(other, &causes)
		if (other->kind == cause->kind && (one_is_enough || has_same_details(other, cause)))
			return false;
	return cause->kind != CAUSE_NONE;
}

static struct cause copy_cause(const struct cause *cause, struct arena *arena)
{
	return (struct cause){ cause->kind, arena_strdup(arena, text_or_null(cause->detail)),
			       arena_strdup(arena, cause->word) };
}

void causes_put(struct causes *causes, const struct cause *cause, struct arena *arena)
{
	struct cause *items;

	if (!is_wanted(*causes, cause))
		return;
	if (!causes->count && !cause->detail && !cause->word) {
		*causes = causes_only(cause->kind);
		return;
	}
	items = arena_alloc(arena, causes->count + 1, sizeof(*items));
	if (!items)
		return;
	for (size_t i = 0; i < causes->count; i++)
		items[i] = causes->items[i];
	items[causes->count] = copy_cause(cause, arena);
	*causes = (struct causes){ items, causes->count + 1 };
}

void causes_add(struct causes *causes, enum cause_kind kind, const char *detail,
		struct arena *arena)
{
	causes_put(causes, &(struct cause){ kind, detail }, arena);
}

void causes_merge(struct causes *causes, struct causes more, struct arena *arena)
{
	array_for_each(cause, &more)
		causes_put(causes, cause, arena);
}

struct causes causes_copy(struct causes causes, struct arena *arena)
{
	struct causes copy = { 0 };

	causes_merge(&copy, causes, arena);
	return copy;
}

struct causes causes_without(struct causes causes, enum cause_kind kind, struct arena *arena)
{
	struct causes kept = { 0 };

	if (!causes_has(causes, kind))
		return causes;
	array_for_each(cause, &causes)
		if (cause->kind != kind)
			causes_put(&kept, cause, arena);
	return kept;
}

struct causes causes_without_endings(struct causes causes, struct arena *arena)
{
	struct causes kept = causes;

	array_for_each(cause, &causes)
		if (cause_is_ending(cause))
			kept = causes_without(kept, cause->kind, arena);
	return kept;
}

const struct cause *causes_find(struct causes causes, enum cause_kind kind)
{
	array_for_each(cause, &causes)
		if (cause->kind == kind)
			return cause;
	return NULL;
}

static bool has_like(struct causes causes, const struct cause *cause)
{
	bool has_variants = kinds[cause->kind].flags & CAUSE_HAS_VARIANTS;

	array_for_each(other, &causes)
		if (other->kind == cause->kind && (!has_variants || has_same_details(other, cause)))
			return true;
	return false;
}

static bool includes(struct causes causes, struct causes others)
{
	array_for_each(other, &others)
		if (!(kinds[other->kind].flags & CAUSE_IS_NEUTRAL) && !has_like(causes, other))
			return false;
	return true;
}

bool causes_alike(struct causes a, struct causes b)
{
	return includes(a, b) && includes(b, a);
}

bool causes_have_note(struct causes causes)
{
	array_for_each(cause, &causes)
		if (cause_text(*cause))
			return true;
	return false;
}

static const char *join(const char *first, const char *separator, const char *second,
			struct arena *arena)
{
	if (!first || !second)
		return first ?: second;
	return arena_printf(arena, "%s%s%s", first, separator, second);
}

const char *causes_note(struct causes causes, struct arena *arena)
{
	const char *note = NULL;

	array_for_each(cause, &causes)
		note = join(note, CAUSES_NOTE_SEPARATOR, cause_sentence(cause, arena), arena);
	return note;
}

const char *causes_words(struct causes causes, struct arena *arena)
{
	const char *with_sentence = NULL, *others = NULL;

	array_for_each(cause, &causes) {
		const char **words = cause_text(*cause) ? &with_sentence : &others;

		*words = join(*words, " ", cause->word ?: kinds[cause->kind].word, arena);
	}
	return join(with_sentence, " ", others, arena);
}
