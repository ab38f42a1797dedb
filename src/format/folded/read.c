#include "base/number.h"
#include "base/text.h"
#include "format/folded/folded.h"

struct reader {
	struct input *input;
	struct buffer line;
	size_t line_number;
	bool ended;
	bool after_return; /* a line feed that follows belongs to the same line break */

	struct profile *profile;
	struct hashmap locations; /* by the text of their names */
	ARRAY(uint32_t) stack;
	size_t n_stacks;
	size_t n_with_two_counts;
	bool has_type;
};

static enum pmuinfo_status read_line(struct reader *reader, struct pmuinfo_error *err)
{
	buffer_set_length(&reader->line, 0);
	reader->line_number++;
	for (;;) {
		size_t size, start, end;
		const uint8_t *data;
		enum pmuinfo_status status = input_peek(reader->input, 1, &data, &size, err);

		reader->ended = status || !size;
		if (reader->ended)
			return status;
		end = start = reader->after_return && data[0] == '\n';
		while (end < size && data[end] != '\n' && data[end] != '\r')
			end++;
		buffer_add(&reader->line, data + start, end - start);
		reader->after_return = end < size && data[end] == '\r';
		input_consume(reader->input, end + (end < size));

		if (reader->line.failed)
			return error_no_memory(err);
		if (reader->line.length > FOLDED_MAX_LINE_BYTES)
			return error_set(err, PMUINFO_ERR_LIMIT, 0,
					 "%s:%zu: the line passes the limit of %zu MiB",
					 input_name(reader->input), reader->line_number,
					 FOLDED_MAX_LINE_BYTES / MIB);
		if (end < size)
			return PMUINFO_OK;
	}
}

/* The line's text, or NULL if it is blank or a comment. */
static char *content_of(struct buffer *line)
{
	char *text = line->length ? text_trim(line->data) : NULL;

	return !text || !*text || text_equal(text, "#") || text_after(text, "# ") ? NULL : text;
}

/* Ends the stack before its value, and returns the latter. NULL if there are not both. */
static char *split_value(char *text)
{
	char *value = text + strlen(text);

	while (value > text && value[-1] != ' ' && value[-1] != '\t')
		value--;
	if (value == text || !strspn(value + (*value == '-'), TEXT_DIGITS))
		return NULL;
	value[-1] = '\0';
	text_trim(text);
	return value;
}

/* Decimal, and whole even if it is written with a point. */
static bool parse_value(char *text, int64_t *out)
{
	char *point = strchr(text, '.');

	if (point && !point[1 + strspn(point + 1, "0")])
		*point = '\0';
	return !text[strspn(text, "-" TEXT_DIGITS)] && number_parse_i64(text, out);
}

static bool push_frame(struct reader *reader, const char *name)
{
	uint32_t text = profile_add_text(reader->profile, name);
	const uint64_t *known = hashmap_find(&reader->locations, text);
	uint32_t location =
		known ? (uint32_t)*known : profile_add_frame(reader->profile, name, NULL, 0);

	return (known || hashmap_put(&reader->locations, text, location)) &&
	       array_append(&reader->stack, location);
}

/* `remark` is "EVENT in UNIT". Files that were joined repeat it. */
static enum pmuinfo_status set_type(struct reader *reader, char *remark, struct pmuinfo_error *err)
{
	struct profile *profile = reader->profile;
	struct profile_type *type = profile->types.items;
	char *unit = strstr(remark, FOLDED_UNIT);
	uint32_t name_text, unit_text;

	if (!unit || !type)
		return profile_status(profile, err);
	*unit = '\0';
	name_text = profile_add_text(profile, remark);
	unit_text = profile_add_text(profile, unit + strlen(FOLDED_UNIT));
	if (reader->has_type && (type->name != name_text || type->unit != unit_text))
		return error_set(err, PMUINFO_ERR_FORMAT, 0,
				 "the values are of '%.80s' here, and of '%.80s' before", remark,
				 profile_type_name(profile, 0));
	type->name = name_text;
	type->unit = unit_text;
	reader->has_type = true;
	return profile_status(profile, err);
}

static enum pmuinfo_status add_stack(struct reader *reader, char *stack, int64_t value,
				     struct pmuinfo_error *err)
{
	struct profile *profile = reader->profile;
	uint32_t sample;
	size_t length = strlen(stack);
	char *separator;

