#include "model/note.h"

#include "base/text.h"
#include "model/count.h"

#define LONGEST_BYTES (4 * KIB)

const char *const note_endings[NOTE_N_ENDINGS] = { COUNT_NOTE_COMMAND_FAILED,
						   COUNT_NOTE_CUT_SHORT };

struct part {
	const char *text;
	size_t length;
};

static bool next_part(const char **rest, struct part *out)
{
	const char *end;

	if (text_is_empty(*rest))
		return false;
	end = strstr(*rest, COUNT_NOTE_SEPARATOR);
	*out = (struct part){ *rest, end ? (size_t)(end - *rest) : strlen(*rest) };
	*rest = end ? end + strlen(COUNT_NOTE_SEPARATOR) : NULL;
	return true;
}

static bool is_failure(struct part part)
{
	return text_after(part.text, COUNT_NOTE_COMMAND_FAILED) != NULL;
}

static bool has_part(const char *note, struct part wanted)
{
	struct part part;

	while (next_part(&note, &part))
		if ((part.length == wanted.length &&
		     memcmp(part.text, wanted.text, part.length) == 0) ||
		    (is_failure(part) && is_failure(wanted)))
			return true;
	return false;
}

const char *note_join(struct arena *arena, const char *first, const char *second)
{
	if (!first || !second)
		return first ? first : second;
	return arena_printf(arena, "%s" COUNT_NOTE_SEPARATOR "%s", first, second);
}

const char *note_merge(struct arena *arena, const char *note, const char *more)
{
	struct part part;

	while (next_part(&more, &part) && strlen(text_or_empty(note)) < LONGEST_BYTES)
		if (part.length && !has_part(note, part))
			note = arena_printf(arena, "%s%s%.*s", text_or_empty(note),
					    note ? COUNT_NOTE_SEPARATOR : "", (int)part.length,
					    part.text);
	return note;
}

void note_add(struct buffer *note, const char *more)
{
	struct part part;

	while (next_part(&more, &part) && note->length < LONGEST_BYTES) {
		if (!part.length || has_part(buffer_text(note), part))
			continue;
		buffer_separate(note, COUNT_NOTE_SEPARATOR);
		buffer_add(note, part.text, part.length);
	}
}

static bool mentions(struct part part, const char *words)
{
	return memmem(part.text, part.length, words, strlen(words)) != NULL;
}

static bool may_be_cause(struct part part)
{
	return !is_failure(part) && !text_after(part.text, COUNT_NOTE_RANK_MEANS) &&
	       !mentions(part, COUNT_NOTE_RUNS_ENTERED) &&
	       !mentions(part, COUNT_NOTE_RANKS_ENTERED);
}

static bool includes(const char *note, const char *other)
{
	struct part part;

	while (next_part(&other, &part))
		if (may_be_cause(part) && !has_part(note, part))
			return false;
	return true;
}

bool note_says_the_same(const char *a, const char *b)
{
	return includes(a, b) && includes(b, a);
}

const char *note_part(struct arena *arena, const char *note, const char *beginning)
{
	struct part part;

	while (next_part(&note, &part))
		if (text_after(part.text, beginning))
			return arena_strndup(arena, part.text, part.length);
	return NULL;
}

const char *note_without(struct arena *arena, const char *note, const char *beginning)
{
	struct buffer kept = { 0 };
	struct part part;

	if (!strstr(text_or_empty(note), beginning))
		return note;
	while (next_part(&note, &part)) {
		if (text_after(part.text, beginning))
			continue;
		buffer_separate(&kept, COUNT_NOTE_SEPARATOR);
		buffer_add(&kept, part.text, part.length);
	}
	note = arena_strdup(arena, text_or_null(buffer_text(&kept)));
	arena->failed |= kept.failed;
	buffer_free(&kept);
	return note;
}

const char *note_without_endings(struct arena *arena, const char *note)
{
	for (size_t i = 0; i < NOTE_N_ENDINGS; i++)
		note = note_without(arena, note, note_endings[i]);
	return note;
}
