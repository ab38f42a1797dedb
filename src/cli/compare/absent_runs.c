#include "cli/compare/absent_runs.h"

#include <math.h>

/* A file must not make its number of regions times its number of runs out of few rows. */
#define MOST_FILLED 10000000

static enum pmuinfo_status fill(struct absent_runs *absent, struct run_series *series,
				size_t n_runs, const struct count *row, struct pmuinfo_error *err)
{
	struct comparison *comparison = absent->comparison;
	/* Nothing was spent there, and so a metric has no value. */
	bool is_zero = row->kind == COUNT_EVENT && count_status_has_value(row->status);

	if (series->values.count >= n_runs)
		return PMUINFO_OK;
	absent->n_filled += n_runs - series->values.count;
	if (absent->n_filled > MOST_FILLED)
		return error_set(err, PMUINFO_ERR_LIMIT, 0,
				 "over %d values are missing from runs that did not enter a region",
				 MOST_FILLED);
	if (is_zero)
		comparison_note(comparison,
				"%s: some runs did not enter some regions, and count as 0 there",
				comparison->candidates.items[absent->candidate].name);
	while (series->values.count < n_runs)
		if (!array_append(&series->values, is_zero ? 0 : NAN))
			return error_no_memory(err);
	return PMUINFO_OK;
}

enum pmuinfo_status absent_runs_add(struct absent_runs *absent, const struct count *row,
				    struct pmuinfo_error *err)
{
	struct run_series *series = comparison_series(absent->comparison, absent->candidate, row);
	bool is_mean = row->runs && !row->run;
	enum pmuinfo_status status = PMUINFO_OK;

	if (!series)
		return error_no_memory(err);
	/* A run's totals come before its regions. */
	if (!is_mean && !row->region && row->kind == COUNT_EVENT)
		absent->n_runs = MAX(absent->n_runs, series->values.count + 1);
	else if (!is_mean && row->region && absent->n_runs)
		status = fill(absent, series, absent->n_runs - 1, row, err);
	return status ?: comparison_add(absent->comparison, absent->candidate, row, err);
}

enum pmuinfo_status absent_runs_finish(struct absent_runs *absent, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;

	array_for_each(measure, &absent->comparison->measures) {
		struct run_series *series;

		if (status || !measure->region || absent->candidate >= measure->series.count)
			continue;
		series = &measure->series.items[absent->candidate];
		if (series->values.count)
			status = fill(
				absent, series, absent->n_runs,
				&(struct count){ .kind = measure->kind, .status = series->status },
				err);
	}
	return status;
}
