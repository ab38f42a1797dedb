/*
 * The symbolizer's files in the user's index folder. Each holds a few runs of bytes, and is named
 * by a key that covers all that they were made from. No failure here is an error.
 */
#ifndef PMUINFO_SYMBOL_INDEX_H
#define PMUINFO_SYMBOL_INDEX_H

#include "base/cursor.h"

#define SYMBOL_INDEX_MAX_PARTS 32
#define SYMBOL_INDEX_MAX_FILE_BYTES (64 * MIB)
/* Of all the files. The oldest are removed to make room. */
#define SYMBOL_INDEX_MAX_BYTES (256 * MIB)

/* All zeros may be unmapped. */
struct symbol_index {
	struct cursor parts[SYMBOL_INDEX_MAX_PARTS];
	size_t n_parts;
	struct cursor file; /* holds the parts, if they were mapped */
};

/* False if the user wants no index, or has no place for one. */
bool symbol_index_is_on(void);

/* Borrows the bytes. False unless they are just as they were written with that key. */
bool symbol_index_parse(struct cursor bytes, uint64_t key, struct symbol_index *out);

/* The same for the key's file, which must be this user's. */
bool symbol_index_map(uint64_t key, struct symbol_index *out);
void symbol_index_unmap(struct symbol_index *index);

void symbol_index_write(uint64_t key, const struct symbol_index *index);

#endif
