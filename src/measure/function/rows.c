#include "measure/function/rows.h"

#include <stdio.h>

#include "base/text.h"
#include "engine/count/region_tracker.h"

/* The set of functions that the region is a call of. */
static uint64_t functions_of(const struct function_rows *rows, const char *region)
{
	const struct strings *names = rows->functions->finder->names;
	uint64_t functions = 0;

	for (size_t i = 0; region && i < names->count; i++) {
		size_t start = strlen(region) - strlen(names->items[i]);

		if (text_ends_with(region, names->items[i]) && (!start || region[start - 1] == '/'))
			functions |= BIT(i);
	}
	return functions;
}

static bool is_disturbed(const struct function_rows *rows, const struct count *row)
{
	if (!rows->traced || (row->region && text_equal(row->event, REGION_CALLS)))
		return false;
	array_for_each(request, rows->traced)
		if (text_equal(request->name, row->event))
			return region_tracker_feels_stops(&request->events->attr);
	return true;
}

static enum pmuinfo_status put(struct record_sink *sink, const struct record *record,
			       struct pmuinfo_error *err)
{
	struct function_rows *rows = container_of(sink, struct function_rows, sink);
	struct arena arena = { 0 };
	enum pmuinfo_status status;
	uint64_t functions;
	struct count row;

	if (record->kind != RECORD_COUNT)
		return record_put(rows->next, record, err);
	row = *record->count;
	functions = functions_of(rows, row.region);
	rows->called |= functions;
	if (count_status_has_value(row.status) && (functions & rows->functions->findings.inlined)) {
		row.status = count_status_worst(row.status, COUNT_PARTIAL);
		causes_add(&row.causes, CAUSE_FUNCTION_INLINED, NULL, &arena);
	}
	if (count_status_has_value(row.status) && is_disturbed(rows, &row))
		causes_add(&row.causes, CAUSE_FUNCTION_STOPS, NULL, &arena);
	status = arena.failed ? error_no_memory(err) : record_put_count(rows->next, &row, err);
	arena_free(&arena);
	return status;
}

struct function_rows function_rows_of(const struct functions *functions,
				      const struct requests *traced, struct record_sink *next)
{
	return (struct function_rows){ { put }, next, functions, traced };
}

static enum pmuinfo_status notice(struct intern *notices, const char *name, const char *what,
				  struct pmuinfo_error *err)
{
	char text[2 * REGION_MAX_NAME_BYTES];

	snprintf(text, sizeof(text), "function '%s' %s", name, what);
	return intern_add_text(notices, text) == INTERN_NONE ? error_no_memory(err) : PMUINFO_OK;
}

enum pmuinfo_status function_rows_finish(struct function_rows *rows, const struct count *common,
					 struct intern *notices, struct pmuinfo_error *err)
{
	const struct function_findings *findings = &rows->functions->findings;
	const struct strings *names = rows->functions->finder->names;
	const struct {
		uint64_t functions;
		const char *text;
	} caveats[] = {
		{ findings->uninspected, "has no debug information to tell whether some of its "
					 "calls are inlined, and so missing" },
		{ findings->recursive,
		  "is recursive: its calls are the outermost ones, and include all within them" },
		{ findings->brief,
		  "had under 1 ms of CPU time between stops, so these distort all but its "
		  "calls and page faults; name a caller, or use --simulate" },
	};
	enum pmuinfo_status status = PMUINFO_OK;
	struct arena arena = { 0 };

	for (size_t i = 0; !status && i < names->count; i++) {
		struct count calls = *common;

		calls.region = names->items[i];
		calls.event = REGION_CALLS;
		causes_add(&calls.causes, CAUSE_FUNCTION_NOT_CALLED, NULL, &arena);
		if (arena.failed)
			status = error_no_memory(err);
		else if (!(rows->called & BIT(i)))
			status = record_put_count(&rows->sink, &calls, err)
					 ?: notice(notices, calls.region,
						   findings->inlined & BIT(i)
							   ? "was never called, but has inlined "
							     "copies; mark it noinline"
							   : "was never called",
						   err);
		for (size_t k = 0; !status && k < ARRAY_SIZE(caveats); k++)
			if (caveats[k].functions & BIT(i))
				status = notice(notices, calls.region, caveats[k].text, err);
	}
	arena_free(&arena);
	return status;
}
