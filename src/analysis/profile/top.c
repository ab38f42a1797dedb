#include "analysis/profile/top.h"

#include <math.h>

#include "model/waits.h"

double top_percent(double part, int64_t whole)
{
	return whole ? 100 * part / (double)whole : NAN;
}

static bool is_large(const struct top *top, const struct top_options *options, int64_t value,
		     int64_t base)
{
	return fabs((double)value) * 100 >= options->min_percent * fabs((double)top->total) ||
	       (base &&
		fabs((double)base) * 100 >= options->min_percent * fabs((double)top->base_total));
}

static void add_sample(struct top_row *row, const struct profile *profile,
		       const struct series *series, uint32_t sample, bool to_self)
{
	int64_t *value = to_self ? &row->value.self : &row->value.total;
	int64_t *samples = to_self ? &row->samples.self : &row->samples.total;
	int64_t *base = to_self ? &row->base.self : &row->base.total;

	*value += profile_value(profile, sample, series->type);
	if (series->has_samples)
		*samples += profile_value(profile, sample, series->samples);
	if (series->has_base)
		*base += profile_value(profile, sample, series->base);
}

/* One row for each site, by its number. */
static bool sum_sites(struct top *top, const struct series *series)
{
	struct sites *sites = &top->tree.sites;
	const struct profile *profile = sites->profile;
	ARRAY(uint32_t) counted = { 0 }; /* one past the last sample in each site's total */
	bool ok = true;

	for (uint32_t sample = 0; ok && sample < profile->samples.count; sample++) {
		size_t leaf;

		ok = sites_load_stack(sites, sample);
		while (ok && counted.count < sites->list.count)
			ok = array_push(&counted) && array_push(&top->rows);
		if (!ok || !counted.count)
			break;
		leaf = site_is_from_labels(sites->grouping->kind) ? sites->stack.count - 1 : 0;
		add_sample(
			&top->rows
				 .items[sites->stack.items[leaf ?: waits_find_self(sites, sample)]],
			profile, series, sample, true);
		for (size_t i = leaf; i < sites->stack.count; i++) {
			uint32_t site = sites->stack.items[i];

			if (counted.items[site] <= sample)
				add_sample(&top->rows.items[site], profile, series, sample, false);
			counted.items[site] = sample + 1;
		}
	}
	array_free(&counted);
	return ok;
}

static double rank(const struct top_row *row, bool by_total)
{
	return fabs(by_total ? (double)row->value.total - (double)row->base.total
			     : (double)row->value.self - (double)row->base.self);
}

static int compare_rows(const void *first, const void *second, void *context)
{
	const struct top_row *a = first, *b = second;
	bool by_total = *(const bool *)context;
	int order = COMPARE(rank(b, by_total), rank(a, by_total));

	if (!order)
		order = COMPARE(rank(b, !by_total), rank(a, !by_total));
	return order ? order : site_compare(a->site, b->site);
}

static bool build_flat(struct top *top, const struct series *series,
		       const struct top_options *options)
{
	bool by_total = options->by_total;
	size_t n_kept = 0;

	if (!sum_sites(top, series))
		return false;
	for (size_t i = 0; i < top->rows.count; i++) {
		struct top_row row = top->rows.items[i];

		row.site = &top->tree.sites.list.items[i];
		if (!row.value.total && !row.value.self && !row.base.total && !row.base.self)
			continue;
		if (by_total ? is_large(top, options, row.value.total, row.base.total)
			     : is_large(top, options, row.value.self, row.base.self))
			top->rows.items[n_kept++] = row;
		else
			top->n_omitted++;
	}
	if (n_kept)
		qsort_r(top->rows.items, n_kept, sizeof(*top->rows.items), compare_rows, &by_total);
	top->rows.count = options->max_rows ? MIN(n_kept, options->max_rows) : n_kept;
	top->n_omitted += n_kept - top->rows.count;
	return true;
}

/* In an inverted tree, only the first level has self values. */
static struct share share_of(const struct top *top, uint32_t node, size_t column)
{
	struct share share = call_tree_shares(&top->tree, node)[column];

	if (top->tree_options.inverted)
		share.self = top->tree.nodes.items[node].depth == 1 ? share.total : 0;
	return share;
}

