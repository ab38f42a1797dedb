#include "cli/from_perf.h"

#include "base/text.h"
#include "cli/command.h"

static const struct {
	const char *command;
	const char *options; /* each between blanks; NULL for the command itself */
	const char *advice;
} equivalents[] = {
	{ "annotate", NULL, "'pmuinfo report --source' shows the hottest lines" },
	{ "diff", NULL, "use 'pmuinfo report --base OLD NEW'" },
	{ "script", NULL, "'pmuinfo convert' writes stacks as CSV, folded lines or a timeline" },
	{ "top", NULL, "use 'pmuinfo record -a --duration 10', and then 'pmuinfo report'" },

	{ "stat", " --timeout ", "use --duration, as in --duration 500ms" },
	{ "stat", " --all-user --all-kernel ", "add :u or :k to the events" },
	{ "stat", " --sync -S ", "use --pre sync" },
	{ "stat", " --summary ", "leave it out; the totals follow, except under -x and -j" },
	{ "stat", " --no-merge --hybrid-merge ", "leave it out; the sum and each PMU have a row" },
	{ "stat", " --interval-clear ", "use --live" },
	{ "stat", " --for-each-cgroup ", "-G counts every event in each cgroup" },
	{ "stat", " --no-scale ", "--format csv has the column 'raw'" },
	{ "stat", " --percore-show-thread ", "use --per-core, or the term percore with -A" },

	{ "record", " --all-user --all-kernel ", "add :u or :k to the events" },
	{ "record", " --no-bpf-event --no-buildid -B -N ", "leave it out; it is not needed" },

	{ "report", " --stdio --no-children ", "leave it out; that is how the report comes" },
	{ "report", " --children ", "use --order total" },
	{ "report", " --sort -s ", "use --by, as in --by module" },
	{ "report", " --call-graph -g -G --inverted ", "use --tree or --callers" },
	{ "report", " -S ", "use --focus REGEX" },
	{ "report", " --symfs ", "use --symbols DIR" },
};

bool from_perf_hint(const char *command, const char *option, struct pmuinfo_error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(equivalents); i++) {
		if (!text_equal(equivalents[i].command, command) ||
		    !option != !equivalents[i].options ||
		    (option && !option_list_has(equivalents[i].options, option)))
			continue;
		error_hint(err, "%s", equivalents[i].advice);
		return true;
	}
	return false;
}
