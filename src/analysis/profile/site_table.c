#include "analysis/profile/site_table.h"

#include <math.h>

#include "model/waits.h"

#define PROMINENT_PERCENT 10

/* A site has a value for each shown event, and then for the use of its lines. */
static size_t n_values(const struct event_set *set)
{
	return set->n_shown + (set->has_line_use ? ARRAY_SIZE(set->line_use) : 0);
}

static uint32_t type_of(const struct event_set *set, size_t value)
{
	return value < set->n_shown ? set->events.items[value].series->type
				    : set->line_use[value - set->n_shown];
}

static bool sum_sites(struct site_table *table, const struct event_set *set, bool by_total)
{
	struct sites *sites = &table->sites;
	bool is_labelled = site_is_from_labels(sites->grouping->kind), ok = true;
	ARRAY(uint32_t) counted = { 0 }; /* one past the last sample in each site's values */

	for (uint32_t sample = 0; ok && sample < set->profile->samples.count; sample++) {
		size_t first;

		ok = sites_load_stack(sites, sample);
		while (ok && counted.count < sites->list.count)
			ok = array_push(&counted);
		while (ok && table->values.count < sites->list.count * n_values(set))
			ok = array_push(&table->values);
		if (!ok || !counted.count)
			break;
		first = by_total ? 0 : waits_find_self(sites, sample);
		for (size_t i = is_labelled ? sites->stack.count - 1 : first;
		     i < sites->stack.count; i++) {
			uint32_t site = sites->stack.items[i];

			for (size_t k = 0; counted.items[site] <= sample && k < n_values(set); k++)
				table->values.items[site * n_values(set) + k] +=
					profile_value(set->profile, sample, type_of(set, k));
			counted.items[site] = sample + 1;
			if (!by_total)
				break;
		}
	}
	array_free(&counted);
	return ok;
}

static int compare_rows(const void *first, const void *second, void *n_events)
{
	const struct site_row *a = first, *b = second;
	int order = COMPARE(fabs(b->weight), fabs(a->weight));

	for (size_t i = 0; !order && i < *(const size_t *)n_events; i++)
		order = COMPARE(b->values[i], a->values[i]);
	return order ?: site_compare(a->site, b->site);
}

enum pmuinfo_status site_table_build(struct site_table *table, const struct profile_view *view,
				     const struct event_set *set, const struct top_options *options,
				     struct pmuinfo_error *err)
{
	size_t n_events = set->n_shown, n_ranking = event_set_n_ranking(set);

	*table = (struct site_table){ .sites = { view->profile, &view->grouping } };
	if (!sum_sites(table, set, options->by_total))
		return error_no_memory(err);
	for (size_t i = 0; i < table->sites.list.count; i++) {
		struct site_row row = { &table->sites.list.items[i],
					&table->values.items[i * n_values(set)] };
		double percent = -1; /* the largest of its shares */

		for (size_t k = 0; k < n_events; k++) {
			double value = (double)row.values[k];
			int64_t total = set->events.items[k].total;

			row.weight += k < n_ranking ? value : 0;
			if (row.values[k])
				percent = fmax(percent, fabs(top_percent(value, total ?: 1)));
		}
		row.used_percent = set->has_line_use ? top_percent((double)row.values[n_events + 1],
								   row.values[n_events])
						     : NAN;
		row.is_prominent = percent >= PROMINENT_PERCENT;
		if (percent < options->min_percent)
			table->n_omitted += percent >= 0;
		else if (!array_append(&table->rows, row))
			return error_no_memory(err);
	}
	if (table->rows.count)
		qsort_r(table->rows.items, table->rows.count, sizeof(*table->rows.items),
			compare_rows, &n_events);
	return PMUINFO_OK;
}

void site_table_limit(struct site_table *table, size_t max_rows)
{
	struct site_row *rows = table->rows.items;
	size_t n_prominent = 0, n_kept = 1, n_others;

	if (!max_rows || max_rows >= table->rows.count)
		return;
	for (size_t i = 1; i < table->rows.count; i++)
		n_prominent += rows[i].is_prominent;
	n_others = sub_saturating(max_rows - 1, n_prominent);
	for (size_t i = 1; n_kept < max_rows; i++) {
		if (!rows[i].is_prominent && !n_others)
			continue;
		n_others -= !rows[i].is_prominent;
		rows[n_kept++] = rows[i];
	}
	table->n_omitted += table->rows.count - n_kept;
	table->rows.count = n_kept;
}

void site_table_release(struct site_table *table)
{
	array_free(&table->rows);
	array_free(&table->values);
	sites_release(&table->sites);
}
