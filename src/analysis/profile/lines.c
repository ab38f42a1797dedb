#include "analysis/profile/lines.h"

#include <math.h>

#include "model/waits.h"

#define NO_CALLEE UINT32_MAX

/* What a row stands for. It has no padding. */
struct row_key {
	uint32_t function;
	uint32_t line;
	uint32_t callee; /* a site of the listing */
	uint32_t is_inlined;
};

struct summer {
	struct listing *listing;
	size_t n_ranking;
	bool by_total;
	struct grouping by_line;
	struct sites lines;		 /* its stacks have the same depth as the listing's */
	ARRAY(uint32_t) line_functions;	 /* by site of `lines` */
	struct intern function_keys;	 /* a site of the listing, and a file */
	ARRAY(uint32_t) function_counts; /* one past the last sample in each function's weight */
	struct intern row_keys;
	ARRAY(uint32_t) row_counts; /* likewise */
	struct buffer key;
	size_t self; /* the frame of the loaded stack that the sample belongs to */
};

/* The function that holds a frame of the loaded stack, which is frame `inner` of its location. */
static uint32_t find_function(struct summer *summer, size_t frame, uint32_t location, size_t inner)
{
	struct listing *listing = summer->listing;
	const struct profile *profile = summer->lines.profile;
	uint32_t site = listing->sites.stack.items[frame], number;
	struct listed_function function = {
		.file = summer->lines.list.items[summer->lines.stack.items[frame]].file,
		.binary = profile_module_path(profile, location),
	};
	size_t n_lines;
	const struct profile_line *lines = profile_lines(profile, location, &n_lines);

	buffer_set_length(&summer->key, 0);
	buffer_add(&summer->key, &site, sizeof(site));
	buffer_add_text(&summer->key, function.file);
	if (summer->key.failed)
		return INTERN_NONE;
	number = intern_add(&summer->function_keys, summer->key.data, summer->key.length);
	if (number != listing->functions.count)
		return number;
	inner = listing->grouping.no_inlines ? n_lines - 1 : inner;
	if (n_lines)
		function.start_line = profile_function(profile, lines[inner].function)->start_line;
	return array_append(&listing->functions, function) && array_push(&summer->function_counts)
		       ? number
		       : INTERN_NONE;
}

static bool add_to_row(struct summer *summer, struct row_key key, uint32_t sample)
{
	struct listing *listing = summer->listing;
	size_t n_types = listing->types.count;
	uint32_t row = intern_add(&summer->row_keys, &key, sizeof(key));

	if (row == INTERN_NONE ||
	    (row == summer->row_counts.count && !array_push(&summer->row_counts)))
		return false;
	while (listing->values.count < summer->row_counts.count * n_types)
		if (!array_push(&listing->values))
			return false;
	for (size_t i = 0; summer->row_counts.items[row] <= sample && i < n_types; i++)
		listing->values.items[row * n_types + i] +=
			profile_value(summer->lines.profile, sample, listing->types.items[i]);
	summer->row_counts.items[row] = sample + 1;
	return true;
}

static void add_weight(struct summer *summer, uint32_t function, uint32_t sample, bool is_self)
{
	struct listing *listing = summer->listing;
	double sum = 0;

	if (summer->function_counts.items[function] > sample)
		return;
	summer->function_counts.items[function] = sample + 1;
	for (size_t i = 0; i < summer->n_ranking; i++)
		sum += (double)profile_value(summer->lines.profile, sample,
					     listing->types.items[i]);
	listing->functions.items[function].weight += sum;
	listing->functions.items[function].self += is_self ? sum : 0;
}

static bool add_frame(struct summer *summer, uint32_t sample, size_t frame, uint32_t location,
		      size_t inner)
{
	uint32_t site = summer->lines.stack.items[frame];
	int64_t line = summer->lines.list.items[site].line;
	struct row_key key = {
		.line = line < 0 || line > INT32_MAX ? 0 : (uint32_t)line,
		.callee = frame ? summer->listing->sites.stack.items[frame - 1] : NO_CALLEE,
		.is_inlined = inner > 0,
	};

	/* Sites are numbered as they are first met, which is in this order too. */
	if (site == summer->line_functions.count) {
		uint32_t function = find_function(summer, frame, location, inner);

		if (function == INTERN_NONE || !array_append(&summer->line_functions, function))
			return false;
	}
	key.function = summer->line_functions.items[site];
	if (frame == summer->self || (summer->by_total && frame > summer->self))
		add_weight(summer, key.function, sample, frame == summer->self);
	return add_to_row(summer, key, sample);
}

