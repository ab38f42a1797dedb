#include "input/import.h"

#include <errno.h>

#include "base/text.h"
#include "catalog/db/rows.h"
#include "catalog/db/store.h"
#include "format/vendor/vendor.h"
#include "input/table_source.h"

static const struct column result_columns[] = {
	{ "import", COLUMN_OPTIONAL }, { "model" }, { "events" }, { "metrics" },
	{ "note", COLUMN_OPTIONAL },
};

struct importer {
	const struct import_options *wanted;
	struct db *db;
	struct db *own_db; /* without the imports, as any of them may be replaced or removed */
	struct vendor_options options;
	struct db_store *store; /* opened for the first path that is read without an error */
	struct import_result *result;
	enum notice_level remark_level;
};

static enum pmuinfo_status choose_model(struct importer *importer, struct pmuinfo_error *err)
{
	const char *name = importer->wanted->model;
	struct vendor_options *options = &importer->options;
	enum pmuinfo_status status;

	if (!name)
		return PMUINFO_OK;
	status = db_find_model(importer->db, name, &options->model, err);
	if (status || options->model)
		return status;
	if (!vendor_is_cpuid(name))
		return db_unknown_model(
			importer->db, name,
			"see 'pmuinfo list --models', or give the CPU id of a new CPU", err);
	options->cpuid = name;
	return PMUINFO_OK;
}

static enum pmuinfo_status choose_options(struct importer *importer, struct pmuinfo_error *err)
{
	struct vendor_options *options = &importer->options;
	enum pmuinfo_status status = db_new(NULL, NULL, &importer->own_db, err);

	if (status)
		return status;
	options->pmu = importer->wanted->pmu;
	db_ignore_imports(importer->own_db);
	db_ignore_damage(importer->db);
	status = db_models(importer->own_db, &options->models, &options->n_models, err);
	return status ?: choose_model(importer, err);
}

static void report(struct importer *importer, const char *file, const struct vendor_remark *remark)
{
	struct notifier *notifier = importer->wanted->notifier;
	const char *verb = remark->outcome == VENDOR_UNUSABLE ? "cannot encode" : "skipped";

	importer->result->n_left_out += remark->outcome == VENDOR_SKIPPED;
	importer->result->n_unusable += remark->outcome == VENDOR_UNUSABLE;
	if (remark->outcome == VENDOR_IGNORED)
		notice_emit(notifier, NOTICE_VERBOSE, "%s: ignored: %s", file, remark->cause);
	else if (!remark->line)
		notice_emit(notifier, importer->remark_level, "%s: skipped: %s", file,
			    remark->cause);
	else if (*remark->name)
		notice_emit(notifier, importer->remark_level, "%s:%zu: %s '%.80s': %s", file,
			    remark->line, verb, remark->name, remark->cause);
	else
		notice_emit(notifier, importer->remark_level, "%s:%zu: skipped an entry: %s", file,
			    remark->line, remark->cause);
}

static void add_results(struct importer *importer, const char *name, const struct def_set *set)
{
	const struct vendor_options *options = &importer->options;

	array_for_each(model, &set->models) {
		bool known = cpu_model_find(options->models, options->n_models, model->model);
		struct cell cells[] = {
			cell_text(name),
			cell_text(model->model),
			cell_uint(model->defs.events.count),
			cell_uint(model->defs.metrics.count),
			cell_text(known ? NULL : "new model"),
		};

		table_add_row(&importer->result->models, cells);
		importer->result->n_events += model->defs.events.count;
		importer->result->n_metrics += model->defs.metrics.count;
	}
}

static enum pmuinfo_status need_user_dir(struct db *db, struct pmuinfo_error *err)
{
	if (db_user_dir(db))
		return PMUINFO_OK;
	error_fill(err, PMUINFO_ERR_NOT_FOUND, 0, "there is no folder for your catalog");
	error_hint(err, "set PMUINFO_DB, XDG_DATA_HOME or HOME");
	return PMUINFO_ERR_NOT_FOUND;
}

static enum pmuinfo_status open_store(struct db *db, struct notifier *notifier,
				      struct db_store **out, struct pmuinfo_error *err)
{
	return need_user_dir(db, err) ?: db_store_open(db_user_dir(db), notifier, out, err);
}

