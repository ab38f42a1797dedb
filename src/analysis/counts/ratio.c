#include "analysis/counts/ratio.h"

#include "base/buffer.h"
#include "base/text.h"
#include "catalog/machine/generic.h"
#include "metric/formula.h"
#include "metric/lex.h"

/* A row of pmu-db/metrics.csv that has a caption. */
struct rule {
	const char *name;
	const char *models; /* with a space before and after each */
	const char *formula;
	double scale;
	const char *unit;
	const char *caption; /* -x gives it too, where scripts look for perf's words */
	const char *numerator;
	const char *denominator;
};

static const struct rule rules[] = {
#include "analysis/counts/ratio_defs.inc"
	/* For any other event, so it is no metric of pmu-db. */
	{ "rate", "", "events / task-clock", 1e9, "/sec" },
};

static const struct rule *const rate = &rules[ARRAY_SIZE(rules) - 1];

struct pairing {
	const struct rule *rule; /* NULL for none */
	size_t denominator;	 /* a request, or RATIO_PER_ELAPSED */
	const char *formula;
	const char *numbered_name; /* in place of the rule's, or NULL */
};

struct ratios {
	struct pairing *pairings; /* by request */
	/* By rule, compiled when first needed. The inputs are the numerator and the denominator. */
	struct formula *formulas[ARRAY_SIZE(rules)];
	bool has_rates;
	struct arena arena;
};

static struct formula_source find_no_metric(struct formula_context *context UNUSED,
					    const char *name UNUSED)
{
	return (struct formula_source){ 0 };
}

static bool is_generic_name(struct formula_context *context UNUSED, const char *name)
{
	return generic_find(name) != NULL;
}

/* The only fact that these formulas need: duration_time stands for seconds. */
static enum pmuinfo_status ask_unit(struct formula_context *context UNUSED,
				    enum formula_fact fact UNUSED, const char *event, double *out,
				    struct pmuinfo_error *err UNUSED)
{
	*out = text_equal(event, COUNT_DURATION) ? (double)NS_PER_S : 1;
	return PMUINFO_OK;
}

/* Running out of memory shows in the arena. */
static struct formula *compile(struct ratios *ratios, const struct rule *rule)
{
	struct formula_context context = { find_no_metric, is_generic_name, ask_unit };
	struct formula **formula = &ratios->formulas[rule - rules];

	if (!*formula && formula_compile((struct formula_source){ rule->formula }, rule->scale,
					 &context, formula, NULL))
		ratios->arena.failed = true;
	return *formula;
}

static void release(struct ratios *ratios)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		formula_free(ratios->formulas[i]);
	arena_free(&ratios->arena);
}

/* The rule for the CPUs in use, which is the only one over the elapsed time. */
static const struct rule *cpu_use(void)
{
	const struct rule *rule = rules;

	while (!text_equal(rule->denominator, COUNT_DURATION))
		rule++;
	return rule;
}

static bool is_clock(const struct event *event)
{
	return event->pmu->kind != PMU_TOOL && event_attr_is_clock(&event->attr);
}

/* Its name in the rules, where task-clock stands for either clock. NULL if it is not generic. */
static const char *generic_name(const struct event *event)
{
	const struct generic_event *generic;

	if (is_clock(event))
		return "task-clock";
	if (event->pmu->kind == PMU_TOOL)
		return NULL;
	/* A hybrid CPU's core type is in the upper half. */
	generic = event->by_alias
			  ? generic_find_code(event->generic_type, event->generic_config)
			  : generic_find_code(event->attr.type, (uint32_t)event->attr.config);
	return generic ? generic->name : NULL;
}

static bool is_for_model(const struct rule *rule, const char *model)
{
	const char *at = model ? strstr(rule->models, model) : NULL;

	while (at && (at[-1] != ' ' || at[strlen(model)] != ' '))
		at = strstr(at + 1, model);
	return at || text_equal(rule->models, " * ");
}

static bool have_same_pmus(const struct request *a, const struct request *b)
{
	for (size_t i = 0; i < MIN(a->n_events, b->n_events); i++)
		if (a->events[i].pmu != b->events[i].pmu)
			return false;
	return a->n_events == b->n_events;
}

/* In the same modes and on the same kinds of core. A clock runs in every mode, on all of them. */
static bool are_comparable(const struct request *numerator, const struct request *denominator)
{
	const struct event *a = numerator->events, *b = denominator->events;

	if (is_clock(b))
		return !a->modes_given && numerator->n_events >= a->pmu->n_core_types;
	return a->attr.exclude_user == b->attr.exclude_user &&
	       a->attr.exclude_kernel == b->attr.exclude_kernel &&
	       have_same_pmus(numerator, denominator);
}

static struct pairing find_named(const struct requests *requests, const struct request *request)
{
	const char *name = generic_name(request->events);

