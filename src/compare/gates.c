#include "compare/gates.h"

#include <math.h>

#include "base/nearest.h"
#include "base/number.h"
#include "base/text.h"
#include "compare/names.h"
#include "render/comparison_words.h"

/* A change of exactly the limit passes, however its arithmetic was rounded. */
#define ROUNDING_PERCENT 1e-9

#define LONGEST_LIST_BYTES 160 /* of names in a hint */

/* "2%", "+2 %" or "-2%". It changes the text. */
static bool parse_percent(char *text, double *out)
{
	text = text_trim(text);
	if (!text_ends_with(text, "%"))
		return false;
	text[strlen(text) - 1] = '\0';
	return number_parse_real(text_trim(*text == '+' ? text + 1 : text), out);
}

/* `copy` is of the rule's text, and is split in place. */
static bool split_rule(struct gate_rule *rule, char *copy)
{
	char *sign = NULL;
	double percent;

	/* The last, as the name of a function may have some too. */
	for (char *at = copy; (at = strpbrk(at, "<>")); at++)
		sign = at;
	if (!sign || !parse_percent(sign + 1, &percent))
		return false;
	rule->direction = *sign == '>' ? 1 : -1;
	rule->limit_percent = rule->direction * percent;
	*sign = '\0';
	rule->name = text_trim(copy);
	return *rule->name && (percent >= 0 || rule->direction < 0);
}

/* 'wall-time<5%' reads as a budget, and as a rule it would forbid only a fall. */
static enum pmuinfo_status refuse_unsigned_fall(const struct gate_rule *rule,
						struct pmuinfo_error *err)
{
	double percent = -rule->limit_percent;

	error_fill(err, PMUINFO_ERR_INVALID, 0, "--fail-if '%s' could mean a rise or a fall",
		   rule->text);
	error_hint(err,
		   "write '%s>%g%%' to fail on a greater rise, or '%s<-%g%%' on a greater fall",
		   rule->name, percent, rule->name, percent);
	return PMUINFO_ERR_INVALID;
}

static enum pmuinfo_status parse_rule(struct gate_rule *rule, const char *text, struct arena *arena,
				      struct pmuinfo_error *err)
{
	char *copy = arena_strdup(arena, text);

	if (!copy)
		return error_no_memory(err);
	rule->text = text;
	if (split_rule(rule, copy)) {
		rule->event = names_as_events(rule->name, arena);
		if (arena->failed)
			return error_no_memory(err);
		return rule->limit_percent < 0 ? refuse_unsigned_fall(rule, err) : PMUINFO_OK;
	}
	error_fill(err, PMUINFO_ERR_INVALID, 0, "--fail-if cannot read '%s'", text);
	error_hint(err, "write 'instructions>2%%' for a rise or 'ipc<-2%%' for a fall, in quotes");
	return PMUINFO_ERR_INVALID;
}

enum pmuinfo_status gate_rules_parse(struct gate_rules *rules, const struct gate_opts *opts,
				     struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;

	*rules = (struct gate_rules){ .ignore_failure = opts->ignore_failure,
				      .on_saved_results = opts->on_saved_results };
	for (size_t i = 0; !status && i < opts->rules.count; i++) {
		struct gate_rule *rule = array_push(rules);

		status = rule ? parse_rule(rule, opts->rules.items[i], &rules->arena, err)
			      : error_no_memory(err);
	}
	return status;
}

void gate_rules_release(struct gate_rules *rules)
{
	array_free(rules);
	arena_free(&rules->arena);
}

bool gate_rule_names(const struct gate_rule *rule, const char *event)
{
	return names_equal(rule->event, event) || names_equal(rule->name, event);
}

static bool is_label(const struct gate_rule *rule, const struct measure *measure,
		     struct arena *arena)
{
	return names_equal(rule->event, names_as_events(measure_label(measure, arena), arena));
}

