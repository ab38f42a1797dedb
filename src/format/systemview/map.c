#include "format/systemview/map.h"

#include "base/number.h"
#include "base/text.h"

#define NO_BREAK_SPACE "\xc2\xa0"

/* As "xQueue=%I". SEGGER's maps also have words that are only shown, and "|" before a result. */
static enum pmuinfo_status read_fields(struct sysview_map *map, const struct strings *words,
				       struct sysview_layout *layout, struct pmuinfo_error *err)
{
	struct sysview_field *field = arena_alloc(&map->arena, words->count, sizeof(*field));

	if (!field)
		return error_no_memory(err);
	layout->fields = field;
	for (size_t i = 2; i < words->count && !strchr("#|", words->items[i][0]); i++) {
		const char *word = words->items[i], *mark = strchr(word, '%');
		size_t length = strcspn(word, "=%");

		if (!mark)
			continue;
		field->name = length ? arena_strndup(&map->arena, word, length)
				     : arena_printf(&map->arena, "arg%zu", i - 2);
		field->coding = text_lower(mark[1]) == 's' ? SYSVIEW_TEXT : SYSVIEW_U32;
		field++;
	}
	return map->arena.failed ? error_no_memory(err) : PMUINFO_OK;
}

static enum pmuinfo_status read_line(struct sysview_map *map, const char *line,
				     struct strings *words, struct pmuinfo_error *err)
{
	uint64_t id;

	words->count = 0;
	if (!text_split(line, " \t", &map->arena, words))
		return error_no_memory(err);
	/* Titles, comments and SEGGER's directives do not start with a digit. */
	if (words->count < 2 || !text_is_digit(words->items[0][0]))
		return PMUINFO_OK;
	if (!number_parse_u64(words->items[0], &id) || id > SYSVIEW_MAX_ID)
		return error_set(err, PMUINFO_ERR_FORMAT, 0,
				 "'%s' is not an event id, which is a number up to %d",
				 words->items[0], SYSVIEW_MAX_ID);
	while (map->layouts.count <= id)
		if (!array_push(&map->layouts))
			return error_no_memory(err);
	map->layouts.items[id] = (struct sysview_layout){ words->items[1], SYSVIEW_KIND_OS };
	return read_fields(map, words, &map->layouts.items[id], err);
}

static enum pmuinfo_status read_lines(struct sysview_map *map, char *text, const char *name,
				      struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;
	struct strings words = { 0 };

	for (char *space = text; (space = strstr(space, NO_BREAK_SPACE));)
		memset(space, ' ', strlen(NO_BREAK_SPACE));
	for (size_t number = 1; !status && *text; number++) {
		char *end = text + strcspn(text, "\r\n");
		char *next = end + (text_after(end, "\r\n") ? 2 : *end != '\0');

		*end = '\0';
		status = read_line(map, text, &words, err);
		if (status)
			error_prefix(err, "%s:%zu", name, number);
		text = next;
	}
	array_free(&words);
	return status;
}

enum pmuinfo_status sysview_map_read(struct sysview_map *map, struct input *input,
				     struct pmuinfo_error *err)
{
	enum pmuinfo_status status = input_expect_text(input, err);
	struct buffer text = { 0 };

	if (!status)
		status = input_read_all(input, SYSVIEW_MAP_MAX_BYTES, &text, err);
	if (!status && text.length && strlen(text.data) == text.length)
		status = read_lines(map, text.data, input_name(input), err);
	buffer_free(&text);
	if (status || map->layouts.count)
		return status;
	error_fill(err, PMUINFO_ERR_FORMAT, 0, "'%s' is not an events map", input_name(input));
	error_hint(err, "its lines are as '34 vTaskDelay xTicksToDelay=%%u', split at blanks");
	return PMUINFO_ERR_FORMAT;
}

void sysview_map_free(struct sysview_map *map)
{
	array_free(&map->layouts);
	arena_free(&map->arena);
}
