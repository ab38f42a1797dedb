#include "cli/events.h"

#include "base/text.h"
#include "cli/metrics/library.h"

static void hint_at_metric(struct catalog *catalog, const char *list, struct pmuinfo_error *err)
{
	struct metric_library library = { 0 };
	struct metric_defs found = { 0 };
	struct strings names = { 0 };

	if (!metric_library_load(&library, catalog, NULL))
		text_split(list, ",", &library.arena, &names);
	array_for_each(name, &names)
		if (strstr(err->message, *name) &&
		    !metric_library_select(&library, *name, &found, NULL))
			error_hint(err, "'%s' is computed from events: use -M %s", *name, *name);
	array_free(&found);
	array_free(&names);
	metric_library_release(&library);
}

enum pmuinfo_status events_resolve(const struct args *args, struct catalog *catalog,
				   struct requests *out, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;
	size_t position = 0;
	const char *list = NULL;

	while (!status && (list = args_next_value(args, "event", &position)))
		status = catalog_resolve(catalog, list, out, err);
	if (status == PMUINFO_ERR_NOT_FOUND && err && args_accepts(args, "metrics"))
		hint_at_metric(catalog, list, err);
	return status;
}