/* A rule that names no core type is for each of them. */
static bool names_measure(const struct gate_rule *rule, const struct measure *measure,
			  struct arena *arena)
{
	struct measure any_type = *measure;

	any_type.pmu = NULL;
	return is_label(rule, &any_type, arena) || (measure->pmu && is_label(rule, measure, arena));
}

/* A region or function is covered wherever it is nested, or its work could grow there unseen. */
static bool covers(const struct gate_rule *rule, const struct measure *measure, struct arena *arena)
{
	const char *path = text_or_empty(measure->region);
	struct measure inner = *measure;

	/* What is longer than the rule is not named by it. */
	path += sub_saturating(strlen(path), strlen(rule->text));
	while (!names_measure(rule, &inner, arena)) {
		path = strchr(path, '/');
		if (!path)
			return false;
		inner.region = ++path;
	}
	return true;
}

static bool covers_any(const struct gate_rule *rule, const struct comparison *comparison,
		       struct arena *arena)
{
	array_for_each(measure, &comparison->measures)
		if (covers(rule, measure, arena))
			return true;
	return false;
}

static void hint_at_names(const struct gate_rule *rule, const struct comparison *comparison,
			  struct pmuinfo_error *err)
{
	struct nearest nearest = { .wanted = rule->name };
	struct buffer names = { 0 };
	struct arena arena = { 0 };

	array_for_each(measure, &comparison->measures) {
		const char *label = measure_label(measure, &arena);

		nearest_offer(&nearest, label);
		if (!text_equal(measure->benchmark, comparison->measures.items->benchmark))
			continue;
		buffer_separate(&names, ", ");
		buffer_add_text(&names, label);
	}
	if (names.length <= LONGEST_LIST_BYTES)
		error_hint(err, "these are: %s", buffer_text(&names));
	else if (!nearest_hint(&nearest, err))
		error_hint(err, "without --fail-if, the table shows the names");
	buffer_free(&names);
	arena_free(&arena);
}

static enum pmuinfo_status refuse_name(const struct gate_rule *rule, bool is_saved,
				       const struct comparison *comparison,
				       struct pmuinfo_error *err)
{
	error_fill(err, PMUINFO_ERR_INVALID, 0, "--fail-if names '%s', which is not measured",
		   rule->name);
	if (is_saved && gate_rule_names(rule, COUNT_DURATION))
		error_hint(err, "stat saves it if -e names " COUNT_DURATION);
	else
		hint_at_names(rule, comparison, err);
	return PMUINFO_ERR_INVALID;
}

enum pmuinfo_status gates_check_names(const struct gate_rules *rules,
				      const struct comparison *comparison,
				      struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;
	struct arena arena = { 0 };

	array_for_each(rule, rules)
		if (!status && !covers_any(rule, comparison, &arena))
			status = arena.failed ? error_no_memory(err)
					      : refuse_name(rule, rules->on_saved_results,
							    comparison, err);
	arena_free(&arena);
	return status;
}

static const char *why_no_value(const struct run_series *series, struct arena *arena)
{
	if (!series->has_rows)
		return "it is absent from the file";
	return causes_note(series->causes, arena) ?: count_status_name(series->status);
}

static const char *why_undecided(const struct measure *measure, size_t index, struct arena *arena)
{
	const struct run_series *base = measure->series.items, *other = base + index;
	const struct run_series *missing = base->summary.n ? other : base;
	const char *obstacle = other->obstacle ?: other->mismatch;

	if (!missing->summary.n)
		return arena_printf(arena, "%s has no value: %s",
				    candidate_letter((size_t)(missing - base)).text,
				    why_no_value(missing, arena));
	return obstacle ? arena_printf(arena, "between A and %s, %s", candidate_letter(index).text,
				       obstacle)
			: NULL;
}

