/* Every output format, in the order of the help text. */
#ifndef PMUINFO_CLI_FORMAT_TABLE_H
#define PMUINFO_CLI_FORMAT_TABLE_H

/*
 * A row defines FORMAT_ID, and gives the name for --format, the extensions that imply it, and
 * whether it would garble a terminal. For a format that convert writes, it ends by declaring the
 * list of `struct result` (cli/pipeline.h) that says how. Only pmuinfo-analyze links those.
 */
/* clang-format off */
#define FORMAT_TABLE(OTHER, CONVERTED) \
	OTHER(TEXT,             "text",         ".txt",          false) \
	CONVERTED(CSV,          "csv",          ".csv",          false, convert_to_table) \
	CONVERTED(JSON,         "json",         ".json",         false, convert_to_table) \
	OTHER(MARKDOWN,         "markdown",     ".md",           false) \
	CONVERTED(HTML,         "html",         ".html",         false, convert_to_html) \
	CONVERTED(PPROF,        "pprof",        ".pb.gz .pprof", true,  convert_to_pprof) \
	CONVERTED(PPROF_JSON,   "pprof-json",   "",              false, convert_to_pprof_json) \
	CONVERTED(FOLDED,       "folded",       ".folded",       false, convert_to_folded) \
	CONVERTED(PERF_DATA,    "perf-data",    ".data",         true,  convert_to_perf_data) \
	CONVERTED(PERF_CSV,     "perf-csv",     "",              false, convert_to_perf_stat) \
	CONVERTED(PERF_JSONL,   "perf-jsonl",   "",              false, convert_to_perf_stat) \
	CONVERTED(PERFETTO,     "perfetto",     ".pftrace",      true,  convert_to_timeline) \
	CONVERTED(CHROME_JSON,  "chrome-json",  "",              false, convert_to_timeline) \
	CONVERTED(SYSVIEW_JSON, "sysview-json", "",              false, convert_to_sysview_json) \
	OTHER(C,                "c",            ".h",            false) \
	OTHER(PMU_EVENTS,       "pmu-events",   "",              false) \
	OTHER(PROMETHEUS,       "prometheus",   ".prom",         false) \
	CONVERTED(SQLITE,       "sqlite",       ".sqlite",       true,  convert_to_sqlite)
/* clang-format on */

#endif
