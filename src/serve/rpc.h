/* The messages of Perfetto's trace processor, for both ends. Adding fails in the buffer. */
#ifndef PMUINFO_SERVE_RPC_H
#define PMUINFO_SERVE_RPC_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/error.h"
#include "model/table.h"

#define RPC_DEFAULT_PORT 9001
#define RPC_CONTENT_TYPE "application/x-protobuf"

enum rpc_field_number {
	RPC_ERROR = 2, /* in each reply that can have one */
	RPC_QUERY_SQL = 1,
	RPC_PARSE_TOTAL_BYTES = 1,
	RPC_STATUS_TRACE_NAME = 1,
	RPC_STATUS_VERSION = 2,
	RPC_METRIC_NAME = 1,
	RPC_METRIC_FORMAT = 2,
	RPC_METRIC_AS_TEXT = 3,
	RPC_METRIC_AS_JSON = 4,
	/* Our own. A query that asks for warnings gets them with its result. */
	RPC_QUERY_WANTS_WARNINGS = 1000,
	RPC_RESULT_WARNING = 1000,
	RPC_EOF_IS_DAMAGED = 1001,
	/* In replies to /parse, /notify_eof and such a query: struct processor's. */
	RPC_REVISION = 1002,
};

struct rpc_field {
	uint64_t number;
	uint64_t value;	     /* of a varint */
	struct cursor bytes; /* of any other */
};

void rpc_add_number(struct buffer *message, unsigned int field, uint64_t value);
/* Bytes that are not UTF-8 become U+FFFD. */
void rpc_add_text(struct buffer *message, unsigned int field, const char *text);
void rpc_add_error(struct buffer *message, const struct pmuinfo_error *cause);
/* Makes it a QueryResult. */
void rpc_add_table(struct buffer *message, const struct table *table);

/* False at the end, and at damage, which fails the cursor. */
bool rpc_next_field(struct cursor *message, struct rpc_field *out);

/* Fails with the reply's error, or if it is malformed. */
enum pmuinfo_status rpc_check_reply(struct cursor reply, struct pmuinfo_error *err);

/* From a QueryResult. Call table_free() either way. */
enum pmuinfo_status rpc_read_table(struct cursor reply, struct table *out,
				   struct pmuinfo_error *err);

#endif
