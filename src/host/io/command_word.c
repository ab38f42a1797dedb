#include "host/io/command_word.h"

#include <limits.h>
#include <stdio.h>

#include "base/text.h"
#include "host/io/place.h"
#include "host/process/program.h"

static bool is_named_by(const char *path, const char *text, size_t length)
{
	struct buffer program = { 0 };
	char name[PATH_MAX];
	bool is_named;

	if (!length || length >= sizeof(name))
		return false;
	snprintf(name, sizeof(name), "%.*s", (int)length, text);
	is_named = place_is_same(path, name) ||
		   (text_equal(name, text_file_name(path)) && program_search(name, &program) == 0 &&
		    place_is_same(path, program.data));
	buffer_free(&program);
	return is_named;
}

static bool has_part_that_names(const char *path, const char *word, const char *separators)
{
	while (*word) {
		size_t length = strcspn(word, separators);

		if (is_named_by(path, word, length))
			return true;
		word += length + strspn(word + length, separators);
	}
	return false;
}

/* A word may be a script, in which a name with blanks stands between quotes. */
bool command_word_names(const char *word, const char *path)
{
	return is_named_by(path, word, strlen(word)) || has_part_that_names(path, word, "='\"") ||
	       has_part_that_names(path, word, " \t\n='\";&|<>()`@,");
}
