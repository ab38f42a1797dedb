#include "codec/json_read.h"

#include <jansson.h>

#include "base/text.h"

#define END_OF_INPUT (-1)

struct level {
	bool is_object;
	bool has_members;
};

struct json_reader {
	struct input *input;
	enum pmuinfo_status status;
	size_t line;
	size_t value_line;
	struct level levels[JSON_MAX_DEPTH];
	size_t depth;
	struct buffer key;
	struct buffer source;
	json_t *tree;
};

/* How far the search for a value's end has come. */
struct extent {
	size_t depth;
	bool in_text;
	bool escaped;
	bool started;
	bool done;
};

static bool fail(struct json_reader *reader, enum pmuinfo_status status, const char *cause,
		 struct pmuinfo_error *err)
{
	if (!reader->status)
		reader->status = error_set(err, status, 0, "%s:%zu: %s", input_name(reader->input),
					   reader->line, cause);
	return false;
}

static bool fail_at(struct json_reader *reader, int found, const char *cause,
		    struct pmuinfo_error *err)
{
	if (found == END_OF_INPUT)
		cause = "the JSON is cut short";
	else if (found == '/' || found == '#')
		cause = "JSON has no comments";
	return fail(reader, PMUINFO_ERR_FORMAT, cause, err);
}

static bool is_space(int c)
{
	return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

/* Steps over white space, and returns the next byte without consuming it. */
static int next_byte(struct json_reader *reader, struct pmuinfo_error *err)
{
	while (!reader->status) {
		const uint8_t *data;
		size_t size, i = 0;

		reader->status = input_peek(reader->input, 1, &data, &size, err);
		if (reader->status || !size)
			break;
		for (; i < size && is_space(data[i]); i++)
			reader->line += data[i] == '\n';
		input_consume(reader->input, i);
		if (i < size)
			return data[i];
	}
	return END_OF_INPUT;
}

/* Steps over bytes that change nothing inside a string, an array or an object. */
static size_t skip_plain(const uint8_t *data, size_t i, size_t size)
{
	static const bool matters[UINT8_MAX + 1] = {
		['"'] = true, ['\\'] = true, ['\n'] = true, ['{'] = true,
		['}'] = true, ['['] = true,  [']'] = true,
	};

	while (i + 1 < size && !matters[data[i]])
		i++;
	return i;
}

/* Returns how many of the bytes belong to the value. */
static size_t scan(struct json_reader *reader, struct extent *extent, const uint8_t *data,
		   size_t size)
{
	size_t i = 0;

	for (; i < size && !extent->done && extent->depth <= JSON_MAX_DEPTH; i++) {
		uint8_t c;

		if ((extent->depth || extent->in_text) && !extent->escaped)
			i = skip_plain(data, i, size);
		c = data[i];
		if (extent->in_text) {
			/* A line cannot end inside a string; stopping here locates a lost quote. */
			extent->in_text = extent->escaped || c != '"';
			extent->escaped = !extent->escaped && c == '\\';
			extent->done = c == '\n' || (!extent->in_text && !extent->depth);
		} else if (!extent->depth && extent->started &&
			   (is_space(c) || c == ',' || c == ']' || c == '}')) {
			extent->done = true;
			break;
		} else if (c == '"') {
			extent->in_text = true;
		} else if (c == '{' || c == '[') {
			extent->depth++;
		} else if (c == '}' || c == ']') {
			extent->done = --extent->depth == 0;
		} else {
			reader->line += c == '\n';
		}
		extent->started = true;
	}
	return i;
}

/* Consumes the next value, copying it unless `out` is NULL. */
static bool take_value(struct json_reader *reader, struct buffer *out, struct pmuinfo_error *err)
{
	struct extent extent = { 0 };

	if (json_reader_peek(reader, err) == JSON_KIND_NONE)
		return fail_at(reader, END_OF_INPUT, NULL, err);
	if (out)
		buffer_set_length(out, 0);
	while (!extent.done) {
		const uint8_t *data;
		size_t size;

		reader->status = input_peek(reader->input, 1, &data, &size, err);
		if (reader->status)
			return false;
		if (!size)
			break;
		size = scan(reader, &extent, data, size);
		if (out)
			buffer_add(out, data, size);
		input_consume(reader->input, size);
		if (extent.depth > JSON_MAX_DEPTH)
			return fail(reader, PMUINFO_ERR_LIMIT, "nested more than 64 deep", err);
		if (out && out->length > JSON_MAX_VALUE_BYTES)
			return fail(reader, PMUINFO_ERR_LIMIT, "a value is larger than 16 MiB",
				    err);
	}
	if (out && out->failed)
		return fail(reader, PMUINFO_ERR_NO_MEMORY, "out of memory", err);
	if (extent.done && extent.in_text)
		return fail(reader, PMUINFO_ERR_FORMAT, "a quote is missing in this line", err);
	return !(extent.depth || extent.in_text) || fail_at(reader, END_OF_INPUT, NULL, err);
}

static json_t *parse(struct json_reader *reader, const struct buffer *source,
		     struct pmuinfo_error *err)
{
	const size_t flags = JSON_DECODE_ANY | JSON_ALLOW_NUL;
	json_error_t error;
	json_t *tree = json_loadb(source->data, source->length, flags, &error);

	/* Traces hold unsigned 64-bit numbers, which jansson takes only as reals. */
	if (!tree && json_error_code(&error) == json_error_numeric_overflow)
		tree = json_loadb(source->data, source->length, flags | JSON_DECODE_INT_AS_REAL,
				  &error);
	if (tree)
		return tree;
	if (!error.text[0] || json_error_code(&error) == json_error_out_of_memory) {
		fail(reader, PMUINFO_ERR_NO_MEMORY, "out of memory", err);
	} else {
		reader->line = reader->value_line + (size_t)MAX(error.line - 1, 0);
		fail(reader, PMUINFO_ERR_FORMAT, error.text, err);
	}
	return NULL;
}

static bool take_key(struct json_reader *reader, const char **key, struct pmuinfo_error *err)
{
	struct buffer *text = &reader->key;
	int c = next_byte(reader, err);

	if (c != '"')
		return fail_at(reader, c, "expected a key in double quotes", err);
	if (!take_value(reader, text, err))
		return false;
	if (memchr(text->data, '\\', text->length)) {
		json_t *decoded = parse(reader, text, err);

		if (!decoded)
			return false;
		/* Decoding only ever shortens it. */
		memcpy(text->data + 1, json_string_value(decoded), json_string_length(decoded));
		text->length = json_string_length(decoded) + 2;
		json_decref(decoded);
	}
	buffer_set_length(text, text->length - 1);
	if (key)
		*key = text->data + 1;

	c = next_byte(reader, err);
	if (c != ':')
		return fail_at(reader, c, "expected ':' after the key", err);
	input_consume(reader->input, 1);
	return true;
}

enum pmuinfo_status json_reader_new(struct input *input, struct json_reader **out,
				    struct pmuinfo_error *err)
{
	enum pmuinfo_status status = input_expect_text(input, err);
	struct json_reader *reader;

	if (status)
		return status;
	reader = calloc(1, sizeof(*reader));
	if (!reader)
		return error_no_memory(err);
	reader->input = input;
	reader->line = reader->value_line = 1;
	*out = reader;
	return PMUINFO_OK;
}

void json_reader_free(struct json_reader *reader)
{
	if (!reader)
		return;
	json_decref(reader->tree);
	buffer_free(&reader->key);
	buffer_free(&reader->source);
	free(reader);
}

enum json_kind json_reader_peek(struct json_reader *reader, struct pmuinfo_error *err)
{
	int c = next_byte(reader, err);

	reader->value_line = reader->line;
	switch (c) {
	case '{':
		return JSON_KIND_OBJECT;
	case '[':
		return JSON_KIND_ARRAY;
	case '"':
		return JSON_KIND_TEXT;
	case 't':
	case 'f':
		return JSON_KIND_BOOL;
	case 'n':
		return JSON_KIND_NULL;
	default:
		if (c == '-' || (c >= '0' && c <= '9'))
			return JSON_KIND_NUMBER;
		if (c != END_OF_INPUT || reader->depth)
			fail_at(reader, c, "expected a JSON value", err);
		return JSON_KIND_NONE;
	}
}

bool json_reader_enter(struct json_reader *reader, enum json_kind kind, struct pmuinfo_error *err)
{
	bool is_object = kind == JSON_KIND_OBJECT;

	if (json_reader_peek(reader, err) != kind)
		return fail(reader, PMUINFO_ERR_FORMAT,
			    is_object ? "expected a JSON object" : "expected a JSON array", err);
	if (reader->depth == JSON_MAX_DEPTH)
		return fail(reader, PMUINFO_ERR_LIMIT, "nested more than 64 deep", err);
	reader->levels[reader->depth++] = (struct level){ .is_object = is_object };
	input_consume(reader->input, 1);
	return true;
}

bool json_reader_next(struct json_reader *reader, const char **key, struct pmuinfo_error *err)
{
	int c = next_byte(reader, err);
	struct level *level;
	int close;

	if (reader->status || !reader->depth)
		return false;
	level = &reader->levels[reader->depth - 1];
	close = level->is_object ? '}' : ']';
	if (c == close) {
		input_consume(reader->input, 1);
		reader->depth--;
		return false;
	}
	if (level->has_members) {
		if (c != ',')
			return fail_at(reader, c,
				       level->is_object ? "expected ',' or '}'"
							: "expected ',' or ']'",
				       err);
		input_consume(reader->input, 1);
		if (next_byte(reader, err) == close)
			return fail(reader, PMUINFO_ERR_FORMAT, JSON_TRAILING_COMMA, err);
	}
	level->has_members = true;
	if (key)
		*key = NULL;
	if (level->is_object && !take_key(reader, key, err))
		return false;
	return json_reader_peek(reader, err) != JSON_KIND_NONE;
}

bool json_reader_source(struct json_reader *reader, const char **out, struct pmuinfo_error *err)
{
	if (!take_value(reader, &reader->source, err))
		return false;
	*out = buffer_text(&reader->source);
	return true;
}

bool json_reader_tree(struct json_reader *reader, const struct json_node **out,
		      struct pmuinfo_error *err)
{
	json_decref(reader->tree);
	reader->tree = take_value(reader, &reader->source, err)
			       ? parse(reader, &reader->source, err)
			       : NULL;
	*out = (const struct json_node *)reader->tree;
	return reader->tree;
}

bool json_reader_skip(struct json_reader *reader, struct pmuinfo_error *err)
{
	return take_value(reader, NULL, err);
}

size_t json_reader_line(const struct json_reader *reader)
{
	return reader->value_line;
}

enum pmuinfo_status json_reader_status(const struct json_reader *reader)
{
	return reader->status;
}

enum pmuinfo_status json_reader_finish(struct json_reader *reader, struct pmuinfo_error *err)
{
	if (next_byte(reader, err) != END_OF_INPUT)
		fail(reader, PMUINFO_ERR_FORMAT, "more text follows the end of the JSON", err);
	return reader->status;
}