static struct gate decide(const struct gate_rule *rule, const struct measure *measure, size_t index,
			  struct arena *arena)
{
	const struct run_series *series = &measure->series.items[index];
	struct series_words words = series_words(measure, index, false, arena);
	struct gate gate = { rule->text, GATE_UNDECIDED, why_undecided(measure, index, arena) };
	double limit = rule->limit_percent + ROUNDING_PERCENT;
	double bound = rule->direction > 0 ? series->change.high : -series->change.low;
	/* From a base of zero, any change is past any limit. */
	bool past = isnan(series->change.value) ? rule->direction * series->difference.value > 0
						: rule->direction * series->change.value > limit;
	/* Where the base may be zero, the interval has no bound in percent. */
	double most = rule->direction > 0 ? series->difference.high : -series->difference.low;
	bool is_within = !past && (isnan(bound) ? most <= 0 : bound <= limit);
	const char *remark = "";

	if (gate.reason)
		return gate;
	if (past && series->verdict != VERDICT_INDISTINCT)
		gate.outcome = GATE_FAILED;
	else if (is_within)
		gate.outcome = GATE_PASSED;
	if (series->verdict == VERDICT_UNTESTED)
		remark = ", from single runs, so noise is not ruled out; add runs";
	else if (gate.outcome == GATE_UNDECIDED)
		remark = "; too noisy to rule out a change past the limit, so add runs";
	gate.reason = arena_printf(arena, "%s changed by %s%s%s%s", candidate_letter(index).text,
				   words.change, *words.interval == '[' ? " " : "",
				   *words.interval == '[' ? words.interval : "", remark);
	return gate;
}

static bool has_failed(const struct comparison *comparison, const struct measure *measure,
		       size_t index)
{
	if (measure->benchmark)
		return causes_has(measure->series.items[index].causes, CAUSE_COMMAND_FAILED);
	return comparison->candidates.items[index].failure;
}

/* A command that crashes early looks fast. NULL if neither it nor the baseline failed. */
static const char *describe_failure(struct comparison *comparison, const struct measure *measure,
				    size_t index)
{
	size_t failed = has_failed(comparison, measure, 0) ? 0 : index;

	if (!has_failed(comparison, measure, failed))
		return NULL;
	return arena_printf(&comparison->arena,
			    "%s's command failed; --ignore-failure applies the gate anyway",
			    candidate_letter(failed).text);
}

static void apply_rule(const struct gate_rules *rules, const struct gate_rule *rule,
		       struct measure *measure, struct comparison *comparison)
{
	struct arena *arena = &comparison->arena;

	for (size_t i = 1; i < measure->series.count; i++) {
		const char *failure =
			rules->ignore_failure ? NULL : describe_failure(comparison, measure, i);
		struct gate gate = failure ? (struct gate){ rule->text, GATE_UNDECIDED, failure }
					   : decide(rule, measure, i, arena);
		struct run_series *series = &measure->series.items[i];

		gate.rule = arena_strdup(arena, gate.rule);
		gate.measure = measure;
		gate.candidate = i;
		if (gate.reason && !names_measure(rule, measure, arena))
			gate.reason =
				arena_printf(arena, "in %s, %s", measure->region, gate.reason);
		if (measure->pmu && gate.reason)
			gate.reason = arena_printf(arena, "on %s, %s", measure->pmu, gate.reason);
		if (measure->benchmark && gate.reason)
			gate.reason =
				arena_printf(arena, "for %s, %s", measure->benchmark, gate.reason);
		arena->failed |= !array_append(&comparison->gates, gate);
		series->gate = MAX(series->gate, gate.outcome);
	}
}

enum gate_outcome gates_apply(const struct gate_rules *rules, struct comparison *comparison)
{
	enum gate_outcome worst = GATE_NONE;

	array_for_each(rule, rules) {
		if (!covers_any(rule, comparison, &comparison->arena))
			worst = GATE_UNDECIDED;
		array_for_each(measure, &comparison->measures)
			if (covers(rule, measure, &comparison->arena))
				apply_rule(rules, rule, measure, comparison);
	}
	array_for_each(gate, &comparison->gates)
		worst = MAX(worst, gate->outcome);
	return worst;
}
