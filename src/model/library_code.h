/* Which code is that of the standard libraries, which users look past to find their own. */
#ifndef PMUINFO_MODEL_LIBRARY_CODE_H
#define PMUINFO_MODEL_LIBRARY_CODE_H

#include "base/util.h"

/* Any of these may be NULL. A module's name has no folder. */
bool library_code_has(const char *module, const char *function, const char *file);
bool library_code_has_module(const char *name);

/* Whether the text, which may be NULL, matches one of the patterns. They end with NULL. */
bool library_code_matches(const char *text, const char *const *patterns);

#endif