static enum pmuinfo_status store_set(struct importer *importer, struct db_import wanted,
				     const struct def_set *set, struct pmuinfo_error *err)
{
	const struct vendor_options *options = &importer->options;
	enum pmuinfo_status status = PMUINFO_OK;
	struct buffer words = { 0 };
	const struct db_import *added;

	if (options->model || options->cpuid)
		buffer_printf(&words, "--model %s",
			      options->model ? options->model->name : options->cpuid);
	if (options->pmu)
		buffer_printf(&words, "%s--pmu %s", words.length ? " " : "", options->pmu);
	wanted.options = buffer_text(&words);
	if (words.failed)
		status = error_no_memory(err);
	if (!status && !importer->store)
		status =
			open_store(importer->db, importer->wanted->notifier, &importer->store, err);
	if (!status)
		status = db_store_add(importer->store, &wanted, set, &added, err);
	if (!status)
		add_results(importer, added->name, set);
	buffer_free(&words);
	return status;
}

static enum pmuinfo_status read_set(struct importer *importer, const struct table_source *source,
				    const char *name, struct def_set *set,
				    struct pmuinfo_error *err)
{
	struct vendor_remarks remarks = { 0 };
	enum pmuinfo_status status;

	notice_emit(importer->wanted->notifier, NOTICE_PROGRESS, "reading %s", name);
	status = vendor_read(source->path, &importer->options, set, &remarks, err);
	notice_end_progress(importer->wanted->notifier);
	/* When no file has a CPU, the error says so once. */
	array_for_each(remark, &remarks)
		if (!status || remark->line)
			report(importer, table_source_shorten(source, remark->file), remark);
	array_free(&remarks);
	if (!status && importer->wanted->strict &&
	    (importer->result->n_left_out || importer->result->n_unusable))
		return error_set(err, PMUINFO_ERR_FORMAT, 0,
				 "not all of %s can be used, so nothing was imported", name);
	if (status)
		table_source_shorten_error(source, err);
	return status;
}

static void set_linux_version(struct def_origin *origin, const char *version)
{
	if (version && text_equal(origin->source, "linux"))
		origin->version = version;
}

/* The versions in Linux's map files, such as "v1", do not say which tables these are. */
static void set_linux_versions(struct def_set *set, const char *version)
{
	array_for_each(model, &set->models) {
		array_for_each(event, &model->defs.events)
			set_linux_version(&event->origin, version);
		array_for_each(metric, &model->defs.metrics)
			set_linux_version(&metric->origin, version);
	}
}

/* `name` stands for the path in messages. */
static enum pmuinfo_status import_source(struct importer *importer, const char *path,
					 const char *name, struct db_import wanted,
					 struct pmuinfo_error *err)
{
	struct table_source source;
	struct def_set set = { 0 };
	enum pmuinfo_status status =
		table_source_open(&source, path, name, importer->wanted->notifier, err)
			?: read_set(importer, &source, name, &set, err);

	wanted.version = wanted.version ?: source.version;
	wanted.licence = wanted.licence ?: source.licence;
	set_linux_versions(&set, wanted.version);
	if (!status && importer->wanted->dry_run)
		add_results(importer, NULL, &set);
	else if (!status)
		status = store_set(importer, wanted, &set, err);
	def_set_free(&set);
	table_source_release(&source);
	return status;
}

static enum pmuinfo_status import_path(struct importer *importer, const char *path,
				       struct pmuinfo_error *err)
{
	char *full_path = realpath(path, NULL);
	struct db_import wanted = { .name = importer->wanted->name, .path = full_path };
	enum pmuinfo_status status = full_path ? import_source(importer, path, path, wanted, err)
					       : error_system(err, errno, "cannot read %s", path);

	free(full_path);
	return status;
}

/* Commits unless `status` is a failure. */
static enum pmuinfo_status finish(struct importer *importer, enum pmuinfo_status status,
				  struct pmuinfo_error *err)
{
	if (!status && table_failed(&importer->result->models))
		status = error_no_memory(err);
	if (!status && importer->store) {
		status = db_store_commit(importer->store, err);
		importer->result->folder = db_user_dir(importer->db);
	}
	db_store_free(importer->store);
	db_free(importer->own_db);
	return status;
}

enum pmuinfo_status import_paths(struct db *db, const struct strings *paths,
				 const struct import_options *options, struct import_result *out,
				 struct pmuinfo_error *err)
{
	struct importer importer = { options, db, .result = out, .remark_level = NOTICE_WARNING };
	enum pmuinfo_status status = choose_options(&importer, err);

