#include "serve/rpc.h"

#include "base/text.h"
#include "base/utf8.h"

#define CELLS_PER_BATCH 50000

enum {
	WIRE_VARINT = 0,
	WIRE_64_BITS = 1,
	WIRE_BYTES = 2,
	WIRE_32_BITS = 5
};
enum {
	RESULT_COLUMN = 1,
	RESULT_BATCH = 3
};
/* A batch has the types of its cells, and then the values of each type together. */
enum {
	BATCH_TYPES = 1,
	BATCH_INTEGERS,
	BATCH_REALS,
	BATCH_BLOBS,
	BATCH_TEXTS,
	BATCH_IS_LAST
};
enum {
	TYPE_NULL = 1,
	TYPE_INTEGER,
	TYPE_REAL,
	TYPE_TEXT
};

static void add_varint(struct buffer *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		buffer_add_char(out, (char)(value | 0x80));
	buffer_add_char(out, (char)value);
}

void rpc_add_number(struct buffer *message, unsigned int field, uint64_t value)
{
	add_varint(message, field << 3 | WIRE_VARINT);
	add_varint(message, value);
}

/* Frees the part. */
static void add_part(struct buffer *message, unsigned int field, struct buffer *part)
{
	add_varint(message, field << 3 | WIRE_BYTES);
	add_varint(message, part->length);
	buffer_add(message, buffer_text(part), part->length);
	message->failed = message->failed || part->failed;
	buffer_free(part);
}

static void add_utf8(struct buffer *out, const char *text)
{
	size_t size = strlen(text), start = 0;

	for (size_t at = 0, length; at < size; at += length ?: 1) {
		length = utf8_length(text + at, size - at);
		if (length)
			continue;
		buffer_add(out, text + start, at - start);
		buffer_add_text(out, "\xef\xbf\xbd");
		start = at + 1;
	}
	buffer_add(out, text + start, size - start);
}

void rpc_add_text(struct buffer *message, unsigned int field, const char *text)
{
	struct buffer part = { 0 };

	add_utf8(&part, text);
	add_part(message, field, &part);
}

void rpc_add_error(struct buffer *message, const struct pmuinfo_error *cause)
{
	struct buffer text = { 0 };

	buffer_add_text(&text, cause->message);
	if (cause->sys_errno)
		buffer_printf(&text, ": %s", strerror(cause->sys_errno));
	if (cause->hint[0])
		buffer_printf(&text, "; %s", cause->hint);
	rpc_add_text(message, RPC_ERROR, text.failed ? cause->message : buffer_text(&text));
	buffer_free(&text);
}

static void add_cell(struct buffer parts[BATCH_IS_LAST], const struct cell *cell)
{
	uint64_t bits = htole64(cell->uint);
	char type = TYPE_NULL;

	if (cell->type == CELL_TEXT) {
		type = TYPE_TEXT;
		add_utf8(&parts[BATCH_TEXTS], cell->text);
		buffer_add_char(&parts[BATCH_TEXTS], '\0');
	} else if (cell->type == CELL_REAL) {
		type = TYPE_REAL;
		buffer_add(&parts[BATCH_REALS], &bits, sizeof(bits));
	} else if (cell->type != CELL_EMPTY) {
		type = TYPE_INTEGER;
		add_varint(&parts[BATCH_INTEGERS], cell->uint);
	}
	buffer_add_char(&parts[BATCH_TYPES], type);
}

void rpc_add_table(struct buffer *message, const struct table *table)
{
	size_t row = 0, n_rows = table_n_rows(table);

	for (size_t i = 0; i < table->n_columns; i++)
		rpc_add_text(message, RESULT_COLUMN, table->columns[i].name);
	do {
		struct buffer parts[BATCH_IS_LAST] = { 0 }, batch = { 0 };

		for (; row < n_rows && parts[BATCH_TYPES].length < CELLS_PER_BATCH; row++)
			for (size_t i = 0; i < table->n_columns; i++)
				add_cell(parts, &table_row(table, row)[i]);
		for (unsigned int i = BATCH_TYPES; i < BATCH_IS_LAST; i++)
			if (parts[i].length || parts[i].failed)
				add_part(&batch, i, &parts[i]);
		rpc_add_number(&batch, BATCH_IS_LAST, row == n_rows);
		add_part(message, RESULT_BATCH, &batch);
	} while (row < n_rows);
}

