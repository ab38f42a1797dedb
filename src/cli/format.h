/* Choosing an output format by its name or by a file's extension. */
#ifndef PMUINFO_CLI_FORMAT_H
#define PMUINFO_CLI_FORMAT_H

#include "base/buffer.h"
#include "base/error.h"
#include "cli/format_table.h"

#define FORMAT_ID(id, ...) FORMAT_##id,
enum format {
	FORMAT_TABLE(FORMAT_ID, FORMAT_ID) N_FORMATS
};

/* For a use of FORMAT_TABLE() that passes over some rows. */
#define FORMAT_SKIPPED(...)

#define FORMAT_BIT(name) BIT(FORMAT_##name)

/* Those that output_table() writes. */
#define TABLE_FORMATS (FORMAT_BIT(TEXT) | FORMAT_BIT(CSV) | FORMAT_BIT(JSON) | FORMAT_BIT(MARKDOWN))

const char *format_name(enum format format);

/* True for those that would garble a terminal. */
bool format_is_binary(enum format format);

/* Where the path's extension starts, if it is that of a format, as ".pb.gz" is; or NULL. */
const char *format_extension_of(const char *path);

/* Whether the path, which may be NULL, is named for a format that is none of these. */
bool format_is_foreign(const char *path);

/* Adds the names of a set of formats, with commas. */
void format_list(uint64_t set, struct buffer *out);

/*
 * The format called `name`, else that of the path's extension, else `fallback`. Both may be NULL.
 * Fails, naming the choices, if the result is not one of `allowed`.
 */
enum pmuinfo_status format_choose(const char *name, const char *path, enum format fallback,
				  uint64_t allowed, enum format *out, struct pmuinfo_error *err);

#endif
