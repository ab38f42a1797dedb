#include "catalog/names.h"

#include "base/nearest.h"
#include "base/text.h"
#include "catalog/breakpoint.h"
#include "catalog/encode.h"
#include "catalog/modifier.h"
#include "catalog/native.h"
#include "catalog/suggest.h"
#include "catalog/terms.h"
#include "catalog/tracepoint.h"

bool names_parse_raw(const char *name, uint64_t *config)
{
	return name[0] == 'r' && number_parse_hex(name + 1, config);
}

static enum pmuinfo_status add_generic_on(struct resolver *resolver,
					  const struct generic_event *generic,
					  struct family *family)
{
	struct draft draft = draft_on(family_device(family));
	const struct event_def *def = NULL;
	enum pmuinfo_status status = PMUINFO_OK;

	draft.generic = generic;
	draft.leaf_name = generic->name;
	draft.code.config = generic->config;
	draft.event.unit = generic->unit;
	/* What cycles and instructions count goes without saying. */
	if (family->info.present && family->model && generic_is_hardware(generic->type) &&
	    (generic->type != PERF_TYPE_HARDWARE || generic->config > PERF_COUNT_HW_INSTRUCTIONS))
		status = encode_find_def(resolver->catalog, family, DB_EVENTS_GENERIC,
					 generic->name, &def, resolver->err);
	draft.event.note = encode_def_meaning(&resolver->catalog->arena, def);
	if (def)
		draft.event.constraint.general_mask = def->counters;
	return status ? status : draft_add_family(resolver, &draft, NULL);
}

enum pmuinfo_status names_add_generic(struct resolver *resolver,
				      const struct generic_event *generic, struct family *core)
{
	struct catalog *catalog = resolver->catalog;
	struct scope *scope = catalog->scope;
	enum pmuinfo_status status;

	if (!generic_is_hardware(generic->type))
		return add_generic_on(resolver, generic,
				      generic->type == GENERIC_TYPE_TOOL ? catalog->tool
									 : catalog->software);
	if (core)
		return add_generic_on(resolver, generic, core);
	status = scope_load(catalog, scope, SCOPE_SYSFS, resolver->err);
	if (!status && !scope->hardware->info.present)
		return add_generic_on(resolver, generic, scope->hardware);
	if (!status)
		status = scope_load(catalog, scope, SCOPE_MODEL, resolver->err);
	array_for_each(family, &scope->families)
		if (!status && (*family)->info.kind == PMU_CORE)
			status = add_generic_on(resolver, generic, *family);
	return status;
}

static enum pmuinfo_status add_raw(struct resolver *resolver, uint64_t config)
{
	struct scope *scope = resolver->catalog->scope;
	enum pmuinfo_status status =
		scope_load(resolver->catalog, scope, SCOPE_MODEL, resolver->err);

	array_for_each(family, &scope->families) {
		struct draft draft = draft_on(family_device(*family));

		draft.code.config = config;
		if (!status && (*family)->info.kind == PMU_CORE)
			status = draft_add_family(resolver, &draft, NULL);
	}
	return status;
}

static enum pmuinfo_status modify_all(struct resolver *resolver, const char *name)
{
	const char *colon = strchr(name, ':');
	enum pmuinfo_status status = PMUINFO_OK;

	array_for_each(draft, &resolver->drafts)
		if (!status && colon)
			status = modifier_apply_all(resolver, draft, colon + 1);
	return status;
}

/* The sum of like-named events of unlike PMUs, such as c6-residency, would mean nothing. */
static enum pmuinfo_status check_one_family(struct resolver *resolver, const char *name)
{
	const struct pmu *first = resolver->drafts.items[0].event.pmu;
	const struct pmu *last = resolver->drafts.items[resolver->drafts.count - 1].event.pmu;

	if (first->kind == PMU_CORE || text_equal(first->family, last->family))
		return PMUINFO_OK;
	error_fill(resolver->err, PMUINFO_ERR_INVALID, 0, "more than one kind of PMU has it");
	error_hint(resolver->err, "name one, as in %s/%s/ or %s/%s/", first->family, name,
		   last->family, name);
	return PMUINFO_ERR_INVALID;
}

