#include <errno.h>

#include "base/text.h"
#include "catalog/db/db.h"
#include "catalog/db/store.h"
#include "cli/command_table.h"
#include "cli/message.h"
#include "cli/output.h"
#include "format/vendor/vendor.h"

static const struct column result_columns[] = {
	{ "import", COLUMN_OPTIONAL }, { "model" }, { "events" }, { "metrics" },
	{ "note", COLUMN_OPTIONAL },
};

static const struct column list_columns[] = {
	{ "import" },
	{ "source" },
	{ "events" },
	{ "metrics" },
	{ "path" },
	{ "options", COLUMN_OPTIONAL },
	{ "models", COLUMN_WRAP },
};

struct importer {
	const struct args *args;
	struct db *db;
	struct db *own_db; /* without the imports, as any of them may be replaced or removed */
	struct vendor_options options;
	struct db_store *store; /* opened for the first path that reads well */
	struct table results;
	uint64_t n_events;
	uint64_t n_metrics;
	uint64_t n_left_out;
	uint64_t n_unusable;
};

static enum pmuinfo_status choose_model(struct importer *importer, struct pmuinfo_error *err)
{
	const char *name = args_value(importer->args, "model");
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
	int core_type = -1;
	enum pmuinfo_status status = args_choice(importer->args, "pmu", &core_type, err);

	if (!status)
		status = db_new(NULL, NULL, &importer->own_db, err);
	if (status)
		return status;
	if (core_type >= 0)
		options->pmu = args_choices(importer->args, "pmu")[core_type];
	db_ignore_imports(importer->own_db);
	status = db_models(importer->own_db, &options->models, &options->n_models, err);
	return status ?: choose_model(importer, err);
}

static void report(struct importer *importer, const struct vendor_remark *remark)
{
	const char *verb = remark->outcome == VENDOR_UNUSABLE ? "cannot encode" : "skipped";

	importer->n_left_out += remark->outcome == VENDOR_SKIPPED;
	importer->n_unusable += remark->outcome == VENDOR_UNUSABLE;
	if (remark->outcome == VENDOR_IGNORED)
		message_verbose("%s: ignored: %s", remark->file, remark->cause);
	else if (!remark->line)
		message_warn("%s: skipped: %s", remark->file, remark->cause);
	else if (*remark->name)
		message_warn("%s:%zu: %s '%.80s': %s", remark->file, remark->line, verb,
			     remark->name, remark->cause);
	else
		message_warn("%s:%zu: skipped an entry: %s", remark->file, remark->line,
			     remark->cause);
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

		table_add_row(&importer->results, cells);
		importer->n_events += model->defs.events.count;
		importer->n_metrics += model->defs.metrics.count;
	}
}

static enum pmuinfo_status open_store(struct db *db, struct db_store **out,
				      struct pmuinfo_error *err)
{
	enum pmuinfo_status status;

	if (db_user_dir(db))
		return db_store_open(db_user_dir(db), out, err);
	status = error_set(err, PMUINFO_ERR_NOT_FOUND, 0, "your catalog has no place");
	error_hint(err, "set PMUINFO_DB, XDG_DATA_HOME or HOME");
	return status;
}

static enum pmuinfo_status store_set(struct importer *importer, const char *path,
				     const struct def_set *set, struct pmuinfo_error *err)
{
	const struct vendor_options *options = &importer->options;
	struct db_import wanted = { .name = args_value(importer->args, "name") };
	char *full_path = realpath(path, NULL);
	enum pmuinfo_status status = PMUINFO_OK;
	struct buffer words = { 0 };
	const struct db_import *added;

	if (!full_path)
		return error_system(err, errno, "cannot read %s", path);
	if (options->model || options->cpuid)
		buffer_printf(&words, "--model %s",
			      options->model ? options->model->name : options->cpuid);
	if (options->pmu)
		buffer_printf(&words, "%s--pmu %s", words.length ? " " : "", options->pmu);
	wanted.path = full_path;
	wanted.options = buffer_text(&words);
	if (words.failed)
		status = error_no_memory(err);
	if (!status && !importer->store)
		status = open_store(importer->db, &importer->store, err);
	if (!status)
		status = db_store_add(importer->store, &wanted, set, &added, err);
	if (!status)
		add_results(importer, added->name, set);
	buffer_free(&words);
	free(full_path);
	return status;
}

static enum pmuinfo_status import_path(struct importer *importer, const char *path,
				       struct pmuinfo_error *err)
{
	struct vendor_remarks remarks = { 0 };
	struct def_set set = { 0 };
	enum pmuinfo_status status;

	message_progress("reading %s", path);
	status = vendor_read(path, &importer->options, &set, &remarks, err);
	message_progress_end();
	/* When no file has a CPU, the error says so once. */
	array_for_each(remark, &remarks)
		if (!status || remark->line)
			report(importer, remark);
	if (!status && args_flag(importer->args, "strict") &&
	    (importer->n_left_out || importer->n_unusable))
		status = error_set(err, PMUINFO_ERR_FORMAT, 0,
				   "not all of %s can be used, so nothing was imported", path);
	if (!status && args_flag(importer->args, "dry-run"))
		add_results(importer, NULL, &set);
	else if (!status)
		status = store_set(importer, path, &set, err);
	array_free(&remarks);
	def_set_free(&set);
	return status;
}

