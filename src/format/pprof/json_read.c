/* The proto3 JSON form is turned into the protobuf message, which is then read as any other. */
#include "codec/json_read.h"

#include "base/nearest.h"
#include "base/text.h"
#include "format/pprof/json.h"

#define MAX_VARINT_BYTES 10
#define MAX_EXPONENT 1000

struct parser {
	struct json_reader *json;
	const char *name;
	struct buffer message;
	size_t complete; /* the length of the message up to its last whole field */
	struct pmuinfo_error *err;
	enum pmuinfo_status status;
};

static bool refuse(struct parser *parser, const char *key, const char *fault)
{
	if (!json_reader_status(parser->json))
		parser->status =
			error_set(parser->err, PMUINFO_ERR_FORMAT, 0, "%s:%zu: '%s' %s",
				  parser->name, json_reader_line(parser->json), key, fault);
	return false;
}

static size_t encode_varint(uint8_t *out, uint64_t value)
{
	size_t size = 0;

	for (; value > 0x7f; value >>= 7)
		out[size++] = (uint8_t)(value | 0x80);
	out[size++] = (uint8_t)value;
	return size;
}

static void add_varint(struct buffer *message, uint64_t value)
{
	uint8_t bytes[MAX_VARINT_BYTES];

	buffer_add(message, bytes, encode_varint(bytes, value));
}

/* Puts the length of all that follows `start` ahead of it. */
static void insert_length(struct buffer *message, size_t start)
{
	uint8_t bytes[MAX_VARINT_BYTES];
	size_t length = message->length - start, size = encode_varint(bytes, length);

	buffer_add(message, bytes, size);
	if (message->failed)
		return;
	memmove(message->data + start + size, message->data + start, length);
	memcpy(message->data + start, bytes, size);
}

static bool scan_exponent(const char *text, const char *end, long *exponent)
{
	bool negative = text < end && *text == '-';

	text += text < end && (*text == '-' || *text == '+');
	if (text == end)
		return false;
	for (*exponent = 0; text < end; text++) {
		if (!text_is_digit(*text) || *exponent > MAX_EXPONENT)
			return false;
		*exponent = *exponent * 10 + (*text - '0');
	}
	*exponent = negative ? -*exponent : *exponent;
	return true;
}

/* Digits, perhaps with a fraction and an exponent, that come to a whole number of 64 bits. */
static bool scan_magnitude(const char *text, const char *end, uint64_t *out)
{
	long n_whole = (long)strspn(text, TEXT_DIGITS), exponent = 0;
	const char *fraction = text + n_whole + (text[n_whole] == '.');
	long n_digits = n_whole + (long)strspn(fraction, TEXT_DIGITS);
	const char *rest = fraction + (n_digits - n_whole);
	long point;

	if (!n_whole)
		return false;
	if (rest < end && (text_lower(*rest) != 'e' || !scan_exponent(rest + 1, end, &exponent)))
		return false;
	point = n_whole + exponent;
	*out = 0;
	for (long i = 0; i < MAX(n_digits, point); i++) {
		int digit = 0;

		if (i < n_digits)
			digit = (i < n_whole ? text[i] : fraction[i - n_whole]) - '0';
		if (i >= point && digit)
			return false;
		if (i < point && (mul_overflows(*out, 10, out) || add_overflows(*out, digit, out)))
			return false;
	}
	return true;
}

/* Quoted or bare, and never by way of a double. */
static bool scan_integer(const char *source, bool is_signed, uint64_t *out)
{
	const char *end = source + strlen(source);
	bool negative;

	if (*source == '"') {
		source++;
		end--;
	}
	negative = *source == '-';
	if (!scan_magnitude(source + negative, end, out))
		return false;
	if (!is_signed)
		return !negative || !*out;
	if (*out > (uint64_t)INT64_MAX + negative)
		return false;
	*out = negative ? -*out : *out;
	return true;
}

static bool parse_scalar(struct parser *parser, const ProtobufCFieldDescriptor *field)
{
	bool is_signed = field->type == PROTOBUF_C_TYPE_INT64;
	const char *source;
	uint64_t value;

	if (!json_reader_source(parser->json, &source, parser->err))
		return false;
	if (field->type == PROTOBUF_C_TYPE_BOOL) {
		value = text_equal(source, "true");
		if (!value && !text_equal(source, "false"))
			return refuse(parser, pprof_json_key(field).text, "takes true or false");
	} else if (!scan_integer(source, is_signed, &value)) {
		return refuse(parser, pprof_json_key(field).text,
			      is_signed ? "takes a signed whole number of 64 bits"
					: "takes an unsigned whole number of 64 bits");
	}
	add_varint(&parser->message, field->id << 3 | WIRE_VARINT);
	add_varint(&parser->message, value);
	return true;
}