/* In the core PMUs, or else in the others. A core type that lacks the name is left out. */
static enum pmuinfo_status try_stage(struct resolver *resolver, struct scope *scope,
				     const char *name, enum scope_stage stage)
{
	enum pmuinfo_status failure = PMUINFO_OK;

	for (int cores = 1; cores >= 0 && !resolver->drafts.count; cores--) {
		for (size_t i = 0; i < scope->families.count; i++) {
			struct family *family = scope->families.items[i];
			enum pmuinfo_status status;

			if ((family->info.kind == PMU_CORE) != cores)
				continue;
			/* Each core type may have the name from another source. */
			status = cores && stage == SCOPE_DB
					 ? native_resolve(resolver, family, NULL, name)
					 : native_resolve_at(resolver, family, NULL, name, stage);
			if (status && status != PMUINFO_ERR_INVALID)
				return status;
			failure = status ? status : failure;
		}
	}
	return resolver->drafts.count ? check_one_family(resolver, name) : failure;
}

static enum pmuinfo_status try_native(struct resolver *resolver, const char *name)
{
	static const enum scope_stage stages[] = { SCOPE_MODEL, SCOPE_DB, SCOPE_LIBPFM };
	struct scope *scope = resolver->catalog->scope;
	enum pmuinfo_status failure = PMUINFO_OK;

	for (size_t i = 0; i < ARRAY_SIZE(stages); i++) {
		enum pmuinfo_status status =
			scope_load(resolver->catalog, scope, stages[i], resolver->err);

		if (status)
			return status;
		status = try_stage(resolver, scope, name, stages[i]);
		if (resolver->drafts.count || (status && status != PMUINFO_ERR_INVALID))
			return status;
		failure = status ? status : failure;
	}
	return failure;
}

static enum pmuinfo_status try_portable(struct resolver *resolver, const char *name)
{
	struct scope *scope = resolver->catalog->scope;
	enum pmuinfo_status status =
		scope_load(resolver->catalog, scope, SCOPE_MODEL, resolver->err);

	for (size_t i = 0; !status && i < scope->families.count; i++)
		if (scope->families.items[i]->info.kind == PMU_CORE)
			status = native_resolve_portable(resolver, scope->families.items[i], name);
	return status;
}

/* A portable name with no event on this model is a gap, and not a typo. */
static enum pmuinfo_status try_portable_gap(struct resolver *resolver, const char *name,
					    const char *base)
{
	struct scope *scope = resolver->catalog->scope;
	struct draft draft = draft_on(family_device(scope->hardware));
	struct pmuinfo_error refusal = { 0 };
	const char *portable;
	enum pmuinfo_status status =
		db_find_portable_name(resolver->catalog->db, base, &portable, resolver->err);

	if (status || !portable)
		return status;
	error_fill(&refusal, PMUINFO_ERR_UNSUPPORTED, 0, "no event of %s is known to count %s",
		   scope_name(scope), base);
	error_hint(&refusal, "'pmuinfo list' shows the portable names that it has");
	draft.unencoded = true;
	draft.event.portable_name = portable;
	draft.event.portable_altered = !modifier_all_general(name);
	status = draft_refuse(resolver->catalog, &draft, &refusal, resolver->err);
	if (!status)
		status = draft_add_family(resolver, &draft, NULL);
	return status ? status : modify_all(resolver, name);
}

static struct family *family_of_libpfm(const struct scope *scope, const char *name,
				       const struct libpfm_pmu **instance)
{
	*instance = NULL;
	array_for_each(family, &scope->families) {
		if (text_equal_nocase((*family)->info.name, name) ||
		    text_equal_nocase((*family)->info.kernel_name, name))
			return *family;
		array_for_each(pmu, &(*family)->libpfm) {
			if (text_equal_nocase((*pmu)->name, name)) {
				*instance = *pmu;
				return *family;
			}
		}
	}
	return NULL;
}

/* Another model's scope, for a PMU of libpfm that this one lacks. */
static enum pmuinfo_status find_other_scope(struct resolver *resolver, const char *prefix,
					    struct scope **out)
{
	const char *first_box = arena_printf(&resolver->scratch, "%s0", prefix);
	const struct libpfm_pmu *pmu = libpfm_find_pmu(prefix);
	const struct cpu_model *models, *model = NULL;
	struct nearest nearest = { .wanted = prefix };
	size_t count = 0;

