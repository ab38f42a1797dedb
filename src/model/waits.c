#include "model/waits.h"

#include "model/library_code.h"
#include "model/sched.h"

bool waits_has_sample(const struct profile *profile, uint32_t sample)
{
	for (uint32_t type = 0; type < profile->types.count; type++)
		if (thread_time_is_wait(profile_type_name(profile, type)) &&
		    profile_value(profile, sample, type))
			return true;
	return false;
}

size_t waits_find_self(const struct sites *sites, uint32_t sample)
{
	enum site_kind kind = sites->grouping->kind;
	size_t outermost = 0;

	if (kind == SITE_FILE || kind == SITE_MODULE || !waits_has_sample(sites->profile, sample))
		return 0;
	for (size_t i = 0; i < sites->stack.count; i++) {
		const struct site *site = &sites->list.items[sites->stack.items[i]];

		if (site->is_kernel || !*site->module)
			continue;
		if (!library_code_has(site->module, site->name, site->file))
			return i;
		outermost = i;
	}
	return outermost;
}
