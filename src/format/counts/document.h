/* What our JSON results have in common: a format's name, its version, and the member "run". */
#ifndef PMUINFO_FORMAT_COUNTS_DOCUMENT_H
#define PMUINFO_FORMAT_COUNTS_DOCUMENT_H

#include "codec/json_read.h"
#include "codec/json_write.h"
#include "model/origin.h"

/* True if the start of a text names this format, or has the key of its rows ahead of any name. */
bool document_recognise(const uint8_t *start, size_t size, const char *format,
			const char *rows_key);

/* `node` is NULL if there is no version. Fails with PMUINFO_ERR_UNSUPPORTED, and names no file. */
enum pmuinfo_status document_check_version(const struct json_node *node, int version,
					   struct pmuinfo_error *err);

/* The members that describe the machine, for a document that has a "run" of its own. */
void document_put_machine(struct json_writer *json, const struct origin *origin);

void document_put_origin(struct json_writer *json, const struct origin *origin);

/* Running out of memory shows in the arena, which gets the text. */
void document_read_origin(struct origin *out, const struct json_node *run, struct arena *arena);

#endif
