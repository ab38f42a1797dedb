/* Small operations on text. None depends on the locale. */
#ifndef PMUINFO_BASE_TEXT_H
#define PMUINFO_BASE_TEXT_H

#include <string.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"

/* For strspn(). */
#define TEXT_DIGITS "0123456789"
#define TEXT_HEX_DIGITS TEXT_DIGITS "abcdefABCDEF"
#define TEXT_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* These four treat NULL as "". */
static inline bool text_is_empty(const char *text)
{
	return !text || !*text;
}

static inline const char *text_or_empty(const char *text)
{
	return text ? text : "";
}

static inline const char *text_or_null(const char *text)
{
	return text_is_empty(text) ? NULL : text;
}

static inline bool text_equal(const char *a, const char *b)
{
	return strcmp(text_or_empty(a), text_or_empty(b)) == 0;
}

/* What follows a noun after that number. */
static inline const char *text_plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

static inline bool text_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline char text_lower(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Case is ignored for ASCII letters only. */
int text_compare_nocase(const char *a, const char *b);
bool text_equal_nocase(const char *a, const char *b);
const char *text_find_nocase(const char *text, const char *needle);

/* What follows the prefix, or NULL if the text does not start with it. */
const char *text_after(const char *text, const char *prefix);
/* The prefixes end with NULL. False for a NULL text. */
bool text_starts_with_any(const char *text, const char *const *prefixes);

bool text_ends_with(const char *text, const char *suffix);

/* What follows a path's last slash, or all of it. */
const char *text_file_name(const char *path);

/* Cuts white space off the end in place, and returns the first character that is not white. */
char *text_trim(char *text);

/* Appends the trimmed parts between separators, leaving out empty ones. False if out of memory. */
bool text_split(const char *text, const char *separators, struct arena *arena,
		struct strings *parts);

/* In the order of strcmp(). */
void text_sort(struct strings *texts);

/* How a byte is spelled where it cannot stand. Different names stay different. */
#define TEXT_BYTE_FORMAT "\\x%02x"

/*
 * For a text whose first character is well-formed. Controls include those of C1, Unicode's line
 * separators, and the characters that change the direction of what follows.
 */
bool text_starts_with_control(const char *text);

/* Whether it is all ASCII, without control characters. */
bool text_is_plain_ascii(const char *text);

/* The number of bytes before the first control character or ill-formed byte. */
size_t text_printable_length(const char *text);

/* Adds the text with control characters and ill-formed bytes spelled out: safe on a terminal. */
void text_add_printable(struct buffer *buffer, const char *text);

/* Spells out only the ill-formed bytes, for binary formats whose text must be UTF-8. */
void text_add_valid(struct buffer *buffer, const char *text, size_t size);

#define TEXT_MAX_TASK_NAME_BYTES 15

/* The kernel cuts a task's name at that length, even within a character. This drops the part. */
void text_mend_task_name(char *name);

/* Adds the words of a NULL-terminated argv, quoted so that a shell reads them back. */
void text_add_command(struct buffer *buffer, const char *const *argv);
void text_add_shell_word(struct buffer *buffer, const char *word);

#endif