	*out = (struct import_result){ .models = TABLE_OF(result_columns) };
	for (size_t i = 0; !status && i < paths->count; i++)
		status = import_path(&importer, paths->items[i], err);
	return finish(&importer, status, err);
}

enum pmuinfo_status import_downloads(struct db *db, const struct import_download *downloads,
				     size_t n_downloads, struct notifier *notifier,
				     struct import_result *out, struct pmuinfo_error *err)
{
	struct import_options options = { .notifier = notifier };
	struct importer importer = { &options, db, .result = out, .remark_level = NOTICE_VERBOSE };
	enum pmuinfo_status status = choose_options(&importer, err);

	*out = (struct import_result){ .models = TABLE_OF(result_columns) };
	for (size_t i = 0; !status && i < n_downloads; i++)
		status = import_source(&importer, downloads[i].path, downloads[i].wanted.path,
				       downloads[i].wanted, err);
	return finish(&importer, status, err);
}

static enum pmuinfo_status import_again(struct db *db, struct db_store *store,
					const struct db_import *import, struct pmuinfo_error *err)
{
	struct import_result result = { .models = TABLE_OF(result_columns) };
	struct import_options options = { .name = import->name };
	struct importer importer = { &options, db, .store = store, .result = &result,
				     .remark_level = NOTICE_VERBOSE };
	enum pmuinfo_status status = PMUINFO_OK;
	struct strings words = { 0 };

	if (!text_split(import->options, " ", &db_store_index(store)->arena, &words))
		status = error_no_memory(err);
	for (size_t i = 0; i + 1 < words.count; i += 2)
		*(text_equal(words.items[i], "--pmu") ? &options.pmu : &options.model) =
			words.items[i + 1];
	if (!status)
		status =
			choose_options(&importer, err) ?: import_path(&importer, import->path, err);
	if (status) {
		error_prefix(err, "cannot import '%s' again", options.name);
		error_hint(err, "mend that, or run 'pmuinfo import --remove %s'", options.name);
	}
	array_free(&words);
	table_free(&result.models);
	db_free(importer.own_db);
	return status;
}

static enum pmuinfo_status repair_imports(struct db *db, struct db_store *store,
					  struct notifier *notifier, struct pmuinfo_error *err)
{
	struct db_index *index = db_store_index(store);
	enum pmuinfo_status status = PMUINFO_OK;

	for (size_t i = index->count; !status && i--;) {
		struct db_import *import = &index->items[i];

		status = db_import_check(index, import, err);
		if (status != PMUINFO_ERR_FORMAT)
			continue;
		if (text_after(text_or_empty(import->path), "/") && !db_is_missing(import->path)) {
			notice_emit(notifier, NOTICE_INFO, "importing '%s' again from %s",
				    import->name, import->path);
			status = import_again(db, store, import, err);
		} else {
			notice_emit(notifier, NOTICE_WARNING,
				    "removing the damaged import '%s', %s", import->name,
				    text_after(text_or_empty(import->path), "https:")
					    ? "which 'pmuinfo update' fetches again"
					    : "whose source is gone");
			db_index_drop(index, import);
			status = PMUINFO_OK;
		}
	}
	return status;
}

enum pmuinfo_status import_repair(struct db *db, struct notifier *notifier,
				  struct pmuinfo_error *err)
{
	struct db_store *store = NULL;
	enum pmuinfo_status status =
		need_user_dir(db, err)
			?: db_store_open_for_repair(db_user_dir(db), notifier, &store, err);

	if (!status)
		status = repair_imports(db, store, notifier, err) ?: db_store_commit(store, err);
	if (!status)
		notice_emit(notifier, NOTICE_INFO, "every import in %s is sound", db_user_dir(db));
	db_store_free(store);
	return status;
}

enum pmuinfo_status import_remove(struct db *db, const struct strings *names,
				  struct notifier *notifier, struct pmuinfo_error *err)
{
	struct db_store *store = NULL;
	enum pmuinfo_status status = open_store(db, notifier, &store, err);

	for (size_t i = 0; !status && i < names->count; i++)
		status = db_store_remove(store, names->items[i], err);
	if (!status)
		status = db_store_commit(store, err);
	db_store_free(store);
	return status;
}