static void print_summary(const struct importer *importer, const struct terminal *terminal)
{
	terminal_print(terminal, TONE_PLAIN, "\n");
	terminal_print(terminal, TONE_STRONG, "%s %s event%s and %s metric%s",
		       importer->store ? "Imported" : "Would import",
		       number_grouped(importer->n_events).text, text_plural(importer->n_events),
		       number_grouped(importer->n_metrics).text, text_plural(importer->n_metrics));
	if (importer->store)
		terminal_print(terminal, TONE_PLAIN, " into %s", db_user_dir(importer->db));
	if (importer->n_unusable)
		terminal_print(terminal, TONE_WARN, "; %s cannot be encoded",
			       number_grouped(importer->n_unusable).text);
	if (importer->n_left_out)
		terminal_print(terminal, TONE_WARN, "; skipped %s",
			       number_grouped(importer->n_left_out).text);
	terminal_print(terminal, TONE_PLAIN, "\n");
}

static enum pmuinfo_status import_paths(const struct args *args, struct db *db,
					struct output *output, struct pmuinfo_error *err)
{
	struct importer importer = { .args = args, .db = db, .results = TABLE_OF(result_columns) };
	enum pmuinfo_status status = choose_options(&importer, err);

	for (size_t i = 0; !status && i < args->operands.count; i++)
		status = import_path(&importer, args->operands.items[i], err);
	if (!status && table_failed(&importer.results))
		status = error_no_memory(err);
	if (!status && importer.store)
		status = db_store_commit(importer.store, err);
	if (!status)
		status = output_table(output, &importer.results, err);
	if (!status && output->format == FORMAT_TEXT)
		print_summary(&importer, &output->terminal);
	db_store_free(importer.store);
	db_free(importer.own_db);
	table_free(&importer.results);
	return status;
}

static enum pmuinfo_status remove_imports(const struct args *args, struct db *db,
					  struct pmuinfo_error *err)
{
	struct db_store *store = NULL;
	enum pmuinfo_status status = open_store(db, &store, err);

	for (size_t i = 0; !status && i < args->operands.count; i++)
		status = db_store_remove(store, args->operands.items[i], err);
	if (!status)
		status = db_store_commit(store, err);
	db_store_free(store);
	return status;
}

static enum pmuinfo_status list_imports(struct db *db, struct output *output,
					struct pmuinfo_error *err)
{
	struct table table = TABLE_OF(list_columns);
	struct db_index index = { 0 };
	enum pmuinfo_status status =
		db_user_dir(db) ? db_index_read(db_user_dir(db), &index, err) : PMUINFO_OK;

	array_for_each(import, &index) {
		struct cell cells[] = {
			cell_text(import->name),     cell_text(import->sources),
			cell_uint(import->n_events), cell_uint(import->n_metrics),
			cell_text(import->path),     cell_text(import->options),
			cell_text(import->models),
		};
		struct pmuinfo_error problem = { 0 };

		if (db_import_check(db_user_dir(db), import, &problem))
			message_warn("%s; %s", problem.message, problem.hint);
		table_add_row(&table, cells);
	}
	if (!status)
		status = output_table(output, &table, err);
	if (!status && !index.count && output->format == FORMAT_TEXT)
		terminal_print(&output->terminal, TONE_PLAIN, "Nothing has been imported.\n");
	table_free(&table);
	db_index_free(&index);
	return status;
}

static enum pmuinfo_status check_usage(const struct args *args, struct pmuinfo_error *err)
{
	static const char *const for_importing[] = { "model", "pmu", "name", "strict", "dry-run" };
	size_t n_operands = args->operands.count;
	enum pmuinfo_status status = PMUINFO_OK;

	for (size_t i = 0; !status && i < ARRAY_SIZE(for_importing); i++)
		status = args_exclusive(args, err, "list", "remove", for_importing[i], NULL);
	if (status)
		return status;
	if (args_flag(args, "list"))
		return n_operands ? error_set(err, PMUINFO_ERR_INVALID, 0, "--list takes no path")
				  : PMUINFO_OK;
	if (args_flag(args, "name") && n_operands > 1)
		return error_set(err, PMUINFO_ERR_INVALID, 0, "--name is for one path at a time");
	if (n_operands)
		return PMUINFO_OK;
	status = error_set(err, PMUINFO_ERR_INVALID, 0, "%s",
			   args_flag(args, "remove") ? "name an import to remove"
						     : "name a tree, a folder or a file to import");
	error_hint(err, "'pmuinfo import --list' shows what has been imported");
	return status;
}

enum pmuinfo_status cmd_import(const struct args *args, int *exit_status UNUSED,
			       struct pmuinfo_error *err)
{
	enum pmuinfo_status status = check_usage(args, err);
	struct output output = { 0 };
	struct db *db = NULL;

	if (!status)
		status = db_new(NULL, NULL, &db, err);
	if (!status && args_flag(args, "remove")) {
		status = remove_imports(args, db, err);
		db_free(db);
		return status;
	}
	if (!status)
		status = output_choose(&output, args, FORMAT_TEXT, err);
	if (!status)
		status = output_open(&output, 0, err);
	if (!status)
		status = args_flag(args, "list") ? list_imports(db, &output, err)
						 : import_paths(args, db, &output, err);
	if (!status)
		status = output_commit(&output, err);
	output_release(&output);
	db_free(db);
	return status;
}
