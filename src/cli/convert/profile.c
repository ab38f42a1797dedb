/* The formats that hold one merged profile. */
#include "cli/convert/convert.h"
#include "cli/message.h"
#include "format/folded/folded.h"
#include "format/pprof/pprof.h"

static enum pmuinfo_status write_folded(struct pipeline *pipeline, const struct profile_view *view,
					struct pmuinfo_error *err)
{
	uint32_t type = view->series.items[0].type;

	if (view->series.count > 1 && pipeline->profile_options.events.count)
		return error_set(err, PMUINFO_ERR_INVALID, 0, "folded stacks hold only one event");
	if (view->series.count > 1)
		message_note("folded stacks hold one event, '%s'; -e chooses another",
			     profile_type_name(view->profile, type));
	return folded_write(view->profile, type, &view->grouping, pipeline->output.stream, err);
}

const struct result convert_to_folded[] = {
	{ CONTENT_STACKS | CONTENT_COUNTS, .write_view = write_folded },
	{ 0 },
};

const struct result convert_to_pprof[] = {
	{ CONTENT_STACKS | CONTENT_COUNTS, .write_profile = pprof_write },
	{ 0 },
};

const struct result convert_to_pprof_json[] = {
	{ CONTENT_STACKS | CONTENT_COUNTS, .write_profile = pprof_write_json },
	{ 0 },
};
