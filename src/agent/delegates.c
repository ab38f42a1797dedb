/*
 * The agent has neither the catalog nor the symbolizer, which need data and libraries. It links
 * these in their place, for the few calls that the recorder makes. They leave the work to pmuinfo.
 */
#include "agent/binaries.h"
#include "agent/client.h"
#include "catalog/catalog.h"
#include "symbol/symbolizer.h"

struct catalog {
	struct arena arena;
};

enum pmuinfo_status catalog_open(struct host *host UNUSED,
				 const struct catalog_options *options UNUSED, struct catalog **out,
				 struct pmuinfo_error *err)
{
	*out = calloc(1, sizeof(**out));
	return *out ? PMUINFO_OK : error_no_memory(err);
}

void catalog_free(struct catalog *catalog)
{
	if (catalog)
		arena_free(&catalog->arena);
	free(catalog);
}

/*
 * The client keeps the same requests, and sends all of them back. With no texts it adds the missing
 * cores.
 */
static enum pmuinfo_status ask_client(struct catalog *catalog, const struct strings *texts,
				      struct requests *out, struct pmuinfo_error *err)
{
	struct pmuinfo_error failure = { 0 };
	struct requests resolved = { 0 };
	struct buffer question = { 0 };
	struct wire wire = wire_begin(&question, MESSAGE_RESOLVE);
	struct message message;
	const void *kept;

	wire_put(&wire, out->count);
	array_for_each(text, texts)
		wire_name(&wire, text);
	client_send(&wire);
	if (!client_receive(&message))
		return error_set(err, PMUINFO_ERR_IO, 0, "the connection was lost");
	kept = arena_copy(&catalog->arena, message.fields.data, message.fields.size);
	wire = (struct wire){ .in = cursor_over(kept, kept ? message.fields.size : 0),
			      .arena = &catalog->arena };
	wire_error(&wire, &failure);
	fields_requests(&wire, &resolved);
	if (wire.in.failed)
		return client_misread(&wire, err);
	if (!array_reserve(out, resolved.count))
		return error_no_memory(err);
	out->count = 0;
	array_for_each(request, &resolved)
		out->items[out->count++] = *request;
	if (failure.status && err)
		*err = failure;
	return failure.status;
}

enum pmuinfo_status catalog_resolve_lists(struct catalog *catalog, const struct strings *texts,
					  struct requests *out, struct pmuinfo_error *err)
{
	return texts->count ? ask_client(catalog, texts, out, err) : PMUINFO_OK;
}

enum pmuinfo_status catalog_add_missing_cores(struct catalog *catalog, struct requests *requests,
					      struct pmuinfo_error *err)
{
	return requests->count ? ask_client(catalog, &(struct strings){ 0 }, requests, err)
			       : PMUINFO_OK;
}

/* The client describes the machine. */
enum pmuinfo_status catalog_cpu(struct catalog *catalog UNUSED, struct catalog_cpu *out,
				struct pmuinfo_error *err UNUSED)
{
	*out = (struct catalog_cpu){ 0 };
	return PMUINFO_OK;
}

/* It gives each mapping its build id, by which the client finds the binary. */
struct identifier {
	struct record_sink sink;
	struct record_sink *next;
};

static enum pmuinfo_status put(struct record_sink *sink, const struct record *record,
			       struct pmuinfo_error *err)
{
	struct record passed = *record;
	struct mapping mapping;

	if (record->kind == RECORD_MAPPING && record->mapping->pid != SAMPLE_NO_PID &&
	    !record->mapping->build_id.size) {
		mapping = *record->mapping;
		mapping.build_id = binaries_build_id(&mapping);
		passed.mapping = &mapping;
	}
	return record_put(container_of(sink, struct identifier, sink)->next, &passed, err);
}

static enum pmuinfo_status finish(struct record_sink *sink, struct pmuinfo_error *err)
{
	return record_sink_finish(container_of(sink, struct identifier, sink)->next, err);
}

enum pmuinfo_status symbolizer_new(const struct symbolizer_options *options UNUSED,
				   struct record_sink *next, struct record_sink **out,
				   struct pmuinfo_error *err UNUSED)
{
	static struct identifier identifier = { { .put = put, .finish = finish } };

	identifier.next = next;
	*out = &identifier.sink;
	return PMUINFO_OK;
}
