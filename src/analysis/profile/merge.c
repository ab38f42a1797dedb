#include "analysis/profile/merge.h"

#include "analysis/profile/copy.h"
#include "analysis/profile/samples.h"
#include "analysis/profile/simulation.h"
#include "base/text.h"
#include "model/profile_unit.h"

#define NO_TYPE UINT32_MAX

/* Where the values of one type go. */
struct route {
	uint32_t type;
	int64_t factor;
};

static int64_t times(struct profile *profile, int64_t value, int64_t factor)
{
	if (mul_overflows(value, factor, &value))
		profile->failure = PMUINFO_ERR_LIMIT;
	return value;
}

static bool is_plain_number(const char *unit)
{
	return text_equal(unit, "count") || text_equal(unit, PROFILE_MILLIONTHS);
}

/* Among the units that it can be converted to. */
static int64_t size_of_unit(const char *unit)
{
	return text_equal_nocase(unit, "count") ? PROFILE_MILLION : profile_unit_parse(unit).size;
}

static bool is_convertible(const char *unit, const char *other)
{
	enum quantity quantity = profile_unit_parse(unit).quantity;

	if (is_plain_number(unit) && is_plain_number(other))
		return true;
	return quantity == QUANTITY_OTHER ? text_equal_nocase(unit, other)
					  : quantity == profile_unit_parse(other).quantity;
}

/*
 * Skips the modifiers that leave what is measured as it is: the precision, and the "host only" that
 * perf adds by itself. `modifiers` is where those of the name start, if it has any.
 */
static const char *skip_neutral_modifiers(const char *at, const char *modifiers)
{
	if (at == modifiers && strspn(at + 1, "pPH") == strcspn(at + 1, "_"))
		at++;
	return modifiers && at > modifiers && !memchr(modifiers, '_', (size_t)(at - modifiers))
		       ? at + strspn(at, "pPH")
		       : at;
}

static const char *find_modifiers(const char *name)
{
	const char *colon = strrchr(name, ':');
	const char *rest = colon ? colon + 1 + strspn(colon + 1, "ukhIGHpPSDWe") : NULL;

	return rest && (!*rest || text_equal(rest, PROFILE_SAMPLES_SUFFIX)) ? colon : NULL;
}

/* As "cycles:P" and "cycles" are, or "cycles:uppp_samples" and "cycles:u_samples". */
static bool is_same_event(const char *a, const char *b)
{
	const char *a_modifiers = find_modifiers(a), *b_modifiers = find_modifiers(b);

	for (;; a++, b++) {
		a = skip_neutral_modifiers(a, a_modifiers);
		b = skip_neutral_modifiers(b, b_modifiers);
		if (*a != *b || !*a)
			return *a == *b;
	}
}

/* The only type of `profile` for the event of `type` of `other`, however sampled; or NO_TYPE. */
static uint32_t find_same_event(const struct profile *profile, const struct profile *other,
				uint32_t type)
{
	uint32_t found = NO_TYPE;

	for (uint32_t match = 0; match < profile->types.count; match++) {
		if (!is_same_event(profile_type_name(profile, match),
				   profile_type_name(other, type)) ||
		    !is_convertible(profile_type_unit(profile, match),
				    profile_type_unit(other, type)))
			continue;
		if (found != NO_TYPE)
			return NO_TYPE;
		found = match;
	}
	return found;
}

static uint32_t find_by_name(const struct profile *profile, const struct profile *other,
			     uint32_t type)
{
	size_t count = profile->types.count;

	/* The same place is tried first, which is quick, and right for types that share a name. */
	for (size_t i = 0; i < count; i++) {
		uint32_t match = (uint32_t)((type + i) % count);

		if (text_equal(profile_type_name(profile, match), profile_type_name(other, type)) &&
		    is_convertible(profile_type_unit(profile, match),
				   profile_type_unit(other, type)))
			return match;
	}
	/* An event that was sampled with two sets of modifiers must not be added to itself. */
	return find_same_event(other, other, type) == type ? find_same_event(profile, other, type)
							   : NO_TYPE;
}

/* The type of `profile` that holds the same thing as `type` of `other`, or NO_TYPE. */
static uint32_t find_match(const struct profile *profile, const struct profile *other,
			   uint32_t type)
{
	uint32_t weight = NO_TYPE, samples;

	/* A number of samples goes with its event, as its name depends on the other events. */
	if (type + 1 < other->types.count && profile_find_samples_type(other, type + 1, &samples) &&
	    samples == type)
		weight = find_by_name(profile, other, type + 1);
	if (weight != NO_TYPE && profile_find_samples_type(profile, weight, &samples) &&
	    is_convertible(profile_type_unit(profile, samples), profile_type_unit(other, type)))
		return samples;
	return find_by_name(profile, other, type);
}

/* Moves `type` to the smaller of its unit and this one. Returns the factor for the latter. */
static int64_t share_unit(struct profile *profile, uint32_t type, const char *unit)
{
	struct profile_type *column = &profile->types.items[type];
	int64_t ours = size_of_unit(profile_type_unit(profile, type));
	int64_t theirs = size_of_unit(unit);

	if (theirs >= ours)
		return theirs / ours;
	array_for_each(value, &column->values)
		*value = times(profile, *value, ours / theirs);
	column->unit = profile_add_text(profile, unit);
	return 1;
}

