/* Structs that start with their size, from programs built against an older or a newer header. */
#ifndef PMUINFO_LIB_SIZED_H
#define PMUINFO_LIB_SIZED_H

#include "base/error.h"

/* `first_size` is this, of the last member in the struct's first release. It never changes. */
#define SIZED_THROUGH(object, member) \
	(offsetof(__typeof__(object), member) + sizeof(__typeof__((object).member)))

/* Fills ours, with zeros for what theirs lacks; theirs may be NULL. Refuses unknown options. */
enum pmuinfo_status sized_import(void *ours, size_t our_size, size_t first_size, const void *theirs,
				 struct pmuinfo_error *err);

/* Fills theirs, but for its size, with zeros for what ours lacks. */
enum pmuinfo_status sized_export(void *theirs, const void *ours, size_t our_size, size_t first_size,
				 struct pmuinfo_error *err);

#endif
