#include "analysis/counts/repeats.h"

#include "analysis/counts/count_key.h"
#include "base/buffer.h"
#include "base/intern.h"
#include "base/text.h"
#include "model/moments.h"

/* One row's values over the runs. */
struct series {
	const uint32_t *path; /* the numbers of its region's ancestors, and its own */
	size_t depth;
	size_t first_row;
	size_t worst_row; /* of those with a value, if there are any */
	uint32_t last_run;
	uint32_t n_rows;
	struct causes causes; /* of the runs that had a value: the first of each kind */
	struct moments values;
	struct wide whole;
	struct wide raw;
	struct wide enabled_ns;
	struct wide running_ns;
};

struct repeats {
	struct record_sink sink;
	struct record_sink *next;
	struct counts runs;
	struct intern keys;
	ARRAY(struct series) series; /* by the key's number */
	struct buffer key;
	struct intern regions;
	uint32_t n_runs;
};

static struct series *series_of_key(struct repeats *repeats)
{
	uint32_t number = INTERN_NONE;

	if (!repeats->key.failed)
		number = intern_add(&repeats->keys, repeats->key.data, repeats->key.length);
	if (number == INTERN_NONE)
		return NULL;
	return number < repeats->series.count ? &repeats->series.items[number]
					      : array_push(&repeats->series);
}

static struct series *find_series(struct repeats *repeats, const struct count *row)
{
	const char *texts[] = {
		row->event, row->beside, row->pmu, row->id, row->cgroup, row->region
	};
	const char flags[] = { (char)row->kind, (char)row->self };
	struct series *series;

	count_make_key(&repeats->key, flags, sizeof(flags), texts, ARRAY_SIZE(texts));
	/* An event that was named twice has two series, not one with twice the runs. */
	while ((series = series_of_key(repeats)) && row->run && series->last_run == row->run)
		buffer_add_char(&repeats->key, '+');
	return series;
}

static bool find_path(struct repeats *repeats, struct series *series, const char *region)
{
	size_t length = strlen(region), depth = 1;
	uint32_t *path;

	for (size_t i = 0; i < length; i++)
		depth += region[i] == '/';
	series->path = path = arena_alloc(&repeats->runs.arena, depth, sizeof(*path));
	for (size_t i = 0; path && i <= length; i++) {
		if (i < length && region[i] != '/')
			continue;
		path[series->depth] = intern_add(&repeats->regions, region, i);
		if (path[series->depth++] == INTERN_NONE)
			return false;
	}
	return path != NULL;
}

/* As the rows came, but a region that only a later run entered goes under its parent. */
static int compare_series(const void *left, const void *right)
{
	const struct series *a = left, *b = right;

	for (size_t i = 0; i < a->depth && i < b->depth; i++)
		if (a->path[i] != b->path[i])
			return COMPARE(a->path[i], b->path[i]);
	return COMPARE(a->depth, b->depth) ?: COMPARE(a->first_row, b->first_row);
}

static bool add_row(struct repeats *repeats, const struct count *row)
{
	struct series *series = find_series(repeats, row);
	size_t index = repeats->runs.rows.count;

	if (!series || !counts_add(&repeats->runs, row))
		return false;
	series->last_run = row->run;
	repeats->n_runs = MAX(repeats->n_runs, row->run);
	if (!series->n_rows++) {
		series->first_row = series->worst_row = index;
		if (row->region && !find_path(repeats, series, row->region))
			return false;
	}
	if (!count_status_has_value(row->status))
		return true;
	if (!series->values.n || row->status > repeats->runs.rows.items[series->worst_row].status)
		series->worst_row = index;
	array_for_each(cause, &row->causes)
		if (!causes_has(series->causes, cause->kind))
			causes_put(&series->causes, cause, &repeats->runs.arena);

	moments_add(&series->values, count_value(row), 1);
	series->whole = wide_add(series->whole, row->whole);
	series->raw = wide_add(series->raw, row->raw);
	series->enabled_ns = wide_add(series->enabled_ns, row->enabled_ns);
	series->running_ns = wide_add(series->running_ns, row->running_ns);
	return true;
}

