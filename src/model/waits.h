/* Every wait ends in the same few functions of the kernel, so it belongs to the one that asked. */
#ifndef PMUINFO_MODEL_WAITS_H
#define PMUINFO_MODEL_WAITS_H

#include "model/profile_sites.h"

bool waits_has_sample(const struct profile *profile, uint32_t sample);

/*
 * The place in the sample's stack, which is loaded, of the site whose own value the sample is. That
 * is the leaf; but for a wait, the innermost function outside the kernel and standard libraries.
 */
size_t waits_find_self(const struct sites *sites, uint32_t sample);

#endif