	if (!pmu && first_box)
		pmu = libpfm_find_pmu(first_box);
	if (!pmu) {
		error_fill(resolver->err, PMUINFO_ERR_NOT_FOUND, 0, "unknown PMU '%s'", prefix);
		if (!libpfm_load()) {
			error_hint(resolver->err, "libpfm4 is not installed");
			return PMUINFO_ERR_NOT_FOUND;
		}
		array_for_each(known, &libpfm_load()->pmus)
			nearest_offer(&nearest, known->name);
		nearest_hint(&nearest, resolver->err);
		return PMUINFO_ERR_NOT_FOUND;
	}
	if (db_models(resolver->catalog->db, &models, &count, NULL))
		count = 0;
	for (size_t i = 0; !model && i < count; i++)
		if (model_has_libpfm_pmu(&models[i], pmu))
			model = &models[i];
	*out = scope_of(resolver->catalog, model, model ? NULL : pmu);
	return *out ? scope_load(resolver->catalog, *out, SCOPE_LIBPFM, resolver->err)
		    : error_no_memory(resolver->err);
}

/* "skl::L2_RQSTS:MISS" */
static enum pmuinfo_status resolve_qualified(struct resolver *resolver, const char *prefix,
					     const char *name)
{
	struct scope *scope = resolver->catalog->scope;
	const struct libpfm_pmu *instance = NULL;
	struct device *only = NULL;
	struct family *family;
	enum pmuinfo_status status =
		scope_load(resolver->catalog, scope, SCOPE_LIBPFM, resolver->err);

	if (!status && !family_of_libpfm(scope, prefix, &instance))
		status = find_other_scope(resolver, prefix, &scope);
	if (status)
		return status;
	family = family_of_libpfm(scope, prefix, &instance);
	if (!family)
		return error_set(resolver->err, PMUINFO_ERR_NOT_FOUND, 0, "unknown PMU '%s'",
				 prefix);
	if (instance && !(only = family_libpfm_device(resolver->catalog, family, instance)))
		return error_no_memory(resolver->err);
	if (family->info.kind == PMU_CORE)
		status = native_resolve_portable(resolver, family, name);
	if (!status && !resolver->drafts.count)
		status = native_resolve(resolver, family, only, name);
	return resolver->drafts.count ? status : suggest_event(resolver, family, name, status);
}

static enum pmuinfo_status resolve_plain(struct resolver *resolver, const char *name,
					 const char *base)
{
	const struct generic_event *generic = generic_find(base);
	enum pmuinfo_status status = PMUINFO_OK;
	uint64_t config;

	if (generic || names_parse_raw(base, &config)) {
		status = generic ? names_add_generic(resolver, generic, NULL)
				 : add_raw(resolver, config);
		return status ? status : modify_all(resolver, name);
	}
	status = tracepoint_resolve(resolver, name);
	if (!status && !resolver->drafts.count)
		status = try_portable(resolver, name);
	if (!status && !resolver->drafts.count)
		status = try_native(resolver, name);
	if (!status && !resolver->drafts.count)
		status = try_portable_gap(resolver, name, base);
	generic = generic_find_loosely(base);
	if (!status && !resolver->drafts.count && generic) {
		status = names_add_generic(resolver, generic, NULL);
		return status ? status : modify_all(resolver, name);
	}
	if (!status && !resolver->drafts.count)
		status = tracepoint_assume(resolver, name);
	return resolver->drafts.count ? status : suggest_event(resolver, NULL, name, status);
}

enum pmuinfo_status names_resolve(struct resolver *resolver, const char *name)
{
	const char *address = text_after(name, "mem:");
	const char *base = arena_strndup(&resolver->scratch, name, strcspn(name, ":"));

	if (!base)
		return error_no_memory(resolver->err);
	if (address)
		return breakpoint_resolve(resolver, address);
	if (strchr(name, '/'))
		return terms_resolve(resolver, name);
	if (text_after(name + strlen(base), "::"))
		return resolve_qualified(resolver, base, name + strlen(base) + 2);
	if (text_after(name, "PERF_COUNT_"))
		return resolve_qualified(resolver, "perf", name);
	return resolve_plain(resolver, name, base);
}