/* Which nodes are a tree's N largest: those above a weight, and some of those that equal it. */
struct cutoff {
	double weight;
	size_t n_ties;
};

static double weight_of(const struct top *top, const struct series *series, uint32_t node)
{
	const struct share *shares = call_tree_shares(&top->tree, node);
	int64_t base = series->has_base ? shares[top->tree.n_columns - 1].total : 0;

	return fmax(fabs((double)shares[0].total), fabs((double)base));
}

static int compare_weights(const void *first, const void *second)
{
	return COMPARE(*(const double *)second, *(const double *)first);
}

static bool find_cutoff(const struct top *top, const struct series *series, size_t max_rows,
			struct cutoff *out)
{
	size_t count = top->tree.nodes.count - 1;
	double *weights;

	*out = (struct cutoff){ .weight = -1 };
	if (!max_rows || max_rows >= count)
		return true;
	weights = calloc(count, sizeof(*weights));
	if (!weights)
		return false;
	for (uint32_t i = 0; i < count; i++)
		weights[i] = weight_of(top, series, i + 1);
	qsort(weights, count, sizeof(*weights), compare_weights);
	out->weight = weights[max_rows - 1];
	for (size_t i = 0; i < max_rows; i++)
		out->n_ties += weights[i] == out->weight;
	free(weights);
	return true;
}

static bool makes_cutoff(struct cutoff *cutoff, double weight)
{
	if (weight != cutoff->weight || !cutoff->n_ties)
		return weight > cutoff->weight;
	cutoff->n_ties--;
	return true;
}

static bool list_tree(struct top *top, const struct series *series,
		      const struct top_options *options)
{
	ARRAY(size_t) path = { 0 }; /* the latest row at each depth */
	uint32_t node = CALL_TREE_ROOT;
	struct cutoff cutoff;
	bool ok = find_cutoff(top, series, options->max_rows, &cutoff), shown = true;

	while (ok && (node = call_tree_next(&top->tree, node, shown))) {
		struct top_row row = { .site = call_tree_site(&top->tree, node),
				       .depth = top->tree.nodes.items[node].depth,
				       .is_last = true,
				       .value = share_of(top, node, 0) };

		if (series->has_samples)
			row.samples = share_of(top, node, 1);
		if (series->has_base)
			row.base = share_of(top, node, top->tree.n_columns - 1);
		shown = is_large(top, options, row.value.total, row.base.total) &&
			makes_cutoff(&cutoff, weight_of(top, series, node));
		top->n_omitted += !shown;
		if (!shown)
			continue;
		if (row.depth <= path.count)
			top->rows.items[path.items[row.depth - 1]].is_last = false;
		path.count = row.depth - 1;
		ok = array_append(&path, top->rows.count) && array_append(&top->rows, row);
	}
	array_free(&path);
	return ok;
}

static enum pmuinfo_status add_column(struct top *top, uint32_t type, int64_t *total,
				      struct pmuinfo_error *err)
{
	top->types[top->tree_options.n_types++] = type;
	return profile_total(top->tree.sites.profile, type, total, err);
}

enum pmuinfo_status top_build(struct top *top, const struct profile_view *view,
			      const struct series *series, const struct top_options *options,
			      struct pmuinfo_error *err)
{
	enum pmuinfo_status status;

	*top = (struct top){
		.tree_options = { .grouping = view->grouping,
				  .types = top->types,
				  .order = CALLS_BY_TOTAL,
				  .inverted = options->layout == TOP_CALLERS },
		.tree.sites = { .profile = view->profile, .grouping = &view->grouping },
	};
	status = add_column(top, series->type, &top->total, err);
	if (!status && series->has_samples)
		status = add_column(top, series->samples, &top->n_samples, err);
	if (!status && series->has_base)
		status = add_column(top, series->base, &top->base_total, err);
	if (status)
		return status;
	if (options->layout == TOP_FLAT)
		return build_flat(top, series, options) ? PMUINFO_OK : error_no_memory(err);

	status = call_tree_build(&top->tree, view->profile, &top->tree_options, err);
	return status || list_tree(top, series, options) ? status : error_no_memory(err);
}

void top_release(struct top *top)
{
	array_free(&top->rows);
	call_tree_release(&top->tree);
}