	for (const struct rule *rule = rules; name && rule < rate; rule++) {
		if (!text_equal(rule->numerator, name) ||
		    !is_for_model(rule, request->events->pmu->model))
			continue;
		array_for_each(other, requests)
			if (text_equal(rule->denominator, generic_name(other->events)) &&
			    are_comparable(request, other))
				return (struct pairing){ rule, (size_t)(other - requests->items) };
	}
	return (struct pairing){ 0 };
}

/* As in perf, a rate is per second of CPU time, and so needs a clock. */
static struct pairing find_unnamed(const struct requests *requests, const struct event *event,
				   size_t clock)
{
	if (is_clock(event))
		return (struct pairing){ cpu_use(), RATIO_PER_ELAPSED };
	if (clock < requests->count && !event->unit && event->pmu->kind != PMU_UNCORE)
		return (struct pairing){ rate, clock };
	return (struct pairing){ 0 };
}

/* The rule's formula over the rows of these labels. */
static const char *spell_formula(struct ratios *ratios, const struct rule *rule,
				 const char *numerator, const char *denominator)
{
	struct formula *formula = compile(ratios, rule);
	const char *copy;
	char *text;

	if (!formula || !formula_label_input(formula, 0, numerator) ||
	    !formula_label_input(formula, 1, denominator) || formula_text(formula, &text, NULL)) {
		ratios->arena.failed = true;
		return NULL;
	}
	copy = arena_strdup(&ratios->arena, text);
	free(text);
	return copy;
}

static void pair_requests(struct ratios *ratios, const struct requests *requests)
{
	size_t clock = 0;

	while (clock < requests->count && !is_clock(requests->items[clock].events))
		clock++;
	if (ratios->has_rates && clock < requests->count) {
		compile(ratios, rate);
		compile(ratios, cpu_use());
	}
	for (size_t i = 0; i < requests->count; i++) {
		const struct request *request = &requests->items[i];
		struct pairing *pairing = &ratios->pairings[i];

		*pairing = find_named(requests, request);
		if (pairing->rule)
			pairing->formula =
				spell_formula(ratios, pairing->rule, request->name,
					      requests->items[pairing->denominator].name);
		else if (ratios->has_rates)
			*pairing = find_unnamed(requests, request->events, clock);
	}
}

/* Files tell rows apart by name, so the second IPC is "ipc#2", as a repeated event would be. */
static void number_namesakes(struct ratios *ratios, size_t n_requests)
{
	for (size_t i = 0; i < n_requests; i++) {
		struct pairing *pairing = &ratios->pairings[i];
		size_t number = 1;

		for (size_t j = 0; pairing->formula && j < i; j++) {
			const struct rule *earlier = ratios->pairings[j].rule;

			number += earlier && text_equal(earlier->name, pairing->rule->name);
		}
		if (number > 1)
			pairing->numbered_name =
				arena_printf(&ratios->arena, "%s#%zu", pairing->rule->name, number);
	}
}

enum pmuinfo_status ratios_new(const struct requests *requests, enum ratio_choice choice,
			       struct ratios **out, struct pmuinfo_error *err)
{
	struct ratios *ratios = calloc(1, sizeof(*ratios));

	if (!ratios)
		return error_no_memory(err);
	ratios->pairings = arena_alloc(&ratios->arena, requests->count, sizeof(*ratios->pairings));
	ratios->has_rates = choice == RATIOS_ALL;
	if (ratios->pairings && choice != RATIOS_NONE) {
		pair_requests(ratios, requests);
		number_namesakes(ratios, requests->count);
	}
	if (ratios->arena.failed) {
		ratios_free(ratios);
		return error_no_memory(err);
	}
	*out = ratios;
	return PMUINFO_OK;
}

void ratios_free(struct ratios *ratios)
{
	if (!ratios)
		return;
	release(ratios);
	free(ratios);
}

static bool has_value(const struct count *row)
{
	return row->event && count_status_has_value(row->status);
}

static struct causes choose_causes(const struct count *a, const struct count *b)
{
	static const struct cause apart[] = { { CAUSE_NOT_GROUPED,
						"its events were not counted in one group" },
					      { CAUSE_MULTIPLEXED } };
	const struct count *worse = a->status >= b->status ? a : b;

	if (worse->status > COUNT_SCALED)
		return worse->causes;
	/* The events of one group share their times. A clock, which has a unit, never stops. */
	if (!b->unit && (a->enabled_ns != b->enabled_ns || a->running_ns != b->running_ns))
		return (struct causes){ apart, worse->status == COUNT_SCALED ? 2 : 1 };
	return causes_only(worse->status == COUNT_SCALED ? CAUSE_MULTIPLEXED : CAUSE_NONE);
}

size_t ratios_denominator(const struct ratios *ratios, size_t request)
{
	const struct pairing *pairing = &ratios->pairings[request];

	return pairing->rule ? pairing->denominator : RATIO_PER_ELAPSED;
}

