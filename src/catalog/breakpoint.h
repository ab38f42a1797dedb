/* mem:ADDRESS[/LENGTH][:ACCESS][:MODIFIERS], perhaps with terms between slashes after it. */
#ifndef PMUINFO_CATALOG_BREAKPOINT_H
#define PMUINFO_CATALOG_BREAKPOINT_H

#include "catalog/draft.h"

/* `text` is what follows "mem:". */
enum pmuinfo_status breakpoint_resolve(struct resolver *resolver, const char *text);

#endif
