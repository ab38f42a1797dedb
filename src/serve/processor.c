#include "serve/processor.h"

#include "serve/metric_text.h"
#include "serve/rpc.h"
#include "sql/analyses.h"

#define MAX_REQUEST_BYTES (2 * ANALYSES_MAX_SQL_BYTES)
#define MAX_ANALYSES 32

enum {
	METRIC_BINARY,
	METRIC_TEXT,
	METRIC_JSON
};

/* Clients look for a failure inside a reply, not at its status. */
static enum pmuinfo_status conclude(struct http_exchange *exchange, enum pmuinfo_status status,
				    const struct pmuinfo_error *err)
{
	if (status)
		rpc_add_error(&exchange->reply, err);
	return PMUINFO_OK;
}

static enum pmuinfo_status ask(struct processor *processor, const char *text, struct table *out,
			       struct pmuinfo_error *err)
{
	if (!processor->failure.status)
		return sql_query(processor->sql, text, processor->limits, out, err);
	*err = processor->failure;
	error_prefix(err, "the last upload failed");
	return processor->failure.status;
}

/* The texts in field 1 and one number, which is all that requests have. */
static enum pmuinfo_status read_request(const struct buffer *body, struct arena *arena,
					struct strings *texts, enum rpc_field_number number_field,
					uint64_t *number, struct pmuinfo_error *err)
{
	struct cursor request = cursor_over(body->data, body->length);
	struct rpc_field field;

	while (rpc_next_field(&request, &field)) {
		if (field.number == number_field)
			*number = field.value;
		if (field.number == RPC_METRIC_NAME &&
		    !array_append(texts, arena_strndup(arena, (const char *)field.bytes.data,
						       field.bytes.size)))
			return error_no_memory(err);
	}
	if (request.failed || !texts->count)
		return error_set(err, PMUINFO_ERR_FORMAT, 0, "the request is empty or malformed");
	return arena->failed ? error_no_memory(err) : PMUINFO_OK;
}

static enum pmuinfo_status on_status(void *context, struct http_exchange *exchange,
				     struct pmuinfo_error *err UNUSED)
{
	const struct processor *processor = context;

	if (processor->name && !processor->failure.status)
		rpc_add_text(&exchange->reply, RPC_STATUS_TRACE_NAME, processor->name);
	rpc_add_text(&exchange->reply, RPC_STATUS_VERSION, PACKAGE_STRING);
	return PMUINFO_OK;
}

static void add_warning(void *reply, const char *text)
{
	rpc_add_text(reply, RPC_RESULT_WARNING, text);
}

/* What a local query says on standard error. */
static void add_warnings(struct sql *sql, struct buffer *reply)
{
	struct buffer missed = { 0 };
	struct pmuinfo_error err;

	if (sql_missed_the_data(sql, "it holds no measurements", &missed))
		add_warning(reply, buffer_text(&missed));
	buffer_free(&missed);
	if (sql_warnings(sql, add_warning, reply, &err))
		add_warning(reply, err.message);
}

static enum pmuinfo_status on_query(void *context, struct http_exchange *exchange,
				    struct pmuinfo_error *err)
{
	struct processor *processor = context;
	struct strings texts = { 0 };
	struct table table = { 0 };
	struct arena arena = { 0 };
	uint64_t wants_warnings = 0;
	enum pmuinfo_status status = read_request(exchange->body, &arena, &texts,
						  RPC_QUERY_WANTS_WARNINGS, &wants_warnings, err);

	if (!status)
		status = ask(processor, texts.items[texts.count - 1], &table, err);
	if (!status)
		rpc_add_table(&exchange->reply, &table);
	if (!status && wants_warnings)
		add_warnings(processor->sql, &exchange->reply);
	if (wants_warnings)
		rpc_add_number(&exchange->reply, RPC_REVISION, processor->revision);
	table_free(&table);
	array_free(&texts);
	arena_free(&arena);
	return conclude(exchange, status, err);
}

static enum pmuinfo_status put_analyses(struct processor *processor, const struct strings *names,
					bool as_json, FILE *stream, struct pmuinfo_error *err)
{
	struct json_writer json = { .stream = stream, .indent_depth = 2 };
	enum pmuinfo_status status = PMUINFO_OK;

	if (as_json)
		json_begin_object(&json, NULL);
	for (size_t i = 0; !status && i < names->count; i++) {
		struct buffer text = { 0 };
		struct table table = { 0 };

		status = analyses_read(names->items[i], &text, err)
				 ?: ask(processor, buffer_text(&text), &table, err);
		if (!status && as_json)
			metric_put_json(&json, names->items[i], &table);
		else if (!status)
			metric_put_text(stream, names->items[i], &table);
		table_free(&table);
		buffer_free(&text);
	}
	if (as_json)
		json_end_object(&json);
	return status;
}

