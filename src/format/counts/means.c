#include "format/counts/means.h"

#include <math.h>

#include "base/hashmap.h"

uint64_t means_hash_row(const struct count *row, uint32_t run)
{
	const char *texts[] = { row->event, row->pmu, row->id, row->cgroup, row->region };
	const uint32_t numbers[] = {
		row->kind, row->scope, row->self, run, row->has_rank, row->rank
	};
	uint64_t hash = hash_bytes(numbers, sizeof(numbers));

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		hash = hash_u64(hash + (texts[i] ? hash_bytes(texts[i], strlen(texts[i])) : 0));
	return hash;
}

/* Meanwhile the mean's stddev holds the sum of squares. */
static void add_run(struct count *mean, double value)
{
	double deviation = value - count_value(mean);

	mean->runs++;
	mean->stddev += deviation * deviation;
}

static void finish_mean(struct count *mean, uint32_t n_runs)
{
	/* A run that never entered a region spent nothing in it. */
	if (mean->region && mean->kind == COUNT_EVENT && mean->runs < n_runs) {
		mean->stddev += count_value(mean) * count_value(mean) * (n_runs - mean->runs);
		mean->runs = n_runs;
	}
	mean->stddev = mean->runs > 1 ? sqrt(mean->stddev / (mean->runs - 1)) : 0;
}

bool means_restore(struct counts *counts)
{
	struct count *rows = counts->rows.items;
	struct hashmap totals = { 0 };
	uint32_t n_runs = 0;
	bool ok = true;

	for (size_t i = 0; ok && i < counts->rows.count; i++) {
		if (rows[i].has_time || rows[i].run)
			continue;
		rows[i].stddev = 0;
		ok = hashmap_put(&totals, means_hash_row(&rows[i], 0), i);
	}
	array_for_each(row, &counts->rows) {
		const uint64_t *index = hashmap_find(&totals, means_hash_row(row, 0));

		if (!index || !row->run || row->has_time)
			continue;
		n_runs = MAX(n_runs, row->run);
		if (!count_status_has_value(rows[*index].status))
			rows[*index].runs++;
		else if (count_status_has_value(row->status))
			add_run(&rows[*index], count_value(row));
	}
	array_for_each(row, &counts->rows)
		if (row->runs)
			finish_mean(row, n_runs);
	hashmap_free(&totals);
	return ok;
}
