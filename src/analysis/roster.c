#include "analysis/roster.h"

#include "base/number.h"
#include "base/text.h"

#define MAX_RANGES 20

/* Ascending numbers as "0-3, 8", cut short if there are many. */
struct ranges {
	struct buffer text;
	size_t n_ranges;
	uint64_t n_numbers;
};

void roster_begin_source(struct roster *roster, const char *name)
{
	if (!array_append(&roster->sources, arena_strdup(&roster->arena, name)))
		roster->arena.failed = true;
}

bool roster_add(struct roster *roster, uint32_t rank, uint32_t size)
{
	const uint64_t *index = hashmap_find(&roster->entry_of_rank, rank);
	size_t source = roster->sources.count;

	if (index) {
		roster->entries.items[*index].last_source = source;
		return roster->entries.items[*index].source == source;
	}
	if (!array_append(&roster->entries, (struct roster_entry){ rank, source, source }) ||
	    !hashmap_put(&roster->entry_of_rank, rank, roster->entries.count - 1))
		roster->arena.failed = true;
	if (size && (!roster->least_size || size < roster->least_size)) {
		roster->least_size = size;
		roster->source_of_least = source;
	}
	if (size > roster->size) {
		roster->size = size;
		roster->source_of_size = source;
	}
	roster->highest = MAX(roster->highest, rank);
	return true;
}

uint32_t roster_expected(const struct roster *roster)
{
	return MAX(roster->size, roster->highest + 1);
}

static void add_range(struct ranges *ranges, uint32_t first, uint32_t end)
{
	if (first >= end)
		return;
	ranges->n_numbers += end - first;
	if (ranges->n_ranges++ > MAX_RANGES)
		return;
	buffer_separate(&ranges->text, ", ");
	if (ranges->n_ranges > MAX_RANGES)
		buffer_add_text(&ranges->text, "...");
	else if (end - first > 1)
		buffer_printf(&ranges->text, "%u-%u", first, end - 1);
	else
		buffer_printf(&ranges->text, "%u", first);
}

static void say(struct roster *roster, struct strings *sentences, const char *sentence)
{
	if (sentence && !array_append(sentences, sentence))
		roster->arena.failed = true;
}

static void describe_missing(struct roster *roster, struct strings *sentences)
{
	struct ranges missing = { 0 };
	uint32_t next = 0;

	array_for_each(entry, &roster->entries) {
		add_range(&missing, next, entry->rank);
		next = entry->rank + 1;
	}
	add_range(&missing, next, roster_expected(roster));
	if (missing.n_numbers)
		say(roster, sentences,
		    arena_printf(&roster->arena, "%s of %s ranks %s missing: %s",
				 number_grouped(missing.n_numbers).text,
				 number_grouped(roster_expected(roster)).text,
				 missing.n_numbers == 1 ? "is" : "are",
				 buffer_text(&missing.text)));
	roster->arena.failed |= missing.text.failed;
	buffer_free(&missing.text);
}

const char *roster_source_name(const struct roster *roster, size_t source)
{
	return source && roster->sources.items[source - 1] ? roster->sources.items[source - 1] : "";
}

static void describe_repeated(struct roster *roster, const char *fate, struct strings *sentences)
{
	const struct roster_entry *example = NULL;
	struct ranges repeated = { 0 };
	uint32_t first = 0, end = 0;

	array_for_each(entry, &roster->entries) {
		if (entry->source == entry->last_source)
			continue;
		example = example ?: entry;
		if (entry->rank != end) {
			add_range(&repeated, first, end);
			first = entry->rank;
		}
		end = entry->rank + 1;
	}
	add_range(&repeated, first, end);
	if (example)
		say(roster, sentences,
		    arena_printf(&roster->arena,
				 "rank%s %s came more than once, as in '%s' and '%s'; %s",
				 text_plural(repeated.n_numbers), buffer_text(&repeated.text),
				 roster_source_name(roster, example->source),
				 roster_source_name(roster, example->last_source), fate));
	roster->arena.failed |= repeated.text.failed;
	buffer_free(&repeated.text);
}

static int by_rank(const void *a, const void *b)
{
	return COMPARE(((const struct roster_entry *)a)->rank,
		       ((const struct roster_entry *)b)->rank);
}

const char *roster_describe_jobs(struct roster *roster)
{
	if (roster->least_size == roster->size)
		return NULL;
	return arena_printf(
		&roster->arena,
		"the files are from different jobs: '%s' from one of %u ranks, and '%s' "
		"from one of %u",
		roster_source_name(roster, roster->source_of_size), roster->size,
		roster_source_name(roster, roster->source_of_least), roster->least_size);
}

void roster_describe(struct roster *roster, const char *fate, struct strings *sentences)
{
	if (!roster->entries.count)
		return;
	array_sort(&roster->entries, by_rank);
	describe_missing(roster, sentences);
	describe_repeated(roster, fate, sentences);
	say(roster, sentences, roster_describe_jobs(roster));
	if (!roster->size)
		say(roster, sentences,
		    arena_printf(
			    &roster->arena,
			    "the job's size was not recorded, so ranks above %u may be missing",
			    roster->highest));
}

void roster_free(struct roster *roster)
{
	array_free(&roster->entries);
	hashmap_free(&roster->entry_of_rank);
	array_free(&roster->sources);
	arena_free(&roster->arena);
}
