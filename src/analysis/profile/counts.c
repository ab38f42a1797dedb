#include "analysis/profile/counts.h"

#include <math.h>
#include <stdio.h>

#include "analysis/profile/simulation.h"
#include "base/number.h"
#include "base/text.h"
#include "model/profile_unit.h"

#define REGION_SEPARATOR '/'
#define MAX_LABELS 10
/* Stands for a value or a sum that does not fit in 63 bits. */
#define TOO_LARGE INT64_MIN

/* A row's shape is the set of ways in which it is only a part of its event's total. */
enum {
	BY_PMU = 1 << 0,
	BY_TIME = 1 << 1,
	BY_CGROUP = 1 << 2,
	BY_RANK = 1 << 3,
	BY_RUN = 1 << 4,
	SCOPE_SHIFT = 5,
	BY_SCOPE = 7 << SCOPE_SHIFT, /* holds the scope's fineness */
	BY_REGION = 1 << 8,
	BY_SELF = 1 << 9,
	N_SHAPES = 1 << 10,
};

struct rows {
	ARRAY_MEMBERS(const struct count *);
};

/* One event, while it is added to the profile. */
struct column {
	struct profile *profile;
	const char *subject;
	const struct rows *rows;
	uint32_t type;
	double scale;
	bool is_real;
	struct {
		size_t n_rows;
		int64_t sum;
	} shapes[N_SHAPES];
	ARRAY(uint32_t) stack;
};

static unsigned int shape_of(const struct count *row)
{
	static const unsigned int fineness[] = {
		[SCOPE_NODE] = 1, [SCOPE_SOCKET] = 2,  [SCOPE_CORE] = 3,
		[SCOPE_CPU] = 4,  [SCOPE_PROCESS] = 5, [SCOPE_THREAD] = 6,
	};

	return (text_is_empty(row->pmu) ? 0 : BY_PMU) | (row->has_time ? BY_TIME : 0) |
	       (text_is_empty(row->cgroup) ? 0 : BY_CGROUP) | (row->has_rank ? BY_RANK : 0) |
	       (row->run ? BY_RUN : 0) | fineness[row->scope] << SCOPE_SHIFT |
	       (text_is_empty(row->region) ? 0 : BY_REGION) | (row->self ? BY_SELF : 0);
}

/* Whether a region's count holds those of the regions within it. */
static bool includes_children(const struct count *row)
{
	return !text_is_empty(row->region) && !row->self && !text_equal(row->event, REGION_CALLS);
}

static int64_t sum_of(int64_t a, int64_t b)
{
	int64_t sum;

	return a == TOO_LARGE || b == TOO_LARGE || add_overflows(a, b, &sum) ? TOO_LARGE : sum;
}

static int64_t value_of(const struct column *column, const struct count *row)
{
	double real = round(row->real * column->scale);
	int64_t whole;

	if (row->is_real)
		return fabs(real) < 0x1p63 ? (int64_t)real : TOO_LARGE;
	return mul_overflows(row->whole, (int64_t)column->scale, &whole) ? TOO_LARGE : whole;
}

/* Values are whole numbers, so fractions need a smaller unit. */
static void add_type(struct column *column, const struct count *row)
{
	struct profile_unit unit = profile_unit_parse(row->unit);
	const char *name = profile_base_unit(unit.quantity);
	char micro[64];

	column->scale = (double)unit.size;
	if (!name && !text_is_empty(row->unit)) {
		name = row->unit;
		if (column->is_real) {
			snprintf(micro, sizeof(micro), "micro%s", row->unit);
			name = micro;
			column->scale = 1e6;
		}
	}
	column->type = profile_add_type(column->profile, row->event, name);
}

/* A row for all runs together may be their mean, which the runs' own rows do not add up to. */
static void drop_runs_if_summarised(struct column *column)
{
	bool summarised = false;

	for (unsigned int shape = 0; shape < N_SHAPES; shape++)
		summarised |= !(shape & BY_RUN) && column->shapes[shape].n_rows;
	for (unsigned int shape = 0; summarised && shape < N_SHAPES; shape++)
		if (shape & BY_RUN)
			column->shapes[shape].n_rows = 0;
}

/* Returns the coarsest shape, whose sum is the event's total. */
static unsigned int measure_shapes(struct column *column)
{
	unsigned int coarsest = 0;

	array_for_each(item, column->rows) {
		const struct count *row = *item;
		unsigned int shape = shape_of(row);

		if (!count_status_has_value(row->status))
			continue;
		column->shapes[shape].n_rows++;
		if (!includes_children(row) || !strchr(row->region, REGION_SEPARATOR))
			column->shapes[shape].sum =
				sum_of(column->shapes[shape].sum, value_of(column, row));
	}
	drop_runs_if_summarised(column);
	while (!column->shapes[coarsest].n_rows)
		coarsest++;
	return coarsest;
}