bool rpc_next_field(struct cursor *message, struct rpc_field *out)
{
	uint64_t tag, wire;

	if (!cursor_left(message))
		return false;
	tag = cursor_varint(message);
	wire = tag & 7;
	*out = (struct rpc_field){ .number = tag >> 3, .bytes = cursor_over("", 0) };
	if (wire == WIRE_VARINT)
		out->value = cursor_varint(message);
	else if (wire == WIRE_BYTES)
		out->bytes = cursor_split(message, cursor_varint(message));
	else if (wire == WIRE_64_BITS || wire == WIRE_32_BITS)
		out->bytes = cursor_split(message, wire == WIRE_64_BITS ? 8 : 4);
	else
		message->failed = true;
	return !message->failed;
}

static enum pmuinfo_status malformed(struct pmuinfo_error *err)
{
	return error_set(err, PMUINFO_ERR_FORMAT, 0, "the reply is not a trace processor's");
}

enum pmuinfo_status rpc_check_reply(struct cursor reply, struct pmuinfo_error *err)
{
	struct rpc_field field;

	while (rpc_next_field(&reply, &field))
		if (field.number == RPC_ERROR && field.bytes.size)
			return error_set(err, PMUINFO_ERR_INVALID, 0, "%.*s",
					 (int)MIN(field.bytes.size, KIB),
					 (const char *)field.bytes.data);
	return reply.failed ? malformed(err) : PMUINFO_OK;
}

static bool read_cell(struct cursor parts[BATCH_IS_LAST], struct arena *arena, struct cell *out)
{
	uint8_t type = cursor_u8(&parts[BATCH_TYPES]);

	if (type == TYPE_INTEGER)
		*out = cell_int((int64_t)cursor_varint(&parts[BATCH_INTEGERS]));
	else if (type == TYPE_REAL)
		*out = cell_real((struct cell){ .uint = cursor_u64(&parts[BATCH_REALS]) }.real);
	else if (type == TYPE_TEXT)
		*out = (struct cell){ .type = CELL_TEXT,
				      .text = arena_strdup(arena,
							   cursor_text(&parts[BATCH_TEXTS])) };
	else if (type != TYPE_NULL)
		return false;
	return !parts[BATCH_INTEGERS].failed && !parts[BATCH_REALS].failed &&
	       !parts[BATCH_TEXTS].failed;
}

static enum pmuinfo_status read_batch(struct cursor batch, struct table *out, bool *is_last,
				      struct pmuinfo_error *err)
{
	struct cursor parts[BATCH_IS_LAST] = { 0 };
	struct rpc_field field;

	while (rpc_next_field(&batch, &field)) {
		if (field.number < BATCH_IS_LAST)
			parts[field.number] = field.bytes;
		else if (field.number == BATCH_IS_LAST)
			*is_last = field.value;
	}
	if (parts[BATCH_BLOBS].data)
		return error_set(err, PMUINFO_ERR_UNSUPPORTED, 0,
				 "the result has a blob; select its hex()");
	while (cursor_left(&parts[BATCH_TYPES])) {
		struct cell *cell = array_push(&out->cells);

		if (!cell)
			return error_no_memory(err);
		if (!read_cell(parts, &out->arena, cell))
			return malformed(err);
	}
	return batch.failed ? malformed(err) : PMUINFO_OK;
}

enum pmuinfo_status rpc_read_table(struct cursor reply, struct table *out,
				   struct pmuinfo_error *err)
{
	enum pmuinfo_status status = rpc_check_reply(reply, err);
	ARRAY(struct column) columns = { 0 };
	struct rpc_field field;
	bool is_last = false;

	*out = (struct table){ 0 };
	while (!status && rpc_next_field(&reply, &field)) {
		struct column column = { .flags = COLUMN_ID };

		if (field.number == RESULT_BATCH)
			status = read_batch(field.bytes, out, &is_last, err);
		if (field.number != RESULT_COLUMN)
			continue;
		column.name = arena_strndup(&out->arena, (const char *)field.bytes.data,
					    field.bytes.size);
		if (!array_append(&columns, column))
			status = error_no_memory(err);
	}
	if (columns.count)
		out->columns = arena_copy(&out->arena, columns.items,
					  columns.count * sizeof(struct column));
	out->n_columns = columns.count;
	array_free(&columns);
	if (!status && table_failed(out))
		return error_no_memory(err);
	if (!status && (!is_last || out->cells.count != table_n_rows(out) * out->n_columns))
		return malformed(err);
	return status;
}
