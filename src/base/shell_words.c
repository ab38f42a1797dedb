#include "base/shell_words.h"

#include "base/text.h"

#define BLANKS " \t"
#define NAME_START TEXT_LETTERS "_"
#define NAME_CHARACTERS NAME_START TEXT_DIGITS

static bool is_one_of(char c, const char *set)
{
	return c && strchr(set, c);
}

/* A dollar sign that starts nothing, as at the end of a pattern, stands for itself. */
static bool starts_expansion(const char *text)
{
	return *text == '`' || (*text == '$' && is_one_of(text[1], NAME_CHARACTERS "{(@*#?$!-"));
}

static enum pmuinfo_status needs_shell(char c, struct pmuinfo_error *err)
{
	if (c == '\n')
		return error_set(err, PMUINFO_ERR_UNSUPPORTED, 0, "a second line needs a shell");
	return error_set(err, PMUINFO_ERR_UNSUPPORTED, 0, "its '%c' needs a shell", c);
}

static enum pmuinfo_status read_quoted(const char **text, struct buffer *word,
				       struct pmuinfo_error *err)
{
	const char *next = *text;
	char quote = *next++;

	for (; *next != quote; next++) {
		if (!*next)
			return error_set(err, PMUINFO_ERR_INVALID, 0, "its %c is never closed",
					 quote);
		if (quote == '"' && starts_expansion(next))
			return needs_shell(*next, err);
		if (quote == '"' && *next == '\\' && is_one_of(next[1], "$`\"\\\n")) {
			next++;
			if (*next == '\n')
				continue;
		}
		buffer_add_char(word, *next);
	}
	*text = next + 1;
	return PMUINFO_OK;
}

static bool is_at_end(const char *text)
{
	return !text[strspn(text, BLANKS "\n")];
}

static enum pmuinfo_status read_word(const char **text, struct buffer *word,
				     struct pmuinfo_error *err)
{
	enum pmuinfo_status status =
		is_one_of(**text, "#~") ? needs_shell(**text, err) : PMUINFO_OK;

	while (!status && !is_one_of(**text, BLANKS) && !is_at_end(*text)) {
		const char *next = *text;

		if (is_one_of(*next, "'\"")) {
			status = read_quoted(text, word, err);
		} else if (is_one_of(*next, "|&;<>()*\n") || starts_expansion(next)) {
			status = needs_shell(*next, err);
		} else {
			next += *next == '\\' && next[1];
			if (*next != '\n')
				buffer_add_char(word, *next);
			*text = next + 1;
		}
	}
	return status;
}

static const char *skip_blanks(const char *text)
{
	for (text += strspn(text, BLANKS); text[0] == '\\' && text[1] == '\n';)
		text += 2 + strspn(text + 2, BLANKS);
	return text;
}

static bool terminate(struct strings *list)
{
	if (!array_append(list, NULL))
		return false;
	list->count--;
	return true;
}

enum pmuinfo_status shell_words_split(struct shell_words *words, const char *line,
				      struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;
	struct buffer word = { 0 };

	*words = (struct shell_words){ 0 };
	line += strspn(line, BLANKS "\n");
	while (!status && !is_at_end(line = skip_blanks(line))) {
		bool is_setting = !words->argv.count && is_one_of(*line, NAME_START) &&
				  line[strspn(line, NAME_CHARACTERS)] == '=';
		struct strings *list = is_setting ? &words->settings : &words->argv;

		buffer_set_length(&word, 0);
		status = read_word(&line, &word, err);
		if (!status && !array_append(list, arena_strdup(&words->arena, buffer_text(&word))))
			status = error_no_memory(err);
	}
	if (!status && (word.failed || words->arena.failed || !terminate(&words->settings) ||
			!terminate(&words->argv)))
		status = error_no_memory(err);
	if (!status && !words->argv.count)
		status = error_set(err, PMUINFO_ERR_INVALID, 0, "it names no program");
	buffer_free(&word);
	return status;
}

void shell_words_release(struct shell_words *words)
{
	array_free(&words->settings);
	array_free(&words->argv);
	arena_free(&words->arena);
}
