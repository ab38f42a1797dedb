#include "measure/metrics/bind.h"

#include "base/text.h"
#include "engine/probe/probe.h"
#include "measure/metrics/operands.h"

struct bind_state {
	struct formula_context context;
	struct binder *binder;
	struct binding *binding;
	const char *absent; /* the first event that has_event() denied */
	struct arena arena;
};

static bool is_on_other_core_type(const struct request *request, const char *pmu)
{
	for (size_t i = 0; pmu && i < request->n_events; i++)
		if (request->events[i].pmu->kind == PMU_CORE &&
		    !text_equal(request->events[i].pmu->name, pmu))
			return true;
	return false;
}

static enum pmuinfo_status resolve_one(struct catalog *catalog, const char *name,
				       struct request *out, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = catalog_resolve_one(catalog, name, out, err);

	if (status && strstr(name, ",cpu="))
		status = error_set(err, PMUINFO_ERR_UNSUPPORTED, 0,
				   "'%s' uses perf's cpu= term, which is not supported", name);
	return status;
}

/* cycles:u becomes cpu_atom/cycles/u, and L2_RQSTS:MISS becomes cpu_atom/L2_RQSTS:MISS/. */
static const char *confine(struct arena *arena, const char *name, const char *pmu)
{
	const char *colon = strrchr(name, ':');

	if (colon && !colon[1 + strspn(colon + 1, "ukhGHI")])
		return arena_printf(arena, "%s/%.*s/%s", pmu, (int)(colon - name), name, colon + 1);
	return arena_printf(arena, "%s/%s/", pmu, name);
}

static enum pmuinfo_status resolve(struct bind_state *state, const char *name, struct request *out,
				   struct pmuinfo_error *err)
{
	const struct requests *named = state->binder->named;
	struct catalog *catalog = state->binder->facts.catalog;
	const char *pmu = state->binding->pmu;
	enum pmuinfo_status status = PMUINFO_OK;
	size_t i = 0;

	if (strstr(name, "=?")) {
		status = operand_count_numbers(&state->binder->facts, name,
					       &state->binding->n_numbers, err);
		if (status)
			return status;
		name = operand_number(&state->arena, name, state->binding->number);
		if (!name)
			return error_no_memory(err);
	}
	while (named && i < named->count && !text_equal(named->items[i].name, name))
		i++;
	if (named && i < named->count)
		*out = named->items[i];
	else
		status = resolve_one(catalog, name, out, err);
	if (status || strchr(name, '/') || !is_on_other_core_type(out, pmu))
		return status;
	name = confine(&state->arena, name, pmu);
	return name ? resolve_one(catalog, name, out, err) : error_no_memory(err);
}

static struct formula_source source_of(const struct metric_def *def)
{
	return (struct formula_source){ def->formula, metric_def_is_imported(def) };
}

/* A formula for a name that no metric has, or NULL. */
static const char *equivalent_of(struct bind_state *state, const char *name)
{
	/* perf finds it among the msr PMU's events, which only a machine that has it can tell. */
	if (text_equal(name, "TSC") && metric_def_is_imported(state->binding->def))
		return "msr@tsc@";
	return operand_core_type_ticks(&state->binder->facts, &state->arena, name,
				       &state->binding->whole_machine);
}

static struct formula_source find_metric(struct formula_context *context, const char *name)
{
	struct bind_state *state = container_of(context, struct bind_state, context);
	const struct metric_def *def = metric_library_find(
		&state->binder->library, name, state->binding->def, state->binding->pmu);

	if (!def)
		return (struct formula_source){ equivalent_of(state, name) };
	state->binding->typical_latency |= text_ends_with(def->name, ":R");
	state->binding->by_core_type |= text_after(def->pmu, "cpu_") != NULL;
	return source_of(def);
}

static bool is_event(struct formula_context *context, const char *name)
{
	struct request request;

	return !resolve(container_of(context, struct bind_state, context), name, &request, NULL);
}

static enum pmuinfo_status ask_has_event(struct bind_state *state, const char *name, double *out,
					 struct pmuinfo_error *err)
{
	struct request request = { 0 };

