#include "measure/target/events.h"

static enum pmuinfo_status check_inheritance(const struct target *target,
					     const struct request *request,
					     struct pmuinfo_error *err)
{
	const struct event_settings *settings = &request->events->settings;

	if (settings->inherit && target->no_inherit) {
		error_fill(err, PMUINFO_ERR_INVALID, 0, "-i contradicts '%s'", request->name);
		error_hint(err, "leave out -i, and give the other events the term no-inherit");
		return PMUINFO_ERR_INVALID;
	}
	if (settings->no_inherit && !target->no_inherit && target->per_thread) {
		error_fill(err, PMUINFO_ERR_INVALID, 0,
			   "'%s' has no counts for the rows of new tasks", request->name);
		error_hint(err, "add -i, or leave out the term no-inherit");
		return PMUINFO_ERR_INVALID;
	}
	return PMUINFO_OK;
}

enum pmuinfo_status target_resolve_events(const struct target *target, struct catalog *catalog,
					  const struct strings *lists, struct requests *out,
					  struct pmuinfo_error *err)
{
	enum pmuinfo_status status = catalog_resolve_lists(catalog, lists, out, err);

	for (size_t i = 0; !status && i < out->count; i++)
		status = check_inheritance(target, &out->items[i], err);
	return status;
}

enum pmuinfo_status target_check_event_count(const struct requests *requests,
					     struct pmuinfo_error *err)
{
	if (requests->count <= TARGET_MAX_EVENTS)
		return PMUINFO_OK;
	return error_set(err, PMUINFO_ERR_INVALID, 0, "%zu events are named, and the limit is %d",
			 requests->count, TARGET_MAX_EVENTS);
}
