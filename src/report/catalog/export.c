#include "report/catalog/export.h"

#include "base/intern.h"
#include "base/text.h"
#include "catalog/browse/coverage.h"
#include "render/html/event_page.h"
#include "report/catalog/export_job.h"
#include "report/catalog/rows.h"

static bool list_sources(struct export_job *job)
{
	struct intern seen = { 0 };
	struct buffer source = { 0 };
	const char *last = NULL;
	bool failed = intern_add_text(&seen, PACKAGE_STRING) == INTERN_NONE;

	array_for_each(row, &job->rows) {
		if (failed || (row->leaf->source == last && !row->leaf->def))
			continue;
		last = row->leaf->source;
		buffer_set_length(&source, 0);
		rows_add_source(&source, row->leaf);
		failed = source.failed ||
			 intern_add_text(&seen, buffer_text(&source)) == INTERN_NONE;
	}
	array_for_each(name, &seen.keys) {
		buffer_separate(&job->sources, ", ");
		buffer_add_text(&job->sources, name->data);
	}
	intern_free(&seen);
	buffer_free(&source);
	return !failed && !job->sources.failed;
}

static const char *const coverage_sentences[] = {
	[COVERAGE_PARTIAL] = "Incomplete: few of the CPU's events are known; see 'pmuinfo update'.",
	[COVERAGE_LIBPFM] = "From libpfm's table, which may lack events that the vendor's has.",
	[COVERAGE_VENDOR] = "From the vendor's or Linux's table of the CPU.",
};

/* Names the models for which it has neither libpfm's table nor an imported one. */
static enum pmuinfo_status describe_all_coverage(struct export_job *job, struct pmuinfo_error *err)
{
	const struct catalog_pmu *const *pmus;
	const char *last = NULL;
	size_t count = 0;
	enum pmuinfo_status status = catalog_pmus(job->lookup->catalog, &pmus, &count, err);

	for (size_t i = 0; !status && i < count; i++) {
		if (pmus[i]->kind != PMU_CORE || coverage_of_pmu(pmus[i]) != COVERAGE_PARTIAL ||
		    text_equal(pmus[i]->model, last))
			continue;
		buffer_printf(&job->coverage, "%s%s", last ? ", " : "Incomplete for ",
			      pmus[i]->model);
		last = pmus[i]->model;
	}
	buffer_printf(&job->coverage, "%s has a table from its vendor, Linux or libpfm.",
		      last ? ". Every other model" : "Every model");
	return status;
}

/* A file with generic events alone would pass for the model's table. */
static enum pmuinfo_status describe_coverage(struct export_job *job, struct pmuinfo_error *err)
{
	const struct catalog_options *options = job->lookup->options;
	struct model_coverage known;
	enum pmuinfo_status status;

	if (options->all_models)
		return describe_all_coverage(job, err);
	status = coverage_of_model(job->lookup->catalog, NULL, &known, err);
	if (status)
		return status;
	/* This machine's own events are worth a table without any of its CPU's. */
	if (!known.n_events && (options->model || job->options->kind == EXPORT_PMU_EVENTS)) {
		error_fill(err, PMUINFO_ERR_NOT_FOUND, 0, "no native event of %s is known",
			   options->model ?: "this CPU");
		error_hint(err, CATALOG_UPDATE_ADVICE);
		return PMUINFO_ERR_NOT_FOUND;
	}
	buffer_add_text(&job->coverage, coverage_sentences[known.coverage]);
	return PMUINFO_OK;
}

/* Fills in the title and the sources. */
static enum pmuinfo_status describe(struct export_job *job, struct pmuinfo_error *err)
{
	struct catalog_cpu cpu = { 0 };
	bool all_models = job->lookup->options->all_models;
	enum pmuinfo_status status =
		all_models ? PMUINFO_OK : catalog_cpu(job->lookup->catalog, &cpu, err);
	const char *model = cpu.model ? cpu.model : job->lookup->options->model;

	if (status)
		return status;
	if (all_models)
		buffer_add_text(&job->title, "Events of every CPU model");
	else
		buffer_printf(&job->title, "Events of %s",
			      model	 ? model
			      : cpu.name ? cpu.name
					 : "an unknown CPU");
	if (job->lookup->words->count)
		buffer_add_text(&job->title, " that match");
	array_for_each(word, job->lookup->words)
		buffer_printf(&job->title, " %s", *word);
	return list_sources(job) && !job->title.failed && !job->coverage.failed
		       ? PMUINFO_OK
		       : error_no_memory(err);
}

static enum pmuinfo_status write_html(struct export_job *job, struct pmuinfo_error *err)
{
	struct column columns[CATALOG_N_COLUMNS];
	struct cell cells[CATALOG_N_COLUMNS];
	struct event_page page;
	enum pmuinfo_status status = PMUINFO_OK, ending;

	buffer_printf(&job->sources, ". %s", buffer_text(&job->coverage));
	if (job->sources.failed)
		return error_no_memory(err);
	/* The page shows a whole name, where the table has an event and a unit mask. */
	memcpy(columns, catalog_columns, sizeof(columns));
	columns[CATALOG_EVENT].name = "name";
	event_page_begin(&page, job->lookup->document->terminal.stream, buffer_text(&job->title),
			 buffer_text(&job->sources), columns, CATALOG_N_COLUMNS);
	for (; !status && job->n_written < job->rows.count; job->n_written++) {
		const struct catalog_row *row = &job->rows.items[job->n_written];

		status = catalog_row_cells(job->lookup->catalog, row, cells, err);
		/* Of the PMUs that belong to no model, only a core stands for a CPU. */
		if (row->pmu->kind == PMU_CORE)
			cells[CATALOG_MODEL] = cell_text(export_model_of(row));
		cells[CATALOG_EVENT] = cell_text(row->leaf->name);
		cells[CATALOG_UMASK] = cells[CATALOG_COUNTABLE] = cell_empty();
		if (!status)
			event_page_add(&page, cells);
	}
	ending = event_page_end(&page, status ? NULL : err);
	return status ? status : ending;
}