	if (resolve(state, name, &request, NULL) == PMUINFO_ERR_NO_MEMORY)
		return error_no_memory(err);
	*out = 0;
	for (size_t i = 0; i < request.n_events; i++)
		if (state->binder->facts.foreign || !request.events[i].refusal)
			*out = 1;
	if (*out == 0 && !state->absent)
		state->absent = arena_strdup(&state->arena, name);
	return state->arena.failed ? error_no_memory(err) : PMUINFO_OK;
}

static enum pmuinfo_status ask(struct formula_context *context, enum formula_fact fact,
			       const char *argument, double *out, struct pmuinfo_error *err)
{
	struct bind_state *state = container_of(context, struct bind_state, context);
	struct facts *facts = &state->binder->facts;
	struct request request = { 0 };
	enum pmuinfo_status status;
	bool is_cpu = false;

	switch (fact) {
	case FACT_LITERAL:
		state->binding->by_core_type |= facts_differs_by_core_type(facts, argument);
		return facts_literal(facts, argument, state->binding->pmu, out,
				     &state->binding->whole_machine, err);
	case FACT_HAS_EVENT:
		return ask_has_event(state, argument, out, err);
	case FACT_CPU_ID:
		status = facts_is_cpu(facts, argument, &is_cpu, err);
		*out = is_cpu;
		return status;
	case FACT_SOURCE_COUNT:
		status = resolve(state, argument, &request, err);
		state->binding->whole_machine = true;
		*out = (double)request.n_events;
		return status;
	case FACT_SCALE:
	case FACT_UNIT:
		/* An unknown event matters only if it is still an input at the end. */
		if (resolve(state, argument, &request, NULL))
			*out = 1;
		else if (request.events[0].pmu->kind == PMU_TOOL)
			*out = (double)NS_PER_S; /* perf's formulas have these in seconds */
		else
			*out = fact == FACT_SCALE ? request.events[0].scale : 1;
		break;
	}
	return PMUINFO_OK;
}

static enum pmuinfo_status resolve_inputs(struct bind_state *state, struct pmuinfo_error *err)
{
	struct binding *binding = state->binding;
	const char *needed = NULL, *needed_of = NULL;

	/* The vendors' "... if has_event(x) else 0" would look like a measured 0. */
	if (!formula_n_inputs(binding->formula) && state->absent &&
	    !metric_def_is_typed(binding->def))
		return error_set(err, PMUINFO_ERR_UNSUPPORTED, 0, "%s no event '%s'",
				 state->binder->facts.foreign ? "the model's tables have"
							      : "the machine has",
				 state->absent);
	for (size_t i = 0; i < formula_n_inputs(binding->formula); i++) {
		const char *name = formula_input(binding->formula, i);
		const char *obstacle = operand_obstacle(&state->arena, name, &name);
		struct request *request = array_push(&binding->inputs);
		enum pmuinfo_status status;

		if (!request || !name)
			return error_no_memory(err);
		status = resolve(state, name, request, err);
		if (status)
			return status;
		if (obstacle && !needed) {
			needed = obstacle;
			needed_of = name;
		}
	}
	binding->has_inputs = true;
	if (needed)
		return error_set(err, PMUINFO_ERR_UNSUPPORTED, 0,
				 "it needs %s of %s, which pmuinfo does not measure", needed,
				 needed_of);
	return PMUINFO_OK;
}

enum pmuinfo_status binder_bind(struct binder *binder, const struct metric_def *def,
				const char *pmu, unsigned int number, struct binding *out,
				struct pmuinfo_error *err)
{
	struct bind_state state = {
		.context = { find_metric, is_event, ask },
		.binder = binder,
		.binding = out,
	};
	enum pmuinfo_status status;

