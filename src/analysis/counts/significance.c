#include "analysis/counts/significance.h"

#include <math.h>

#include "analysis/counts/formula_match.h"
#include "analysis/counts/statistics.h"
#include "base/text.h"
#include "model/method.h"
#include "render/comparison_words.h"

static const char other_formula[] = "the formulas differ";
static const char unknown_cause[] =
	"a value has a cause that this version of pmuinfo does not know";
static const char other_ending[] = "a command was cut short, and the other ended differently";
static const char unknown_gap[] = "both values miss an unknown part of the work";
static const char other_cpu[] = "the values are from different models of CPU";

/* With runs that were saved only as means, the mean and the spread are known, but no distribution.
 */
static void pool_with_means(struct run_series *series, struct arena *arena)
{
	struct moments *all = &series->means;

	array_for_each(value, &series->values) {
		if (!isnan(*value)) {
			moments_add(all, *value, 1);
			continue;
		}
		series->status = COUNT_PARTIAL;
		causes_add(&series->causes, CAUSE_RUNS_MISSING, NULL, arena);
	}
	series->summary = summary_of_mean(all->n, all->mean, moments_stddev(all));
	series->values.count = 0;
	*all = (struct moments){ 0 };
}

static bool summarise(struct run_series *series, struct arena *arena)
{
	if (series->means.n)
		pool_with_means(series, arena);
	if (!series->values.count)
		return true;
	if (!statistics_summarise(series->values.items, series->values.count, &series->summary))
		return false;
	if (series->summary.n && series->summary.n < series->values.count) {
		series->status = COUNT_PARTIAL;
		causes_add(&series->causes, CAUSE_RUNS_MISSING, NULL, arena);
	}
	/* A saved mean may have a value that none of its runs has. */
	if (!series->summary.n && count_status_has_value(series->status)) {
		series->status = COUNT_UNDEFINED;
		series->causes = causes_of(CAUSE_ABSENT, "none of its runs has a value", arena);
	}
	return true;
}

static const char *find_obstacle(const struct run_series *base, const struct run_series *other)
{
	if (!base->summary.n || !other->summary.n)
		return "a value is missing";
	if (base->simulated != other->simulated)
		return "one value is simulated and the other measured";
	if (!text_equal(base->unit, other->unit))
		return "the units differ";
	return NULL;
}

static const char *how_cut_short(const struct run_series *series)
{
	const struct cause *cut = causes_find(series->causes, CAUSE_CUT_SHORT);

	return cut ? cause_text(*cut) : NULL;
}

static bool has_unknown_gap(const struct run_series *series)
{
	array_for_each(cause, &series->causes)
		if (cause_is_gap(cause))
			return series->status == COUNT_PARTIAL;
	return false;
}

/* Two values that lack the same, such as kernel mode, are as good as whole ones. */
static const char *find_mismatch(const struct run_series *base, const struct run_series *other,
				 struct arena *arena)
{
	const char *methods = method_difference(base->method, other->method, arena);
	bool is_partial = base->status == COUNT_PARTIAL;

	if (base->simulated && text_after(text_or_empty(methods), "environment_"))
		return arena_printf(arena,
				    "the environments differ: %s; simulate both with --fixed-env",
				    methods);
	if (methods)
		return arena_printf(arena, "the ways of measuring differ: %s", methods);
	if (!base->simulated && base->model && other->model &&
	    !text_equal(base->model, other->model))
		return other_cpu;
	if (formulas_differ(base->formula, other->formula, arena))
		return other_formula;
	if (causes_has(base->causes, CAUSE_UNKNOWN) || causes_has(other->causes, CAUSE_UNKNOWN))
		return unknown_cause;
	if (!text_equal(how_cut_short(base), how_cut_short(other)))
		return other_ending;
	if (is_partial != (other->status == COUNT_PARTIAL))
		return "one value is partial and the other is not";
	if (causes_alike(base->causes, other->causes))
		return has_unknown_gap(base) ? unknown_gap : NULL;
	if (base->simulated)
		return "the values were not simulated alike";
	return is_partial ? "the values are partial for different causes" : NULL;
}

