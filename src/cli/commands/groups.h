/* The groups of options that commands share, by the header that declares their parser. */
#ifndef PMUINFO_CLI_COMMANDS_GROUPS_H
#define PMUINFO_CLI_COMMANDS_GROUPS_H

#include "cli/command.h"

/* cli/stat/options.h */
extern const struct option_group event_options;
extern const struct option_group metric_options;
extern const struct option_group counting_options;
extern const struct option_group simulator_options;
extern const struct option_group scope_options;

/* cli/input_options.h */
extern const struct option_group symbol_options;
extern const struct option_group systemview_options;

/* cli/profile_options.h */
extern const struct option_group grouping_options;
extern const struct option_group filter_options;

/* Only report reads these. */
extern const struct option_group top_row_options;
extern const struct option_group source_view_options;
extern const struct option_group systemview_text_options;

/* The options of compare that mean nothing with --results, ending in NULL. */
extern const struct option_group *const compare_running_groups[];

/* For the commands that read results. -i gives an operand, so it has no parser. */
extern const struct option_group input_options;
#define INPUTS_DESCRIPTION                                                                        \
	"Reads perf.data, pprof and its JSON form, folded stacks, Callgrind's and "               \
	"Cachegrind's files, the results of stat and "                                            \
	"compare, Perfetto traces, Chrome's JSON and SystemView traces, which it knows by their " \
	"content; - is standard input. With no file it reads the newer of perf.data and "         \
	"simulated.pb.gz. "

#endif
