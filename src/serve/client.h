/* A client of serve/processor.h. It uses no proxy for loopback, and follows no redirection. */
#ifndef PMUINFO_SERVE_CLIENT_H
#define PMUINFO_SERVE_CLIENT_H

#include "codec/input.h"
#include "host/address.h"
#include "model/table.h"

#define CLIENT_MAX_REPLY_BYTES GIB

struct remote {
	struct address address;
	uint64_t timeout_ns; /* for each request; 0 for none */
	void (*warn)(const char *text);
};

/* Replaces what the server holds, and passes on what it says of losses in that file. */
enum pmuinfo_status client_upload(const struct remote *remote, struct input *input,
				  bool *is_damaged, struct pmuinfo_error *err);

/* Call table_free() either way. */
enum pmuinfo_status client_query(const struct remote *remote, const char *sql, struct table *out,
				 struct pmuinfo_error *err);

#endif