static const struct column conflict_columns[] = {
	{ "model" },	    { "pmu" },		{ "event" },	     { "umask" },
	{ "source" },	    { "config" },	{ "config1" },	     { "config2" },
	{ "other_source" }, { "other_config" }, { "other_config1" }, { "other_config2" },
};

static void add_conflict(struct table *table, const struct catalog_row *row,
			 const struct catalog_conflict *other)
{
	const struct catalog_leaf *leaf = row->leaf;
	const struct cell cells[ARRAY_SIZE(conflict_columns)] = {
		cell_text(row->pmu->model),    cell_text(row->pmu->name),
		cell_text(row->event->name),   cell_text(leaf->umask),
		cell_text(leaf->source),       cell_hex(leaf->code.config),
		cell_hex(leaf->code.config1),  cell_hex(leaf->code.config2),
		cell_text(other->source),      cell_hex(other->code.config),
		cell_hex(other->code.config1), cell_hex(other->code.config2),
	};

	table_add_row(table, cells);
}

static enum pmuinfo_status write_conflicts(struct export_job *job, struct pmuinfo_error *err)
{
	struct table table = TABLE_OF(conflict_columns);
	enum pmuinfo_status status;

	array_for_each(row, &job->rows)
		for (const struct catalog_conflict *other = row->leaf->conflicts; other;
		     other = other->next)
			add_conflict(&table, row, other);
	job->n_written = table_n_rows(&table);
	status = job->n_written || table_failed(&table)
			 ? document_table(job->lookup->document, &table, err)
			 : PMUINFO_OK;
	table_free(&table);
	return status;
}

static enum pmuinfo_status write_rows(struct export_job *job, struct pmuinfo_error *err)
{
	switch (job->options->kind) {
	case EXPORT_CONFLICTS:
		return write_conflicts(job, err);
	case EXPORT_C:
		return describe(job, err) ?: export_c(job, err);
	case EXPORT_HTML:
		return describe(job, err) ?: write_html(job, err);
	case EXPORT_PMU_EVENTS:
		return export_pmu_events(job, err);
	case EXPORT_TABLE:
		break;
	}
	return PMUINFO_OK;
}

struct table_export {
	struct rows_writer writer;
	struct export_job *job;
};

static enum pmuinfo_status put_row(const struct catalog_row *row, void *context,
				   struct pmuinfo_error *err)
{
	struct table_export *export = context;

	export->job->n_written++;
	return rows_put_row(&export->writer, export->job->lookup->catalog, row, err);
}

/* As the rows are found, since those of all models would fill 100 MiB. */
static enum pmuinfo_status write_table(struct export_job *job, const struct catalog_query *query,
				       struct pmuinfo_error *err)
{
	struct table_export export = { .job = job };
	enum pmuinfo_status status = rows_start_export(&export.writer, job->lookup, err);

	if (!status)
		status = catalog_search_each(job->lookup->catalog, query, put_row, &export, err);
	if (!status && job->n_written)
		status = rows_finish(&export.writer, err);
	rows_release(&export.writer);
	return status;
}

enum pmuinfo_status export_events(const struct lookup *lookup, const struct export_options *options,
				  size_t *n_written, struct pmuinfo_error *err)
{
	struct notifier *notifier = lookup->document->notifier;
	struct export_job job = { lookup, options };
	const struct catalog_query query = {
		.words = lookup->words->items,
		.n_words = lookup->words->count,
		.every_box = options->kind == EXPORT_TABLE,
		.no_tracepoints = options->kind != EXPORT_TABLE && options->kind != EXPORT_HTML,
	};
	bool is_table = options->kind == EXPORT_TABLE;
	enum pmuinfo_status status =
		is_table ? PMUINFO_OK : catalog_search(lookup->catalog, &query, &job.rows, err);

	/* A table has the coverage in each row, but one model's may have to be refused. */
	if (!status && options->kind != EXPORT_CONFLICTS &&
	    !(is_table && lookup->options->all_models))
		status = describe_coverage(&job, err);
	if (!status && !catalog_libpfm_version())
		notice_emit(notifier, NOTICE_WARNING,
			    "libpfm4 is not installed, so its events are left out");
	else if (!status && lookup->options->model && catalog_is_partial(lookup->catalog))
		notice_emit(notifier, NOTICE_INFO, CATALOG_PARTIAL_ADVICE);
	if (!status && is_table)
		status = write_table(&job, &query, err);
	else if (!status && job.rows.count)
		status = write_rows(&job, err);
	if (!status && !job.n_written) {
		notice_emit(notifier, NOTICE_INFO, "%s",
			    job.rows.count && options->kind == EXPORT_CONFLICTS
				    ? "no sources disagree"
				    : "nothing matches");
		lookup_advise_model(lookup);
	}
	*n_written = job.n_written;
	buffer_free(&job.title);
	buffer_free(&job.sources);
	buffer_free(&job.coverage);
	array_free(&job.rows);
	return status;
}