	if (!value && text_after(stack, "[" PROFILE_WARNING) && text_ends_with(stack, "]")) {
		profile_add_comment(profile, "%.*s", (int)length - 2, stack + 1);
		return profile_status(profile, err);
	}
	if (!value && text_after(stack, FOLDED_VALUES) && text_ends_with(stack, "]")) {
		stack[length - 1] = '\0';
		return set_type(reader, stack + strlen(FOLDED_VALUES), err);
	}
	reader->stack.count = 0;
	do {
		const char *name;

		separator = memrchr(stack, ';', length);
		name = separator ? separator + 1 : stack;
		if (*name && !push_frame(reader, name))
			return error_no_memory(err);
		if (separator) {
			*separator = '\0';
			length = (size_t)(separator - stack);
		}
	} while (separator);
	sample = profile_add_sample(profile, reader->stack.items, reader->stack.count, NULL, 0);
	profile_add_value(profile, sample, 0, value);
	return profile_status(profile, err);
}

static bool ends_in_count(const char *stack)
{
	const char *blank = strrchr(stack, ' ');

	return blank && !blank[1 + strspn(blank + 1, TEXT_DIGITS)];
}

static enum pmuinfo_status take_line(struct reader *reader, struct pmuinfo_error *err)
{
	char *stack, *value;
	int64_t number;

	if (strlen(buffer_text(&reader->line)) != reader->line.length)
		return error_set(err, PMUINFO_ERR_FORMAT, 0, "the line holds a NUL byte");
	stack = content_of(&reader->line);
	if (!stack)
		return PMUINFO_OK;
	value = split_value(stack);
	if (!value)
		return error_set(err, PMUINFO_ERR_FORMAT, 0,
				 "expected frames, a blank and a count, as in 'main;sort 42'");
	if (!parse_value(value, &number))
		return error_set(err, PMUINFO_ERR_FORMAT, 0,
				 "the count '%.40s' is not a whole number of 63 bits", value);
	reader->n_stacks++;
	reader->n_with_two_counts += ends_in_count(stack);
	return add_stack(reader, stack, number, err);
}

enum pmuinfo_status folded_read(struct input *input, struct profile *profile,
				struct pmuinfo_error *err)
{
	struct reader reader = { .input = input, .profile = profile };
	enum pmuinfo_status status = input_expect_text(input, err);

	profile_add_type(profile, "samples", NULL);
	while (!status && !reader.ended && !(status = read_line(&reader, err))) {
		status = take_line(&reader, err);
		if (status)
			error_prefix(err, "%s:%zu", input_name(input), reader.line_number);
	}
	/* One such name may be "worker 2". On every line, it is difffolded.pl's first column. */
	if (reader.n_stacks > 1 && reader.n_with_two_counts == reader.n_stacks)
		profile_add_comment(
			profile, PROFILE_WARNING
			"every line ends in two numbers, and the first was taken for part "
			"of a name; to compare two profiles, give one to report --base");
	buffer_free(&reader.line);
	hashmap_free(&reader.locations);
	array_free(&reader.stack);
	return status;
}

static bool is_text(const struct buffer *line)
{
	for (size_t i = 0; i < line->length; i++)
		if ((unsigned char)line->data[i] < '\t')
			return false;
	return true;
}

/* Whether the line is a stack with a number, even one that the reader will refuse by name. */
static bool looks_folded(char *text, bool is_cut)
{
	const char *value = split_value(text);

	if (!value)
		return is_cut && strchr(text, ';');
	return !value[strspn(value, strchr(text, ';') ? "-+.,eE" TEXT_DIGITS : "-." TEXT_DIGITS)];
}

/*
 * The first line with content decides, and may be longer than what is at hand. If it is a title,
 * a stack of several frames after it will do, so that the reader can name the line.
 */
bool folded_recognise(const uint8_t *start, size_t size)
{
	struct reader reader = { 0 };
	unsigned int n_lines = 0;
	bool found = false;

	if (!input_open_memory("", start, size, &reader.input, NULL) &&
	    !input_expect_text(reader.input, NULL)) {
		while (!found && n_lines < 2 && !reader.ended && !read_line(&reader, NULL) &&
		       is_text(&reader.line)) {
			char *text = content_of(&reader.line);

			if (text && n_lines++ == 0)
				found = looks_folded(text, reader.ended);
			else if (text)
				found = strchr(text, ';') && looks_folded(text, false);
		}
	}
	input_free(reader.input);
	buffer_free(&reader.line);
	return found;
}
