/*
 * The index of one platform: its families' definitions and merged events, as they were when a key
 * was taken. A block is checked against its hash when it is read, and few need to be.
 *
 * The header points at the directory, which has an entry for each family. That points at the
 * family's definitions and at its summary, which has each event's place and its leaves' signatures.
 */
#ifndef PMUINFO_CATALOG_INDEX_FILE_H
#define PMUINFO_CATALOG_INDEX_FILE_H

#include "base/cursor.h"
#include "catalog/index/signature.h"
#include "catalog/machine/platform.h"

struct index_block {
	uint32_t offset;
	uint32_t size;
	uint64_t hash;
};

struct index_family {
	const char *kernel_name;
	bool is_from_db; /* only the definitions tell that the platform has it */
	bool has_table;
	bool has_vendor_defs;
	uint32_t n_defs;
	struct index_block defs;
	struct index_block summary;
};

/* All zeros may be released. */
struct index_file {
	struct cursor bytes;
	ARRAY(struct index_family) families; /* the generic events', then those of the platform */
	const char *path;		     /* NULL unless the bytes are a mapping of it */
	bool is_damaged;
};

/* Borrows the bytes. False if they are no index, or have another key. */
bool index_file_parse(struct index_file *file, struct cursor bytes, uint64_t key);

/* The same for a file, which is removed once it proves to be damaged. Borrows the path. */
bool index_file_map(struct index_file *file, const char *path, uint64_t key);

/* Gives back the memory of what has been read, which stays readable. */
void index_file_evict(const struct index_file *file);

void index_file_release(struct index_file *file);

/* NULL unless its platform has an index, with no known damage, that has the family. */
const struct index_family *index_family_of(const struct family *family);

/* These return false for damage and if out of memory. */
bool index_read_defs(struct index_file *file, const struct index_family *family,
		     struct arena *arena, const struct event_def **defs);

struct index_query {
	const struct signature_test *tests;
	size_t n_tests;
};

struct index_events {
	const struct catalog_event *items;
	size_t count;
};

/* The leaves that pass all tests, under their events. */
bool index_read_events(struct index_file *file, const struct index_family *family,
		       struct index_query query, struct arena *arena, struct index_events *out);

/* Whether it is certain that no event of the platform, which may have no index, starts the name. */
bool index_rules_out(const struct platform *platform, const char *name);

/* The same for one of its families. */
bool index_family_rules_out(const struct family *family, const char *name);

struct index_contents {
	const struct platform *platform; /* its families' tables are complete, or not to be kept */
	size_t first_from_db;		 /* of its families */
	size_t n_from_db;
	uint64_t key;
};

/* Fills an empty buffer. */
void index_file_write(const struct index_contents *contents, struct buffer *out);

#endif
