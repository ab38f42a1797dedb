#include "analysis/profile/simulation.h"

#include "base/text.h"
#include "model/method.h"
#include "simulate/events.h"

#define SIMULATED "the counts are simulated in user mode"
#define CACHES "simulated with "
#define PARTIAL "every event is partial: "
#define METHOD "simulator: "

#define UNLIKE PROFILE_WARNING "the profiles are not comparable: "

static bool is_all_simulated(const struct counts *counts)
{
	bool any = false;

	array_for_each(row, &counts->rows) {
		/* A region's calls are counted in a simulation too. */
		if (!count_status_has_value(row->status) || text_equal(row->event, REGION_CALLS))
			continue;
		if (!causes_has(row->causes, CAUSE_SIMULATED))
			return false;
		any = true;
	}
	return any;
}

bool profile_describe_simulation(struct profile *profile, const struct counts *counts)
{
	if (!is_all_simulated(counts))
		return false;
	profile_add_comment(profile, PROFILE_WARNING SIMULATED);
	array_for_each(row, &counts->rows) {
		const struct cause *caches = causes_find(row->causes, CAUSE_SIMULATED_CACHES);

		if (caches)
			profile_add_comment(profile, PROFILE_WARNING CACHES "%s",
					    text_or_empty(cause_text(*caches)));
		array_for_each(cause, &row->causes)
			if (cause->kind == CAUSE_CODE_NOT_SIMULATED)
				profile_add_comment(profile, PROFILE_WARNING PARTIAL "%s",
						    cause_text(*cause));
		if (!text_is_empty(row->method))
			profile_add_comment(profile, METHOD "%s", row->method);
	}
	return true;
}

/* A merge puts a file's name before each warning, so the key need not start the comment. */
static const char *find_fact(const struct profile *profile, const char *key)
{
	array_for_each(text, &profile->comments) {
		const char *comment = profile_text(profile, *text);
		const char *found =
			text_after(comment, PROFILE_WARNING) ? strstr(comment, key) : NULL;

		if (text_after(found ?: comment, key))
			return text_after(found ?: comment, key);
	}
	return NULL;
}

bool profile_is_simulated(const struct profile *profile)
{
	return find_fact(profile, SIMULATED);
}

enum simulation_remark simulation_remark_of(const char *warning)
{
	if (text_ends_with(warning, SIMULATED) || text_ends_with(warning, SIMULATED_ESTIMATE_NOTE))
		return SIMULATION_METHOD;
	if (strstr(warning, CACHES "caches "))
		return SIMULATION_CACHES;
	return strstr(warning, SIMULATED_NO_COHERENCE) ? SIMULATION_COHERENCE : SIMULATION_OTHER;
}

bool profile_compare_simulations(struct profile *profile, const struct profile *other)
{
	bool is_alike = false;
	struct arena arena = { 0 };
	const char *caches = find_fact(profile, CACHES), *other_caches = find_fact(other, CACHES);
	const char *methods =
		method_difference(find_fact(other, METHOD), find_fact(profile, METHOD), &arena);

	if (profile_is_simulated(profile) != profile_is_simulated(other))
		profile_add_comment(profile, UNLIKE "only some are simulated");
	else if (caches && other_caches && !text_equal(caches, other_caches))
		profile_add_comment(profile, UNLIKE "their simulated caches differ");
	else if (methods)
		profile_add_comment(profile, PROFILE_WARNING "the simulations differ: %s", methods);
	else
		is_alike = true;
	arena_free(&arena);
	return is_alike;
}
