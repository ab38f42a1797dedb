#include "cli/command_table.h"
#include "cli/commands/stat.h"
#include "cli/events.h"
#include "cli/metrics/set.h"
#include "cli/serve/counters.h"
#include "cli/serve/trace.h"
#include "cli/target.h"

/* The first of a group's options that was given, or NULL. */
static const char *first_given(const struct args *args, const struct option_group *group)
{
	for (const struct option_spec *spec = group->options; spec->name; spec++)
		if (args_flag(args, spec->name))
			return spec->name;
	return NULL;
}

enum pmuinfo_status cmd_serve(const struct args *args, int *exit_status UNUSED,
			      struct pmuinfo_error *err)
{
	const char *target = first_given(args, &target_options);
	const char *counting = target ?: first_given(args, &event_options) ?: first_given(args, &metric_options) ?: first_given(args, &scope_options);

	if (counting && (args_flag(args, "trace") || args->operands.count))
		return error_set(
			err, PMUINFO_ERR_INVALID, 0,
			"a server has either counters or files, not both; --%s is for counters",
			counting);
	if (args_flag(args, "trace"))
		return serve_trace(args, err);
	if (target)
		return serve_counters(args, err);
	error_fill(err, PMUINFO_ERR_INVALID, 0, "nothing to serve");
	error_hint(err, "give a target to count, such as -a, -G or -p, or --trace FILE");
	return PMUINFO_ERR_INVALID;
}