	/* In the tables "cpu" is the only core PMU, whatever the kernel calls it. */
	if (!pmu && text_after(def->pmu, "cpu_"))
		pmu = def->pmu;
	*out = (struct binding){ .def = def, .pmu = pmu, .number = number };
	status = formula_compile(source_of(def), def->scale, &state.context, &out->formula, err);
	if (!status)
		status = resolve_inputs(&state, err);
	if (state.arena.failed)
		status = error_no_memory(err);
	arena_free(&state.arena);
	return status;
}

static bool is_core_request(const struct request *request)
{
	return request->events[0].pmu->kind == PMU_CORE;
}

/* Only the kernel knows which generic events a core type lacks. */
static bool kernel_lacks(const struct facts *facts, const struct event *event)
{
	return event->pmu->cpus.count && !facts->foreign && !host_is_snapshot(facts->host) &&
	       (event->attr.type == PERF_TYPE_HARDWARE || event->attr.type == PERF_TYPE_HW_CACHE) &&
	       probe_event(facts->host, event, NULL, NULL) == PMUINFO_ERR_UNSUPPORTED;
}

static bool counts_on(const struct facts *facts, const struct request *request, const char *pmu)
{
	for (size_t i = 0; i < request->n_events; i++)
		if (text_equal(request->events[i].pmu->name, pmu) && !request->events[i].refusal)
			return !kernel_lacks(facts, &request->events[i]);
	return false;
}

static bool all_count_on(const struct facts *facts, const struct binding *binding, const char *pmu)
{
	array_for_each(input, &binding->inputs)
		if (is_core_request(input) && !counts_on(facts, input, pmu))
			return false;
	return true;
}

/* A formula that names a PMU mixes core types on purpose. */
static bool mixes_core_types(const struct facts *facts, const struct binding *binding,
			     const char *pmu)
{
	bool some_count = false;

	array_for_each(input, &binding->inputs) {
		if (is_core_request(input) && strchr(input->name, '/'))
			return false;
		some_count |= counts_on(facts, input, pmu);
	}
	return some_count && !all_count_on(facts, binding, pmu);
}

enum pmuinfo_status binder_core_types(struct binder *binder, const struct binding *binding,
				      struct strings *out, struct pmuinfo_error *err)
{
	const struct pmu *const *pmus = NULL;
	bool apart = binding->by_core_type;
	enum pmuinfo_status status = PMUINFO_OK;
	size_t n_pmus = 0;

	if (!binding->pmu)
		status = catalog_host_pmus(binder->facts.catalog, &pmus, &n_pmus, err);
	for (size_t i = 0; !status && i < n_pmus; i++)
		apart |= pmus[i]->kind == PMU_CORE &&
			 mixes_core_types(&binder->facts, binding, pmus[i]->name);
	for (size_t i = 0; !status && apart && i < n_pmus; i++)
		if (pmus[i]->kind == PMU_CORE &&
		    (binding->by_core_type ||
		     all_count_on(&binder->facts, binding, pmus[i]->name)) &&
		    !array_append(out, pmus[i]->name))
			status = error_no_memory(err);
	return status;
}

bool binder_is_off_target(struct binder *binder, const char *pmu)
{
	const struct target *target = binder->facts.target;
	const struct pmu *const *pmus;
	const struct pmu *type = NULL;
	size_t n_pmus;

	if (!pmu || catalog_host_pmus(binder->facts.catalog, &pmus, &n_pmus, NULL))
		return false;
	for (size_t i = 0; i < n_pmus; i++)
		if (text_equal(pmus[i]->name, pmu))
			type = pmus[i];
	if (!type)
		return true;
	if (!target || !target->cpus.count || !type->cpus.count)
		return false;
	array_for_each(cpu, &target->cpus)
		if (idset_has(&type->cpus, *cpu))
			return false;
	return true;
}

struct binder binder_make(const struct binder_options *options)
{
	return (struct binder){
		.facts = { options->host, options->catalog, options->target, options->foreign },
		.named = options->named,
	};
}

void binding_release(struct binding *binding)
{
	formula_free(binding->formula);
	array_free(&binding->inputs);
	binding->formula = NULL;
}

void binder_release(struct binder *binder)
{
	facts_release(&binder->facts);
	metric_library_release(&binder->library);
}
