/* An ordered set of CPU, node or task numbers. All zeros is an empty set. */
#ifndef PMUINFO_BASE_IDSET_H
#define PMUINFO_BASE_IDSET_H

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"

/* The most numbers that one list may name. */
#define IDSET_MAX_PARSED 1048576

/* Ascending and distinct. Walk it with array_for_each(); release it with array_free(). */
struct idset {
	ARRAY_MEMBERS(int);
};

/* False if out of memory. */
bool idset_add(struct idset *set, int id);
bool idset_has(const struct idset *set, int id);

/* Makes it a set again, after numbers were appended in any order. */
void idset_restore_order(struct idset *set);

/* Adds the numbers of a list such as "0-3,8". An empty list adds none. */
enum pmuinfo_status idset_parse(struct idset *set, const char *list, struct pmuinfo_error *err);

/* The reverse: "0-3,8". */
void idset_format(const struct idset *set, struct buffer *buffer);

#endif