static bool compute(const struct ratios *ratios, const struct pairing *pairing,
		    const struct count *a, const struct count *b, struct count *out)
{
	const double inputs[] = { count_value(a), count_value(b) };

	if (!pairing->rule || !has_value(a) || !has_value(b))
		return false;
	*out = *a;
	out->event = pairing->numbered_name ?: pairing->rule->name;
	out->kind = COUNT_METRIC;
	out->beside = a->event;
	out->unit = text_or_null(pairing->rule->unit);
	out->caption = pairing->rule->caption;
	out->formula = pairing->formula;
	out->has_reading = out->has_times = false;
	out->is_real = true;
	out->status = count_status_worst(a->status, b->status);
	out->causes = choose_causes(a, b);
	if (formula_evaluate(ratios->formulas[pairing->rule - rules], inputs, &out->real)) {
		out->status = COUNT_UNDEFINED;
		out->causes = causes_only(CAUSE_DIVISION_BY_ZERO);
	}
	return true;
}

bool ratios_compute(const struct ratios *ratios, size_t request, const struct count *a,
		    const struct count *b, struct count *out)
{
	const struct pairing *pairing = &ratios->pairings[request];

	/* A clock runs in kernel mode too, so user-mode cycles over it are only a rate. */
	if (pairing->formula && b->unit && count_is_partial_for(a, CAUSE_NO_KERNEL_MODE))
		return ratios->has_rates && compute(ratios, &(struct pairing){ rate }, a, b, out);
	return compute(ratios, pairing, a, b, out);
}

static bool is_named_for(const struct count *row, const struct rule *rule)
{
	const char *rest = text_after(row->event, rule->name);

	return rest && (!*rest || *rest == '#');
}

/* A metric that was asked for may have a rule's name, but then does not follow its numerator. */
static const struct rule *find_saved_rule(const struct count *event, const struct count *next)
{
	const struct rule *rule = rules;
	struct buffer start = { 0 };
	bool follows;

	if (event->kind != COUNT_EVENT || next->kind != COUNT_METRIC || !next->formula)
		return NULL;
	while (!is_named_for(next, rule))
		if (++rule == rate)
			return NULL;
	lexer_spell_name(&start, event->event);
	buffer_add_text(&start, " / ");
	follows = rule != cpu_use() && !start.failed && text_after(next->formula, start.data) &&
		  text_equal(event->id, next->id) && text_equal(event->region, next->region) &&
		  text_equal(event->pmu, next->pmu);
	buffer_free(&start);
	return follows ? rule : NULL;
}

static bool is_total(const struct count *row)
{
	return row->kind == COUNT_EVENT && row->scope == SCOPE_TOTAL && !row->cgroup &&
	       !row->region && !row->pmu && has_value(row);
}

static bool is_saved_clock(const struct count *row)
{
	return text_after(row->event, "task-clock") || text_after(row->event, "cpu-clock");
}

/* A file does not say what is an uncore event, but those do not share the clock's time. */
static bool shares_time(const struct count *row, const struct count *clock)
{
	return row->has_times && MAX(row->enabled_ns, clock->enabled_ns) / 100 * 99 <=
					 MIN(row->enabled_ns, clock->enabled_ns);
}

static bool compute_unnamed(const struct ratios *ratios, const struct count *row,
			    const struct count *clock, const struct count *elapsed,
			    struct count *out)
{
	struct pairing pairing = { is_saved_clock(row) ? cpu_use() : rate };
	const struct count *other = is_saved_clock(row) ? elapsed : clock;

	if (!other || !is_total(row) || row->run != other->run ||
	    (pairing.rule == rate && (row->unit || !shares_time(row, clock))))
		return false;
	return compute(ratios, &pairing, row, other, out);
}

enum pmuinfo_status ratios_send_saved(const struct counts *saved, struct record_sink *sink,
				      struct pmuinfo_error *err)
{
	const struct count *clock = NULL, *elapsed = NULL, *rows = saved->rows.items;
	struct ratios ratios = { 0 };
	enum pmuinfo_status status = compile(&ratios, rate) && compile(&ratios, cpu_use())
					     ? PMUINFO_OK
					     : error_no_memory(err);

	array_for_each(row, &saved->rows) {
		if (!clock && is_total(row) && is_saved_clock(row))
			clock = row;
		if (!elapsed && is_total(row) && text_equal(row->event, COUNT_DURATION))
			elapsed = row;
	}
	for (size_t i = 0; !status && i < saved->rows.count; i++) {
		const struct rule *rule =
			i + 1 < saved->rows.count ? find_saved_rule(&rows[i], &rows[i + 1]) : NULL;
		struct count ratio;

		status = record_put(sink, &(struct record){ RECORD_COUNT, .count = &rows[i] }, err);
		if (rule) {
			ratio = rows[i + 1];
			ratio.caption = rule->caption;
			ratio.beside = rows[i++].event;
		} else if (!compute_unnamed(&ratios, &rows[i], clock, elapsed, &ratio)) {
			continue;
		}
		if (!status)
			status = record_put(sink, &(struct record){ RECORD_COUNT, .count = &ratio },
					    err);
	}
	release(&ratios);
	return status;
}