/* Parts may exceed the total, as nested cgroups and separately scaled intervals do. */
static unsigned int finest_that_fits(const struct column *column, unsigned int coarsest)
{
	unsigned int shape = N_SHAPES - 1;

	for (; shape > coarsest; shape--) {
		size_t n_rows = column->shapes[shape].n_rows;
		int64_t rounding = column->is_real ? (int64_t)n_rows : 0;
		int64_t sum = column->shapes[shape].sum;

		if (!n_rows)
			continue;
		if (sum != TOO_LARGE && sum <= sum_of(column->shapes[coarsest].sum, rounding))
			break;
		profile_add_comment(
			column->profile,
			"%s: some detail is left out, as it adds up to more than the total",
			column->rows->items[0]->event);
	}
	return shape;
}

static size_t make_labels(struct profile *profile, const struct count *row,
			  struct profile_label *labels)
{
	const char *const texts[][2] = {
		{ "pmu", row->pmu },
		{ "scope", row->scope == SCOPE_TOTAL ? NULL : count_scope_name(row->scope) },
		{ "id", row->id },
		{ "comm", row->comm },
		{ "cgroup", row->cgroup },
		{ "host", row->has_rank ? row->host : NULL },
	};
	size_t n = 0;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (!text_is_empty(texts[i][1]))
			labels[n++] = profile_text_label(profile, texts[i][0], texts[i][1]);
	if (row->has_time)
		labels[n++] =
			profile_number_label(profile, "time", (int64_t)row->time_ns, "nanoseconds");
	if (row->run)
		labels[n++] = profile_number_label(profile, "run", row->run, "run");
	if (row->has_rank)
		labels[n++] = profile_number_label(profile, "rank", row->rank, "rank");
	return n;
}

static bool push_frame(struct column *column, const char *name)
{
	uint32_t location = profile_add_frame(column->profile, name, NULL, 0);

	return array_append(&column->stack, location);
}

static bool make_stack(struct column *column, const struct count *row)
{
	struct buffer name = { 0 };
	bool ok = true;

	column->stack.count = 0;
	if (!text_is_empty(row->region)) {
		char *separator;

		buffer_add_text(&name, row->region);
		while (ok && !name.failed && (separator = strrchr(name.data, REGION_SEPARATOR))) {
			ok = push_frame(column, separator + 1);
			*separator = '\0';
		}
		ok = ok && push_frame(column, buffer_text(&name));
	} else {
		if (row->scope != SCOPE_TOTAL) {
			buffer_printf(&name, "%s %s", count_scope_name(row->scope),
				      text_or_empty(row->id));
			if (!text_is_empty(row->comm))
				buffer_printf(&name, " (%s)", row->comm);
			ok = push_frame(column, buffer_text(&name));
		}
		ok = ok && push_frame(column, column->subject);
	}
	ok = ok && !name.failed;
	buffer_free(&name);
	return ok;
}

static void add_sample(struct column *column, size_t skipped_frames, const struct count *row,
		       int64_t value)
{
	struct profile *profile = column->profile;
	struct profile_label labels[MAX_LABELS];
	size_t n_labels = row ? make_labels(profile, row, labels) : 0;
	uint32_t sample =
		profile_add_sample(profile, column->stack.items + skipped_frames,
				   column->stack.count - skipped_frames, labels, n_labels);

	profile_add_value(profile, sample, column->type, value);
}

/* Returns true, since false is for a lack of memory. */
static bool fail_as_too_large(struct column *column)
{
	column->profile->failure = PMUINFO_ERR_LIMIT;
	return true;
}

static bool add_shape(struct column *column, unsigned int shape, int64_t rest)
{
	array_for_each(item, column->rows) {
		const struct count *row = *item;
		int64_t value;

		if (!count_status_has_value(row->status) || shape_of(row) != shape)
			continue;
		if (!make_stack(column, row))
			return false;
		value = value_of(column, row);
		if (value == TOO_LARGE)
			return fail_as_too_large(column);
		/* The rounding error goes to the first row that stays above 0 with it. */
		if (column->is_real && rest <= (int64_t)column->rows->count &&
		    sum_of(value, rest) > 0) {
			value += rest;
			rest = 0;
		}
		add_sample(column, 0, row, value);
		if (includes_children(row) && column->stack.count > 1)
			add_sample(column, 1, row, -value);
	}
	if (rest) {
		column->stack.count = 0;
		if (!push_frame(column, shape & BY_REGION ? "[outside regions]" : column->subject))
			return false;
		add_sample(column, 0, NULL, rest);
	}
	return true;
}

/* How the command ended is a warning, whatever the status. Returns the rest of the note. */
static const char *lift_endings(struct profile *profile, struct causes causes, struct arena *arena)
{
	array_for_each(cause, &causes)
		if (cause_is_ending(cause))
			profile_add_comment(profile, PROFILE_WARNING "%s",
					    text_or_empty(cause_sentence(cause, arena)));
	return causes_note(causes_without_endings(causes, arena), arena);
}

