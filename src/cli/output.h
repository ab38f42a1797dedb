/* Where a command's result goes, and in what format: -o, --format and --columns. */
#ifndef PMUINFO_CLI_OUTPUT_H
#define PMUINFO_CLI_OUTPUT_H

#include "cli/args.h"
#include "host/io/audience.h"
#include "host/io/outfile.h"
#include "report/writer.h"

/* All zeros may be released. */
struct output {
	const char *path; /* NULL for the command's own standard stream */
	enum format format;
	const char *columns; /* NULL for all */
	bool to_stderr;	     /* with no path, the stream is standard error */
	bool is_misnamed;    /* its extension promises a format that pmuinfo does not write */
	struct audience audience;

	/* Once open. */
	struct outfile *file;
	FILE *stream;
	struct terminal terminal;
	struct result result; /* see output_result() */
};

/* What the user said. NULL is the default. */
struct output_choice {
	const char *path;
	const char *format;
	const char *columns;
	bool has_dialect; /* another option, such as stat's -x, will set the format */
};

/* Touches no file. The output is all zeros but for its audience, and may change until it opens. */
enum pmuinfo_status output_init(struct output *output, const struct command *command,
				const struct output_choice *choice, enum format fallback,
				struct pmuinfo_error *err);

void output_warn_of_name(const struct output *output);

/* Fails on --columns unless the format is CSV or JSON. For results that are no plain table. */
enum pmuinfo_status output_check_takes_columns(const struct output *output,
					       struct pmuinfo_error *err);

/* `flags` are those of outfile_open(). A binary format is refused a terminal. */
enum pmuinfo_status output_open(struct output *output, unsigned int flags,
				struct pmuinfo_error *err);

/* An open output, as src/report takes it. */
struct document output_document(const struct output *output);

/* The same, as a writer takes it. It lives in the output, and borrows the options. */
struct result *output_result(struct output *output, const struct report_options *options);

/* Writes one table as text, CSV, Markdown, or JSON: an array with an object for each row. */
enum pmuinfo_status output_table(struct output *output, const struct table *table,
				 struct pmuinfo_error *err);

/*
 * As outfile_flush() and outfile_commit(). Under OUTFILE_KEEP, what could not be written is printed
 * on standard error, or saved elsewhere.
 */
enum pmuinfo_status output_flush(struct output *output, struct pmuinfo_error *err);
enum pmuinfo_status output_commit(struct output *output, struct pmuinfo_error *err);

/* Discards what was not committed. */
void output_release(struct output *output);

#endif
