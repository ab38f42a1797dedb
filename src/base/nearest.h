/* "Did you mean": the few names that are closest to a mistyped one. */
#ifndef PMUINFO_BASE_NEAREST_H
#define PMUINFO_BASE_NEAREST_H

#include "base/error.h"

#define NEAREST_NAMES 3
#define NEAREST_NAME_SIZE 128

/* Start with { .wanted = text }. */
struct nearest {
	const char *wanted;
	size_t count;
	struct {
		char name[NEAREST_NAME_SIZE];
		unsigned int distance;
	} best[NEAREST_NAMES];
};

/* Copies the name if it is among the closest. Case is ignored, and "-_.:" are all alike. */
void nearest_offer(struct nearest *nearest, const char *name);

/* Sets the hint to "did you mean 'a' or 'b'?". False, with err untouched, if none came close. */
bool nearest_hint(const struct nearest *nearest, struct pmuinfo_error *err);

/* Whether a name has one slip in it, or two if it is long. Letters are compared as above. */
bool nearest_is_typo(const char *typed, const char *name);

#endif