static struct run_summary with_known_spread(const struct run_series *series)
{
	bool exact = series->simulated && series->summary.n == 1;

	return exact ? summary_of_mean(2, series->summary.mean, 0) : series->summary;
}

static void compare_series(const struct measure *measure, struct run_series *other,
			   struct arena *arena)
{
	const struct run_series *base = measure->series.items;
	bool is_never_negative =
		measure->kind == COUNT_EVENT || (base->summary.min >= 0 && other->summary.min >= 0);
	struct run_summary a = with_known_spread(base), b = with_known_spread(other);

	other->difference = other->change = (struct estimate){ NAN, NAN, NAN };
	other->obstacle = other == base ? NULL : find_obstacle(base, other);
	other->verdict = other == base ? VERDICT_BASELINE : VERDICT_INCOMPARABLE;
	if (other == base || other->obstacle)
		return;
	other->mismatch = find_mismatch(base, other, arena);
	other->difference = statistics_difference(&a, &b);
	other->change = statistics_change(&a, &b);
	if (is_never_negative && other->change.low < -100)
		other->change.low = -100;
	if (isnan(other->difference.low))
		other->verdict = VERDICT_UNTESTED;
	else if (other->difference.low > 0)
		other->verdict = VERDICT_HIGHER;
	else
		other->verdict = other->difference.high < 0 ? VERDICT_LOWER : VERDICT_INDISTINCT;
}

/* Each rank repeats by itself, so -r gives the sum of a job no spread. */
static bool is_single_job(const struct run_series *series)
{
	return series->summary.n == 1 && ((series->n_ranks > 1 && !series->is_one_rank) ||
					  causes_has(series->causes, CAUSE_RANK_MEANS));
}

static void note_unlike_series(struct comparison *comparison, const struct measure *measure,
			       size_t index)
{
	const struct run_series *base = measure->series.items, *other = base + index;
	const char *first = comparison->candidates.items[0].name;
	const char *name = comparison->candidates.items[index].name;
	const char *methods = method_difference(base->method, other->method, &comparison->arena);

	if (base->summary.n && other->summary.n && base->simulated != other->simulated)
		comparison_note(comparison,
				"'%s' was simulated and '%s' measured; such values are never "
				"compared",
				base->simulated ? first : name, base->simulated ? name : first);
	else if (methods)
		comparison_note(comparison, "'%s' and '%s' were measured in different ways: %s",
				first, name, methods);
	else if (other->mismatch == other_formula)
		comparison_note(comparison, "the formula of %s differs: %s in '%s', %s in '%s'",
				measure->event, base->formula, first, other->formula, name);
	else if (other->mismatch == unknown_cause)
		comparison_note(comparison, "in '%s' or '%s', %s", first, name, unknown_cause);
	else if (other->mismatch == unknown_gap)
		comparison_note(comparison, "in '%s' and '%s', %s; see their notes", first, name,
				unknown_gap);
	else if (other->mismatch == other_ending)
		comparison_note(
			comparison,
			"the commands of '%s' and '%s' did not end alike; see the notes on their "
			"values",
			first, name);
	else if (base->status != other->status)
		comparison_note(comparison, "the status of %s differs: %s in '%s', %s in '%s'",
				measure_label(measure, &comparison->arena),
				count_status_name(base->status), first,
				count_status_name(other->status), name);
	else if (other->mismatch && base->simulated)
		comparison_note(comparison,
				"'%s' and '%s' were not simulated alike; see the notes on their "
				"values",
				first, name);
	else if (other->mismatch && other->mismatch != other_cpu)
		comparison_note(comparison,
				"'%s' and '%s' have values that are partial for different causes; "
				"see their notes",
				first, name);
	if (other->verdict != VERDICT_UNTESTED)
		return;
	if (is_single_job(base) || is_single_job(other))
		comparison_note(
			comparison,
			"the sum of a job's ranks is one run with no known spread, so its "
			"changes may be noise; run the job several times, and join the sums "
			"with 'pmuinfo convert'");
	else
		comparison_note(comparison,
				"a single run has no known spread, so its changes have no interval "
				"and may be noise; -r repeats a command");
}

