#include "catalog/browse/coverage.h"

#include "base/text.h"
#include "catalog/browse/table.h"
#include "catalog/index/cache.h"

const char *coverage_name(enum coverage coverage)
{
	static const char *const names[] = {
		[COVERAGE_PARTIAL] = "partial",
		[COVERAGE_LIBPFM] = "libpfm",
		[COVERAGE_VENDOR] = "vendor",
		[COVERAGE_KERNEL] = "kernel",
	};

	return names[coverage];
}

enum coverage coverage_of_pmu(const struct catalog_pmu *pmu)
{
	const struct family *family = table_family(pmu);

	if (family->has_vendor_defs)
		return COVERAGE_VENDOR;
	if (family->libpfm.count)
		return COVERAGE_LIBPFM;
	if (family == family->platform->hardware || (pmu->kind != PMU_CORE && !family->model))
		return COVERAGE_KERNEL;
	return COVERAGE_PARTIAL;
}

bool coverage_is_native(const struct catalog_row *row)
{
	return (row->pmu->kind == PMU_CORE || row->pmu->kind == PMU_UNCORE) &&
	       !row->leaf->portable && (!row->leaf->has_type || row->leaf->type >= PERF_TYPE_RAW);
}

static bool add_source(struct strings *sources, const char *source)
{
	array_for_each(known, sources)
		if (text_equal(*known, source))
			return true;
	return array_append(sources, source);
}

static bool count_family(const struct family *family, struct model_coverage *out,
			 struct strings *sources)
{
	if (family->info.kind == PMU_CORE)
		out->coverage = MIN(out->coverage, coverage_of_pmu(&family->info));
	for (const struct catalog_event *event = family->events;
	     event < family->events + family->n_events; event++) {
		for (size_t i = 0; i < event->n_leaves; i++) {
			struct catalog_row row = { &family->info, NULL, event, &event->leaves[i] };

			if (!coverage_is_native(&row))
				continue;
			out->n_events++;
			if (!add_source(sources, row.leaf->source))
				return false;
		}
	}
	return true;
}

enum pmuinfo_status coverage_of_model(struct catalog *catalog, const struct cpu_model *model,
				      struct model_coverage *out, struct pmuinfo_error *err)
{
	struct platform *platform = model ? platform_of(catalog, model, NULL) : catalog->platform;
	struct strings sources = { 0 };
	enum pmuinfo_status status;

	*out = (struct model_coverage){ .coverage = COVERAGE_VENDOR, .sources = "" };
	if (!platform)
		return error_no_memory(err);
	status = index_load_families(catalog, platform, err);
	for (size_t i = 0; !status && i < platform->families.count; i++) {
		struct family *family = platform->families.items[i];

		if (family->info.kind != PMU_CORE && family->info.kind != PMU_UNCORE)
			continue;
		status = table_build(catalog, family, err);
		if (!status && !count_family(family, out, &sources))
			status = error_no_memory(err);
	}
	if (platform->lone_pmu)
		out->coverage = COVERAGE_LIBPFM;
	text_sort(&sources);
	array_for_each(source, &sources)
		out->sources = text_or_empty(arena_printf(&catalog->arena, "%s%s%s", out->sources,
							  *out->sources ? " " : "", *source));
	array_free(&sources);
	return !status && catalog->arena.failed ? error_no_memory(err) : status;
}