static struct causes without_simulation(struct causes causes, struct arena *arena)
{
	causes = causes_without(causes, CAUSE_SIMULATED, arena);
	causes = causes_without(causes, CAUSE_SIMULATED_CACHES, arena);
	return causes_without(causes, CAUSE_CODE_NOT_SIMULATED, arena);
}

/*
 * One comment for each status and note that occurs, since the samples cannot carry them. With
 * `all_simulated`, the profile has described the simulation already.
 */
static void add_comments(struct profile *profile, const struct rows *rows, bool has_value,
			 bool all_simulated)
{
	struct arena arena = { 0 };

	array_for_each(item, rows) {
		const struct count *row = *item;
		struct causes causes =
			all_simulated ? without_simulation(row->causes, &arena) : row->causes;
		const char *note = text_or_empty(lift_endings(profile, causes, &arena));
		bool is_missing = !count_status_has_value(row->status);
		bool is_known_partial = all_simulated && row->status == COUNT_PARTIAL &&
					causes_has(row->causes, CAUSE_CODE_NOT_SIMULATED);

		if (is_known_partial ||
		    (row->status == COUNT_SIMULATED && causes_has(row->causes, CAUSE_SIMULATED))) {
			if (*note)
				profile_add_comment(profile, PROFILE_WARNING "%s: %s", row->event,
						    note);
			continue;
		}
		profile_add_comment(profile, "%s%s: %s%s%s%s",
				    row->status == COUNT_COUNTED ? "" : PROFILE_WARNING, row->event,
				    count_status_name(row->status),
				    is_missing && has_value ? " in some parts, which are left out"
							    : "",
				    *note ? ": " : "", note);
	}
	if (arena.failed)
		profile->failure = PMUINFO_ERR_NO_MEMORY;
	arena_free(&arena);
}

static bool add_event(struct profile *profile, const struct rows *rows, const char *subject,
		      bool all_simulated)
{
	struct column column = { .profile = profile, .subject = subject, .rows = rows };
	const struct count *valued = NULL;
	unsigned int coarsest, finest;
	int64_t rest;
	bool ok;

	array_for_each(row, rows) {
		if (count_status_has_value((*row)->status)) {
			valued = *row;
			column.is_real |= valued->is_real;
		}
	}
	add_comments(profile, rows, valued, all_simulated);
	if (!valued || profile_find_type(profile, valued->event, &column.type))
		return true;

	if (!profile->default_type)
		profile->default_type = profile_add_text(profile, valued->event);
	add_type(&column, valued);
	coarsest = measure_shapes(&column);
	if ((coarsest & (BY_TIME | BY_REGION)) == BY_TIME)
		profile_add_comment(profile, PROFILE_WARNING COUNT_NO_TOTALS);
	finest = finest_that_fits(&column, coarsest);
	if (column.shapes[coarsest].sum == TOO_LARGE ||
	    sub_overflows(column.shapes[coarsest].sum, column.shapes[finest].sum, &rest))
		return fail_as_too_large(&column);
	ok = add_shape(&column, finest, rest);
	array_free(&column.stack);
	return ok;
}

static void add_metric(struct profile *profile, const struct count *row)
{
	if (shape_of(row) & ~(unsigned int)(BY_PMU | BY_RANK))
		return;
	if (!count_status_has_value(row->status))
		profile_add_comment(profile, "metric %s: %s", row->event,
				    count_status_name(row->status));
	else
		profile_add_comment(profile, "metric %s: %s%s%s (%s)", row->event,
				    number_real(count_value(row)).text,
				    text_is_empty(row->unit) ? "" : " ", text_or_empty(row->unit),
				    count_status_name(row->status));
}

enum pmuinfo_status profile_add_counts(struct profile *profile, const struct counts *counts,
				       const char *subject, struct pmuinfo_error *err)
{
	ARRAY(struct rows) events = { 0 };
	struct intern names = { 0 };
	bool all_simulated = profile_describe_simulation(profile, counts);
	bool ok = true;

	for (size_t i = 0; ok && i < counts->rows.count; i++) {
		const struct count *row = &counts->rows.items[i];
		uint32_t event;

		if (row->kind != COUNT_EVENT)
			continue;
		event = intern_add_text(&names, row->event);
		ok = event != INTERN_NONE && (event < events.count || array_push(&events)) &&
		     array_append(&events.items[event], row);
	}
	array_for_each(rows, &events) {
		ok = ok && add_event(profile, rows, text_is_empty(subject) ? "[total]" : subject,
				     all_simulated);
		array_free(rows);
	}
	array_for_each(row, &counts->rows)
		if (row->kind == COUNT_METRIC)
			add_metric(profile, row);
	array_free(&events);
	intern_free(&names);
	return ok ? profile_status(profile, err) : error_no_memory(err);
}
