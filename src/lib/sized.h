/* Structs that start with their size, from programs built against an older or a newer header. */
#ifndef PMUINFO_LIB_SIZED_H
#define PMUINFO_LIB_SIZED_H

#include "base/error.h"

/* Fills ours, with zeros for what theirs lacks; theirs may be NULL. Refuses unknown options. */
enum pmuinfo_status sized_import(void *ours, size_t our_size, const void *theirs,
				 struct pmuinfo_error *err);

/* Fills theirs, but for its size, with zeros for what ours lacks. */
enum pmuinfo_status sized_export(void *theirs, const void *ours, size_t our_size,
				 struct pmuinfo_error *err);

#endif
