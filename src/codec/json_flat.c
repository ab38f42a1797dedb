#include "codec/json_flat.h"

#include "base/number.h"
#include "base/text.h"
#include "base/utf8.h"

#define MAX_INDEX_BYTES 24

/* Decoding never lengthens text, so room for the source's length is room for any part of it. */
struct parser {
	struct json_flat *flat;
	const char *at;
	const char *end;
	enum pmuinfo_status status;
	const char *cause;
};

static bool fail(struct parser *parser, enum pmuinfo_status status, const char *cause)
{
	parser->status = status;
	parser->cause = cause;
	return false;
}

static char next_byte(struct parser *parser)
{
	while (*parser->at == ' ' || *parser->at == '\n' || *parser->at == '\t' ||
	       *parser->at == '\r')
		parser->at++;
	return *parser->at;
}

static bool take_byte(struct parser *parser, char c)
{
	if (next_byte(parser) != c)
		return false;
	parser->at++;
	return true;
}

static bool parse_code_unit(const char *at, uint32_t *out)
{
	char digits[5] = "";
	uint64_t value;

	if (at[0] != '\\' || at[1] != 'u')
		return false;
	memcpy(digits, at + 2, strnlen(at + 2, 4));
	if (strspn(digits, TEXT_HEX_DIGITS) < 4 || !number_parse_hex(digits, &value))
		return false;
	*out = (uint32_t)value;
	return true;
}

/* Returns the end of what it wrote, or NULL. */
static char *decode_escape(struct parser *parser, char *out)
{
	static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
	const char *letter = parser->at[1] ? strchr(letters, parser->at[1]) : NULL;
	uint32_t code, second;

	if (letter) {
		parser->at += 2;
		*out = meanings[letter - letters];
		return out + 1;
	}
	if (!parse_code_unit(parser->at, &code))
		return NULL;
	parser->at += 6;
	if (parse_code_unit(parser->at, &second) && utf8_join_pair(code, second)) {
		parser->at += 6;
		code = utf8_join_pair(code, second);
	}
	return utf8_put(out, code ?: UTF8_REPLACEMENT);
}

/* From after the opening quote. Returns the end of what it wrote, or NULL. */
static char *decode_text(struct parser *parser, char *out)
{
	while (out) {
		const char *at = parser->at;

		while (*at != '"' && *at != '\\' && *at)
			*out++ = *at++;
		parser->at = at;
		if (*at == '"') {
			parser->at++;
			return out;
		}
		out = *at ? decode_escape(parser, out) : NULL;
	}
	fail(parser, PMUINFO_ERR_FORMAT, "a string has an unknown escape or no end");
	return NULL;
}

static const char *skip_digits(const char *at)
{
	const char *start = at;

	while (text_is_digit(*at))
		at++;
	return at == start ? NULL : at;
}

/* The end of the number or word that starts there, or NULL. */
static const char *scan_scalar(const char *at, enum json_kind *kind)
{
	static const struct {
		const char *text;
		enum json_kind kind;
	} words[] = {
		{ "true", JSON_KIND_BOOL },	  { "false", JSON_KIND_BOOL },
		{ "null", JSON_KIND_NULL },	  { "NaN", JSON_KIND_NUMBER },
		{ "Infinity", JSON_KIND_NUMBER }, { "-Infinity", JSON_KIND_NUMBER },
	};

	for (size_t i = 0; !text_is_digit(*at) && i < ARRAY_SIZE(words); i++) {
		const char *end = text_after(at, words[i].text);

		if (end) {
			*kind = words[i].kind;
			return end;
		}
	}
	*kind = JSON_KIND_NUMBER;
	at = skip_digits(at + (*at == '-'));
	if (at && *at == '.')
		at = skip_digits(at + 1);
	if (at && (*at == 'e' || *at == 'E'))
		at = skip_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
	return at;
}