static void note_unlike_machines(struct comparison *comparison, const struct measure *measure,
				 size_t index)
{
	const struct candidate *base = comparison->candidates.items, *other = base + index;
	const struct run_series *a = measure->series.items, *b = a + index;
	const struct {
		const char *what, *base, *other;
	} facts[] = {
		{ "host", a->host ?: base->origin.host, b->host ?: other->origin.host },
		{ "model", a->model ?: base->origin.model, b->model ?: other->origin.model },
		{ "CPU", base->origin.cpu, other->origin.cpu },
		{ "kernel", base->origin.kernel, other->origin.kernel },
	};

	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		if (facts[i].base && facts[i].other && !text_equal(facts[i].base, facts[i].other))
			comparison_note(comparison,
					"the machines differ: the %s is %s in '%s', and %s in '%s'",
					facts[i].what, facts[i].base, base->name, facts[i].other,
					other->name);
	if (base->origin.n_cpus && other->origin.n_cpus &&
	    base->origin.n_cpus != other->origin.n_cpus)
		comparison_note(comparison, "the machines differ: %u CPUs in '%s', and %u in '%s'",
				base->origin.n_cpus, base->name, other->origin.n_cpus, other->name);
}

static const char *name_job(const struct run_series *series, struct arena *arena)
{
	if (series->n_ranks < 2)
		return "no parallel job";
	return text_or_empty(arena_printf(arena, "%s%u ranks", series->is_one_rank ? "one of " : "",
					  series->n_ranks));
}

static void note_unlike_jobs(struct comparison *comparison, const struct measure *measure,
			     size_t index)
{
	const struct candidate *base = comparison->candidates.items, *other = base + index;
	const char *a = name_job(measure->series.items, &comparison->arena);
	const char *b = name_job(&measure->series.items[index], &comparison->arena);

	if (!text_equal(a, b))
		comparison_note(comparison, "the jobs differ: %s in '%s', and %s in '%s'", a,
				base->name, b, other->name);
}

static void note_nothing_shared(struct comparison *comparison, size_t index)
{
	array_for_each(measure, &comparison->measures)
		if (measure->series.items[0].summary.n && measure->series.items[index].summary.n)
			return;
	comparison_note(
		comparison, "nothing was compared: no event has a value in both '%s' and '%s'",
		comparison->candidates.items[0].name, comparison->candidates.items[index].name);
}

static bool is_calls(const struct measure *measure)
{
	return measure->region && text_equal(measure->event, REGION_CALLS);
}

/* Rows of calls do not say that they are from a simulation, but repeat as its other values do. */
static void mark_simulated_calls(struct comparison *comparison, size_t index)
{
	bool any = false;

	array_for_each(measure, &comparison->measures) {
		const struct run_series *series = &measure->series.items[index];

		if (series->has_rows && count_status_has_value(series->status) &&
		    !series->simulated && !is_calls(measure))
			return;
		any |= series->simulated;
	}
	array_for_each(measure, &comparison->measures)
		measure->series.items[index].simulated |= any && is_calls(measure);
}

enum pmuinfo_status comparison_test_significance(struct comparison *comparison,
						 struct pmuinfo_error *err)
{
	if (!comparison_complete(comparison))
		return error_no_memory(err);
	for (size_t i = 0; i < comparison->candidates.count; i++)
		mark_simulated_calls(comparison, i);
	array_for_each(measure, &comparison->measures) {
		for (size_t i = 0; i < comparison->candidates.count; i++) {
			struct candidate *candidate = &comparison->candidates.items[i];
			struct run_series *series = &measure->series.items[i];

			if (!summarise(series, &comparison->arena))
				return error_no_memory(err);
			candidate->n_runs = MAX(candidate->n_runs, series->summary.n);
			compare_series(measure, series, &comparison->arena);
			if (!i || !measure->series.items->has_rows || !series->has_rows)
				continue;
			note_unlike_machines(comparison, measure, i);
			note_unlike_jobs(comparison, measure, i);
			note_unlike_series(comparison, measure, i);
		}
	}
	for (size_t i = 1; i < comparison->candidates.count; i++)
		note_nothing_shared(comparison, i);
	return comparison->arena.failed ? error_no_memory(err) : PMUINFO_OK;
}
