#include "model/event.h"

#include "base/text.h"

bool event_same_encoding(const struct event *a, const struct event *b)
{
	/* A CPU may have one code for two portable names, which the simulator tells apart. */
	if (a->portable_name && b->portable_name &&
	    !text_equal_nocase(a->portable_name, b->portable_name))
		return false;
	return strcmp(a->pmu->name, b->pmu->name) == 0 && a->most_precise == b->most_precise &&
	       memcmp(&a->attr, &b->attr, sizeof(a->attr)) == 0;
}