static void add_samples(struct profile_copy *copy, const struct route *routes)
{
	const struct profile *from = copy->from;
	struct profile *to = copy->to;

	for (uint32_t i = 0; i < from->samples.count && !to->failure; i++) {
		uint32_t sample = profile_copy_sample(copy, i);

		for (uint32_t type = 0; type < from->types.count; type++)
			if (routes[type].type != NO_TYPE)
				profile_add_value(to, sample, routes[type].type,
						  times(to, profile_value(from, i, type),
							routes[type].factor));
	}
}

/* How profiles were simulated is said once, without a name, as long as they are alike. */
static void add_warning(struct profile *profile, const char *name, const char *warning,
			bool is_alike)
{
	if (!name || (is_alike && simulation_remark_of(warning) != SIMULATION_OTHER) ||
	    text_after(text_or_empty(text_after(warning, name)), ":"))
		profile_add_comment(profile, PROFILE_WARNING "%s", warning);
	else
		profile_add_comment(profile, PROFILE_WARNING "%s: %s", name, warning);
}

static void add_comments(struct profile *to, const struct profile *from, const char *name,
			 bool is_alike)
{
	array_for_each(text, &from->comments) {
		const char *comment = profile_text(from, *text);

		if (text_after(comment, PROFILE_WARNING))
			add_warning(to, name, text_after(comment, PROFILE_WARNING), is_alike);
		else
			profile_add_comment(to, "%s", comment);
	}
}

static enum pmuinfo_status check_types(const struct profile *to, const struct profile *from,
				       struct pmuinfo_error *err)
{
	uint32_t ours, theirs;

	if (!to->types.count || !from->types.count)
		return PMUINFO_OK;
	ours = profile_default_type(to);
	theirs = profile_default_type(from);
	if (find_match(to, from, theirs) != NO_TYPE || find_match(from, to, ours) != NO_TYPE)
		return PMUINFO_OK;
	return error_set(err, PMUINFO_ERR_INVALID, 0,
			 "it measures '%s' (%s), which cannot be combined with '%s' (%s)",
			 profile_type_name(from, theirs), profile_type_unit(from, theirs),
			 profile_type_name(to, ours), profile_type_unit(to, ours));
}

static void warn_incomplete(struct profile *profile, uint32_t type)
{
	profile_add_comment(profile, PROFILE_WARNING PROFILE_MERGE_WARNING "'%s'",
			    profile_type_name(profile, type));
}

static void route_merge(struct profile_copy *copy, struct route *routes)
{
	const struct profile *from = copy->from;
	struct profile *to = copy->to;
	bool is_first = !to->types.count;

	for (uint32_t type = 0; type < to->types.count; type++)
		if (find_match(from, to, type) == NO_TYPE)
			warn_incomplete(to, type);
	for (uint32_t type = 0; type < from->types.count && !to->failure; type++) {
		const char *unit = profile_type_unit(from, type);
		uint32_t match = is_first ? NO_TYPE : find_match(to, from, type);

		if (match == NO_TYPE) {
			uint32_t name = profile_copy_text(copy, from->types.items[type].name);

			match = profile_append_type(to, name, profile_add_text(to, unit));
			if (to->failure)
				return;
			if (!is_first)
				warn_incomplete(to, match);
		}
		routes[type] = (struct route){ match, share_unit(to, match, unit) };
	}
}

static void route_base(struct profile_copy *copy, struct route *routes, bool *has_base)
{
	struct profile *to = copy->to;
	uint32_t n_types = (uint32_t)to->types.count;

	memset(has_base, 0, n_types * sizeof(*has_base));
	for (uint32_t type = 0; type < copy->from->types.count; type++) {
		uint32_t match = find_match(to, copy->from, type);

		routes[type].type = NO_TYPE;
		if (match == NO_TYPE || has_base[match])
			continue;
		has_base[match] = true;
		routes[type].type = match + n_types;
		routes[type].factor = share_unit(to, match, profile_type_unit(copy->from, type));
	}
	for (uint32_t type = 0; type < n_types; type++)
		profile_append_type(to, to->types.items[type].name, to->types.items[type].unit);
}

/* `has_base` is NULL for a merge. */
static enum pmuinfo_status combine(struct profile *to, const struct profile *from, const char *name,
				   bool *has_base, struct pmuinfo_error *err)
{
	struct profile_copy copy = profile_copy_of(to, from);
	struct route *routes = calloc(from->types.count + 1, sizeof(*routes));
	enum pmuinfo_status status = routes ? check_types(to, from, err) : error_no_memory(err);

	if (!status) {
		bool is_alike = !to->types.count || !from->types.count ||
				profile_compare_simulations(to, from);
		const char *warning;
		size_t position = 0;

		if (has_base) {
			route_base(&copy, routes, has_base);
			while ((warning = profile_next_warning(from, &position)))
				add_warning(to, name, warning, is_alike);
		} else {
			route_merge(&copy, routes);
			profile_copy_header(&copy);
			add_comments(to, from, name, is_alike);
		}
		add_samples(&copy, routes);
		status = profile_status(to, err);
	}
	if (status && name)
		error_prefix(err, "%s", name);
	profile_copy_release(&copy);
	free(routes);
	return status;
}

enum pmuinfo_status profile_merge(struct profile *to, const struct profile *from, const char *name,
				  struct pmuinfo_error *err)
{
	return combine(to, from, name, NULL, err);
}

enum pmuinfo_status profile_add_base(struct profile *profile, const struct profile *base,
				     const char *name, bool *has_base, struct pmuinfo_error *err)
{
	return combine(profile, base, name, has_base, err);
}