static void add_absent_runs(struct repeats *repeats, struct series *series, struct count *row)
{
	struct arena *arena = &repeats->runs.arena;
	uint32_t n_absent = repeats->n_runs - series->n_rows;

	causes_add(&row->causes, CAUSE_REGION_IN_SOME_RUNS,
		   arena_printf(arena, "only %u of %u runs entered this region%s", series->n_rows,
				repeats->n_runs,
				row->kind == COUNT_EVENT ? "; the rest count as 0" : ""),
		   arena);
	series->n_rows += n_absent;
	if (count_absent_is_zero(row))
		moments_add(&series->values, 0, n_absent);
}

static struct count mean_row(struct repeats *repeats, struct series *series)
{
	struct count row = repeats->runs.rows.items[series->worst_row];
	uint32_t n;

	causes_merge(&row.causes, series->causes, &repeats->runs.arena);
	if (row.region && series->values.n && series->n_rows < repeats->n_runs)
		add_absent_runs(repeats, series, &row);
	n = (uint32_t)series->values.n;
	row.run = 0;
	row.runs = n ? n : series->n_rows;
	if (!n)
		return row;
	row.whole = wide_divide(series->whole, n);
	row.real = row.is_real
			   ? series->values.mean
			   : ((double)series->whole.high * 0x1p64 + (double)series->whole.low) / n;
	row.is_real |= row.whole * n != series->whole.low;
	row.stddev = moments_stddev(&series->values);
	row.raw = wide_divide_rounded(series->raw, n);
	row.enabled_ns = wide_divide_rounded(series->enabled_ns, n);
	row.running_ns = wide_divide_rounded(series->running_ns, n);
	if (n < series->n_rows) {
		row.status = COUNT_PARTIAL;
		causes_add(&row.causes, CAUSE_RUNS_MISSING, NULL, &repeats->runs.arena);
	}
	return row;
}

static enum pmuinfo_status repeats_put(struct record_sink *sink, const struct record *record,
				       struct pmuinfo_error *err)
{
	struct repeats *repeats = container_of(sink, struct repeats, sink);

	if (record->kind != RECORD_COUNT || record->count->has_time)
		return record_put(repeats->next, record, err);
	return add_row(repeats, record->count) ? PMUINFO_OK : error_no_memory(err);
}

static enum pmuinfo_status repeats_finish(struct record_sink *sink, struct pmuinfo_error *err)
{
	struct repeats *repeats = container_of(sink, struct repeats, sink);
	struct record record = { .kind = RECORD_COUNT };
	enum pmuinfo_status status = PMUINFO_OK;

	array_sort(&repeats->series, compare_series);
	for (size_t i = 0; !status && i < repeats->series.count; i++) {
		struct count mean = mean_row(repeats, &repeats->series.items[i]);

		record.count = &mean;
		status = repeats->runs.arena.failed ? error_no_memory(err)
						    : record_put(repeats->next, &record, err);
	}
	for (size_t i = 0; !status && i < repeats->runs.rows.count; i++) {
		record.count = &repeats->runs.rows.items[i];
		status = record_put(repeats->next, &record, err);
	}
	return status ? status : record_sink_finish(repeats->next, err);
}

static void repeats_free(struct record_sink *sink)
{
	struct repeats *repeats = container_of(sink, struct repeats, sink);

	counts_free(&repeats->runs);
	intern_free(&repeats->keys);
	intern_free(&repeats->regions);
	array_free(&repeats->series);
	buffer_free(&repeats->key);
	free(repeats);
}

enum pmuinfo_status repeats_sink_new(struct record_sink *next, struct record_sink **out,
				     struct pmuinfo_error *err)
{
	struct repeats *repeats = calloc(1, sizeof(*repeats));

	if (!repeats)
		return error_no_memory(err);
	repeats->sink = (struct record_sink){ .put = repeats_put,
					      .finish = repeats_finish,
					      .free = repeats_free };
	repeats->next = next;
	*out = &repeats->sink;
	return PMUINFO_OK;
}