static bool parse_text(struct parser *parser, const ProtobufCFieldDescriptor *field)
{
	const struct json_node *node;

	if (!json_reader_tree(parser->json, &node, parser->err))
		return false;
	if (json_node_kind(node) != JSON_KIND_TEXT)
		return refuse(parser, pprof_json_key(field).text, "takes strings");
	buffer_add(&parser->message, json_node_text(node), json_node_text_size(node));
	return true;
}

static bool parse_message(struct parser *parser, const ProtobufCMessageDescriptor *type);

static bool parse_value(struct parser *parser, const ProtobufCFieldDescriptor *field, bool is_top)
{
	struct buffer *message = &parser->message;

	if (field->type == PROTOBUF_C_TYPE_MESSAGE || field->type == PROTOBUF_C_TYPE_BYTES) {
		size_t start;

		add_varint(message, field->id << 3 | WIRE_BYTES);
		start = message->length;
		if (field->type == PROTOBUF_C_TYPE_BYTES
			    ? !parse_text(parser, field)
			    : !parse_message(parser, field->descriptor))
			return false;
		insert_length(message, start);
	} else if (!parse_scalar(parser, field)) {
		return false;
	}
	if (message->failed)
		parser->status = error_no_memory(parser->err);
	else if (message->length > PPROF_MAX_BYTES)
		parser->status = error_set(parser->err, PMUINFO_ERR_LIMIT, 0,
					   "%s: the profile passes the limit of %zu MiB",
					   parser->name, PPROF_MAX_BYTES / MIB);
	else if (is_top)
		parser->complete = message->length;
	return !parser->status;
}

static bool parse_field(struct parser *parser, const ProtobufCFieldDescriptor *field, bool is_top)
{
	if (json_reader_peek(parser->json, parser->err) == JSON_KIND_NULL)
		return json_reader_skip(parser->json, parser->err);
	if (field->label != PROTOBUF_C_LABEL_REPEATED)
		return parse_value(parser, field, is_top);

	json_reader_enter(parser->json, JSON_KIND_ARRAY, parser->err);
	while (json_reader_next(parser->json, NULL, parser->err))
		if (!parse_value(parser, field, is_top))
			return false;
	return !json_reader_status(parser->json);
}

static const ProtobufCFieldDescriptor *find_field(const ProtobufCMessageDescriptor *type,
						  const char *key)
{
	for (unsigned int i = 0; i < type->n_fields; i++) {
		const ProtobufCFieldDescriptor *field = &type->fields[i];

		if (*key == *field->name &&
		    (text_equal(key, field->name) || text_equal(key, pprof_json_key(field).text)))
			return field;
	}
	return NULL;
}

static bool refuse_key(struct parser *parser, const ProtobufCMessageDescriptor *type,
		       const char *key)
{
	struct nearest nearest = { .wanted = key };

	refuse(parser, key, "is not a key that a pprof profile has here");
	for (unsigned int i = 0; i < type->n_fields; i++)
		nearest_offer(&nearest, pprof_json_key(&type->fields[i]).text);
	nearest_hint(&nearest, parser->err);
	return false;
}

static bool parse_message(struct parser *parser, const ProtobufCMessageDescriptor *type)
{
	uint64_t seen = 0;
	const char *key;

	json_reader_enter(parser->json, JSON_KIND_OBJECT, parser->err);
	while (json_reader_next(parser->json, &key, parser->err)) {
		const ProtobufCFieldDescriptor *field = find_field(type, key);

		if (!field)
			return refuse_key(parser, type, key);
		if (seen & BIT(field->id))
			return refuse(parser, key, "is given twice");
		seen |= BIT(field->id);
		if (!parse_field(parser, field, type == &pprof__profile__descriptor))
			return false;
	}
	return !json_reader_status(parser->json);
}

enum pmuinfo_status pprof_read_json(struct input *input, struct profile *profile,
				    struct pmuinfo_error *err)
{
	struct parser parser = { .name = input_name(input), .err = err };
	struct pprof_source source = { .message = &parser.message, .name = parser.name };
	enum pmuinfo_status status = json_reader_new(input, &parser.json, err);

	if (status)
		return status;
	parse_message(&parser, &pprof__profile__descriptor);
	status = parser.status ? parser.status : json_reader_finish(parser.json, err);
	json_reader_free(parser.json);

	parser.message.length = parser.complete;
	source.status = status;
	if (!status || status == PMUINFO_ERR_FORMAT)
		status = pprof_decode(&source, profile, err);
	buffer_free(&parser.message);
	return status;
}

/* An object whose first key is one of a Profile's. */
bool pprof_recognise_json(const uint8_t *start, size_t size)
{
	struct json_reader *json = NULL;
	struct input *input = NULL;
	const char *key;
	bool found = !input_open_memory("", start, size, &input, NULL) &&
		     !json_reader_new(input, &json, NULL) &&
		     json_reader_enter(json, JSON_KIND_OBJECT, NULL) &&
		     json_reader_next(json, &key, NULL) &&
		     find_field(&pprof__profile__descriptor, key);

	json_reader_free(json);
	input_free(input);
	return found;
}