static bool parse_leaf(struct parser *parser, uint32_t depth)
{
	struct json_flat *flat = parser->flat;
	struct json_leaf leaf = { .kind = JSON_KIND_TEXT, .depth = depth };
	size_t path_size = flat->path.count;
	char *out;

	if (flat->bytes.count > JSON_FLAT_MAX_BYTES)
		return fail(parser, PMUINFO_ERR_LIMIT,
			    "keys and values pass 64 MiB when flattened");
	if (!array_reserve(&flat->bytes, path_size + (size_t)(parser->end - parser->at) + 2))
		return fail(parser, PMUINFO_ERR_NO_MEMORY, "out of memory");
	leaf.path = (uint32_t)flat->bytes.count;
	leaf.text = leaf.path + (uint32_t)path_size + 1;
	out = mempcpy(flat->bytes.items + leaf.path, flat->path.items, path_size);
	*out++ = '\0';
	if (take_byte(parser, '"')) {
		out = decode_text(parser, out);
		if (!out)
			return false;
	} else {
		const char *end = scan_scalar(parser->at, &leaf.kind);

		if (!end)
			return fail(parser, PMUINFO_ERR_FORMAT, "expected a JSON value");
		out = mempcpy(out, parser->at, (size_t)(end - parser->at));
		parser->at = end;
	}
	*out++ = '\0';
	flat->bytes.count = (size_t)(out - flat->bytes.items);
	return array_append(&flat->leaves, leaf) ||
	       fail(parser, PMUINFO_ERR_NO_MEMORY, "out of memory");
}

static bool add_key(struct parser *parser, uint32_t depth)
{
	struct json_flat *flat = parser->flat;
	char *out = flat->path.items + flat->path.count;

	if (!take_byte(parser, '"'))
		return fail(parser, PMUINFO_ERR_FORMAT, "expected a key in double quotes");
	if (depth)
		*out++ = '.';
	out = decode_text(parser, out);
	if (!out)
		return false;
	flat->path.count = (size_t)(out - flat->path.items);
	return take_byte(parser, ':') ||
	       fail(parser, PMUINFO_ERR_FORMAT, "expected ':' after the key");
}

static void add_index(struct json_flat *flat, size_t index)
{
	char *out = flat->path.items + flat->path.count;

	*out++ = '[';
	out = stpcpy(out, number_u64(index).text);
	*out++ = ']';
	flat->path.count = (size_t)(out - flat->path.items);
}

static bool parse_value(struct parser *parser, uint32_t depth)
{
	bool is_object = next_byte(parser) == '{';
	size_t path_size = parser->flat->path.count, index = 0;
	char close = is_object ? '}' : ']';

	if (!is_object && *parser->at != '[')
		return parse_leaf(parser, depth);
	if (depth == JSON_MAX_DEPTH)
		return fail(parser, PMUINFO_ERR_LIMIT, "nested more than 64 deep");
	parser->at++;
	if (take_byte(parser, close))
		return true;
	do {
		if (next_byte(parser) == close)
			return fail(parser, PMUINFO_ERR_FORMAT, JSON_TRAILING_COMMA);
		if (!is_object)
			add_index(parser->flat, index++);
		if ((is_object && !add_key(parser, depth)) || !parse_value(parser, depth + 1))
			return false;
		parser->flat->path.count = path_size;
	} while (take_byte(parser, ','));
	return take_byte(parser, close) ||
	       fail(parser, PMUINFO_ERR_FORMAT,
		    is_object ? "expected ',' or '}'" : "expected ',' or ']'");
}

enum pmuinfo_status json_flatten(struct json_flat *flat, const char *json,
				 struct pmuinfo_error *err)
{
	size_t length = strlen(json);
	struct parser parser = { .flat = flat, .at = json, .end = json + length };

	flat->leaves.count = flat->bytes.count = flat->path.count = 0;
	if (!array_reserve(&flat->path, length + (size_t)JSON_MAX_DEPTH * MAX_INDEX_BYTES))
		return error_no_memory(err);
	if (parse_value(&parser, 0) && next_byte(&parser))
		fail(&parser, PMUINFO_ERR_FORMAT, "more text follows the end of the JSON");
	return parser.status ? error_set(err, parser.status, 0, "%s", parser.cause) : PMUINFO_OK;
}

void json_flat_free(struct json_flat *flat)
{
	array_free(&flat->leaves);
	array_free(&flat->bytes);
	array_free(&flat->path);
}