static enum pmuinfo_status compute(struct processor *processor, const struct strings *names,
				   uint64_t format, struct buffer *reply, struct pmuinfo_error *err)
{
	enum pmuinfo_status status;
	char *text = NULL;
	FILE *stream;
	size_t size;

	if (format != METRIC_TEXT && format != METRIC_JSON)
		return error_set(err, PMUINFO_ERR_UNSUPPORTED, 0,
				 "analyses have no binary form; ask for text (1) or JSON (2)");
	if (names->count > MAX_ANALYSES)
		return error_set(err, PMUINFO_ERR_LIMIT, 0, "ask for at most %d analyses at a time",
				 MAX_ANALYSES);
	stream = open_memstream(&text, &size);
	if (!stream)
		return error_no_memory(err);
	status = put_analyses(processor, names, format == METRIC_JSON, stream, err);
	if ((ferror(stream) | fclose(stream)) && !status)
		status = error_no_memory(err);
	if (!status)
		rpc_add_text(reply, format == METRIC_JSON ? RPC_METRIC_AS_JSON : RPC_METRIC_AS_TEXT,
			     text);
	free(text);
	return status;
}

static enum pmuinfo_status on_compute_metric(void *context, struct http_exchange *exchange,
					     struct pmuinfo_error *err)
{
	struct strings names = { 0 };
	struct arena arena = { 0 };
	uint64_t format = METRIC_BINARY;
	enum pmuinfo_status status =
		read_request(exchange->body, &arena, &names, RPC_METRIC_FORMAT, &format, err);

	if (!status)
		status = compute(context, &names, format, &exchange->reply, err);
	array_free(&names);
	arena_free(&arena);
	return conclude(exchange, status, err);
}

static void note_piece(struct processor *processor, bool is_empty)
{
	uint64_t now_ns = host_clock_ns(processor->host);

	if (!processor->is_uploading || is_empty ||
	    now_ns - processor->last_piece_ns > PROCESSOR_MAX_PAUSE_NS) {
		buffer_free(&processor->upload);
		processor->failure.status = PMUINFO_OK;
	}
	processor->is_uploading = true;
	processor->last_piece_ns = now_ns;
	processor->revision++;
}

/* An upload that has failed goes on failing, or its later pieces would pass for the whole trace. */
static void on_large_piece(void *context)
{
	struct processor *processor = context;

	note_piece(processor, false);
	error_fill(&processor->failure, PMUINFO_ERR_LIMIT, 0,
		   "a piece is past the limit of %zu MiB", PROCESSOR_MAX_PIECE_BYTES / MIB);
	buffer_free(&processor->upload);
}

static enum pmuinfo_status on_parse(void *context, struct http_exchange *exchange,
				    struct pmuinfo_error *err)
{
	struct processor *processor = context;
	struct pmuinfo_error *failure = &processor->failure;
	const struct buffer *piece = exchange->body;

	note_piece(processor, !piece->length);
	rpc_add_number(&exchange->reply, RPC_REVISION, processor->revision);
	if (failure->status) {
		*err = *failure;
		error_prefix(err, "an earlier piece failed");
		error_hint(err, "to begin another upload, send an empty piece or wait a minute");
		return conclude(exchange, err->status, err);
	}
	if (processor->upload.length + piece->length > processor->max_upload_bytes)
		error_fill(failure, PMUINFO_ERR_LIMIT, 0, "the file is past the limit of %s",
			   number_size((double)processor->max_upload_bytes).text);
	else
		buffer_add(&processor->upload, buffer_text(piece), piece->length);
	if (processor->upload.failed)
		error_no_memory(failure);
	if (failure->status)
		buffer_free(&processor->upload);
	rpc_add_number(&exchange->reply, RPC_PARSE_TOTAL_BYTES, processor->upload.length);
	return conclude(exchange, failure->status, failure);
}

static enum pmuinfo_status on_notify_eof(void *context, struct http_exchange *exchange,
					 struct pmuinfo_error *err)
{
	struct processor *processor = context;
	struct sql *loaded = NULL;
	bool is_damaged = false;

	if (processor->is_uploading && !processor->failure.status &&
	    processor->load(processor, &processor->upload, &loaded, &is_damaged, err))
		processor->failure = *err;
	if (loaded) {
		sql_free(processor->sql);
		processor->sql = loaded;
		processor->name = "upload";
		rpc_add_number(&exchange->reply, RPC_EOF_IS_DAMAGED, is_damaged);
	}
	rpc_add_number(&exchange->reply, RPC_REVISION, ++processor->revision);
	buffer_free(&processor->upload);
	processor->is_uploading = false;
	return conclude(exchange, processor->failure.status, &processor->failure);
}

const struct http_route processor_routes[] = {
	{ "/status", false, MAX_REQUEST_BYTES, RPC_CONTENT_TYPE, on_status },
	{ "/query", true, MAX_REQUEST_BYTES, RPC_CONTENT_TYPE, on_query },
	{ "/compute_metric", true, MAX_REQUEST_BYTES, RPC_CONTENT_TYPE, on_compute_metric },
	{ "/parse", true, PROCESSOR_MAX_PIECE_BYTES, RPC_CONTENT_TYPE, on_parse, on_large_piece },
	{ "/notify_eof", false, 0, RPC_CONTENT_TYPE, on_notify_eof },
	{ 0 },
};

void processor_release(struct processor *processor)
{
	sql_free(processor->sql);
	processor->sql = NULL;
	buffer_free(&processor->upload);
}