static bool add_sample(struct summer *summer, uint32_t sample)
{
	size_t depth, frame = 0;
	const uint32_t *stack = profile_stack(summer->lines.profile, sample, &depth);

	if (!depth)
		return true;
	if (!sites_load_stack(&summer->lines, sample) ||
	    !sites_load_stack(&summer->listing->sites, sample))
		return false;
	summer->self = waits_find_self(&summer->lines, sample);
	for (size_t i = 0; i < depth; i++)
		for (size_t inner = 0; inner < summer->lines.spans[stack[i]].count; inner++)
			if (!add_frame(summer, sample, frame++, stack[i], inner))
				return false;
	return true;
}

static int compare_rows(const void *first, const void *second)
{
	const struct listing_row *a = first, *b = second;
	int order = COMPARE(a->line, b->line) ?: COMPARE(!b->callee, !a->callee);

	return order ?: COMPARE(b->values[0], a->values[0]) ?: COMPARE(a->values, b->values);
}

static int compare_functions(const void *first, const void *second)
{
	const struct listed_function *a = first, *b = second;
	int order = COMPARE(fabs(b->weight), fabs(a->weight)) ?: site_compare(a->site, b->site);

	return order ?: strcmp(a->file, b->file);
}

/* Sites and values move while they grow, so rows point to them only at the end. */
static bool make_rows(struct summer *summer)
{
	struct listing *listing = summer->listing;
	const struct site *sites = listing->sites.list.items;

	for (uint32_t i = 0; i < summer->row_keys.keys.count; i++) {
		const struct row_key *key = (const void *)intern_text(&summer->row_keys, i);
		struct listing_row row = {
			.line = key->line,
			.callee = key->callee == NO_CALLEE ? NULL : &sites[key->callee],
			.is_inlined = key->is_inlined,
			.values = &listing->values.items[i * listing->types.count],
		};

		if (!array_append(&listing->functions.items[key->function].rows, row))
			return false;
	}
	for (uint32_t i = 0; i < listing->functions.count; i++) {
		struct listed_function *function = &listing->functions.items[i];
		const uint32_t *site = (const void *)intern_text(&summer->function_keys, i);

		function->site = &sites[*site];
		qsort(function->rows.items, function->rows.count, sizeof(struct listing_row),
		      compare_rows);
	}
	if (listing->functions.count)
		qsort(listing->functions.items, listing->functions.count,
		      sizeof(struct listed_function), compare_functions);
	return true;
}

enum pmuinfo_status listing_add_up(struct listing *listing, const struct event_set *set,
				   bool no_inlines, bool by_total, struct pmuinfo_error *err)
{
	struct summer summer = {
		.listing = listing,
		.n_ranking = event_set_n_ranking(set),
		.by_total = by_total,
		.by_line = { .kind = SITE_LINE, .no_inlines = no_inlines },
		.lines = { set->profile, &summer.by_line },
	};
	bool ok = true;

	*listing = (struct listing){ .grouping.no_inlines = no_inlines,
				     .sites = { set->profile, &listing->grouping } };
	for (size_t i = 0; ok && i < set->n_shown; i++)
		ok = array_append(&listing->types, set->events.items[i].series->type) &&
		     array_append(&listing->totals, set->events.items[i].total);
	for (uint32_t sample = 0; ok && sample < set->profile->samples.count; sample++)
		ok = add_sample(&summer, sample);
	ok = ok && make_rows(&summer);

	sites_release(&summer.lines);
	array_free(&summer.line_functions);
	intern_free(&summer.function_keys);
	array_free(&summer.function_counts);
	intern_free(&summer.row_keys);
	array_free(&summer.row_counts);
	buffer_free(&summer.key);
	return ok ? PMUINFO_OK : error_no_memory(err);
}

void listing_release(struct listing *listing)
{
	array_for_each(function, &listing->functions)
		array_free(&function->rows);
	array_free(&listing->functions);
	array_free(&listing->types);
	array_free(&listing->totals);
	sites_release(&listing->sites);
	array_free(&listing->values);
	arena_free(&listing->arena);
}
