#include "base/text.h"

#include "base/utf8.h"

static bool is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

int text_compare_nocase(const char *a, const char *b)
{
	while (*a && text_lower(*a) == text_lower(*b)) {
		a++;
		b++;
	}
	return (unsigned char)text_lower(*a) - (unsigned char)text_lower(*b);
}

bool text_equal_nocase(const char *a, const char *b)
{
	return text_compare_nocase(text_or_empty(a), text_or_empty(b)) == 0;
}

const char *text_find_nocase(const char *text, const char *needle)
{
	for (;; text++) {
		size_t i = 0;

		while (needle[i] && text_lower(text[i]) == text_lower(needle[i]))
			i++;
		if (!needle[i])
			return text;
		if (!text[i])
			return NULL;
	}
}

const char *text_after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_starts_with_any(const char *text, const char *const *prefixes)
{
	while (text && *prefixes)
		if (text_after(text, *prefixes++))
			return true;
	return false;
}

bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

const char *text_file_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *text_trim(char *text)
{
	size_t length = strlen(text);

	while (length && is_space(text[length - 1]))
		text[--length] = '\0';
	while (is_space(*text))
		text++;
	return text;
}

bool text_split(const char *text, const char *separators, struct arena *arena,
		struct strings *parts)
{
	char *rest = arena_strdup(arena, text_or_empty(text));

	if (!rest)
		return false;
	while (rest) {
		const char *part = text_trim(strsep(&rest, separators));

		if (*part && !array_append(parts, part))
			return false;
	}
	return true;
}

static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

bool text_starts_with_control(const char *text)
{
	return is_control(utf8_code(text));
}

bool text_is_plain_ascii(const char *text)
{
	for (; *text; text++)
		if (*text < ' ' || *text > '~')
			return false;
	return true;
}

size_t text_printable_length(const char *text)
{
	const char *at = text;

	for (;;) {
		size_t length;

		while (*at >= ' ' && *at <= '~')
			at++;
		length = *at ? utf8_length(at, strnlen(at, UTF8_MAX_BYTES)) : 0;
		if (!length || text_starts_with_control(at))
			return (size_t)(at - text);
		at += length;
	}
}

void text_add_printable(struct buffer *buffer, const char *text)
{
	for (;; text++) {
		size_t length = text_printable_length(text);

		buffer_add(buffer, text, length);
		text += length;
		if (!*text)
			return;
		buffer_printf(buffer, TEXT_BYTE_FORMAT, (unsigned char)*text);
	}
}

void text_add_valid(struct buffer *buffer, const char *text, size_t size)
{
	for (;; text++, size--) {
		size_t length = utf8_valid_length(text, size);

		buffer_add(buffer, text, length);
		text += length;
		size -= length;
		if (!size)
			return;
		buffer_printf(buffer, TEXT_BYTE_FORMAT, (unsigned char)*text);
	}
}

void text_mend_task_name(char *name)
{
	size_t start = TEXT_MAX_TASK_NAME_BYTES - 1;

	if (strlen(name) != TEXT_MAX_TASK_NAME_BYTES)
		return;
	while (start && utf8_continues(name[start]))
		start--;
	if (utf8_valid_length(name, TEXT_MAX_TASK_NAME_BYTES) == start &&
	    utf8_announced_length(name[start]) > TEXT_MAX_TASK_NAME_BYTES - start)
		name[start] = '\0';
}

void text_add_shell_word(struct buffer *buffer, const char *word)
{
	if (*word && !word[strspn(word, TEXT_LETTERS TEXT_DIGITS "%+,-./:=@_")]) {
		buffer_add_text(buffer, word);
		return;
	}
	buffer_add_char(buffer, '\'');
	for (; *word; word++) {
		if (*word == '\'')
			buffer_add_text(buffer, "'\\''");
		else
			buffer_add_char(buffer, *word);
	}
	buffer_add_char(buffer, '\'');
}

void text_add_command(struct buffer *buffer, const char *const *argv)
{
	for (size_t i = 0; argv[i]; i++) {
		if (i)
			buffer_add_char(buffer, ' ');
		text_add_shell_word(buffer, argv[i]);
	}
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void text_sort(struct strings *texts)
{
	array_sort(texts, compare_texts);
}
