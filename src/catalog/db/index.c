#include "catalog/db/index.h"

#include "base/number.h"
#include "base/text.h"
#include "catalog/db/rows.h"
#include "host/io/outfile.h"

#define TITLE "Imports: "
#define RECORD_FILE "import.csv"

enum index_column {
	INDEX_NAME,
	INDEX_FORMAT,
	INDEX_FOLDER,
	INDEX_PATH,
	INDEX_OPTIONS,
	INDEX_SOURCES,
	INDEX_MODELS,
	INDEX_EVENTS,
	INDEX_METRICS,
	INDEX_VERSION,
	INDEX_LICENCE,
	INDEX_VALIDATOR,
	INDEX_ORDER,
};

static const struct csv_column index_columns[] = {
	[INDEX_NAME] = { "name", true },     [INDEX_FORMAT] = { "format", true },
	[INDEX_FOLDER] = { "folder", true }, [INDEX_PATH] = { "path" },
	[INDEX_OPTIONS] = { "options" },     [INDEX_SOURCES] = { "sources" },
	[INDEX_MODELS] = { "models" },	     [INDEX_EVENTS] = { "events" },
	[INDEX_METRICS] = { "metrics" },     [INDEX_VERSION] = { "version" },
	[INDEX_LICENCE] = { "licence" },     [INDEX_VALIDATOR] = { "validator" },
	[INDEX_ORDER] = { "order" },
};

struct index_reader {
	struct db_index *rows;
	struct arena *arena;
	bool is_newer; /* a row is in a later release's format */
};

static uint64_t number_or_zero(const char *cell)
{
	uint64_t number;

	return number_parse_u64(text_or_empty(cell), &number) ? number : 0;
}

static enum pmuinfo_status add_import(void *context, const struct csv_row *row,
				      struct pmuinfo_error *err)
{
	const char *const *cells = row->cells;
	struct index_reader *reader = context;
	struct arena *arena = reader->arena;
	struct db_import import = {
		.name = db_keep(arena, cells[INDEX_NAME]),
		.folder = db_keep(arena, cells[INDEX_FOLDER]),
		.path = db_keep(arena, cells[INDEX_PATH]),
		.options = db_keep(arena, cells[INDEX_OPTIONS]),
		.sources = db_keep(arena, cells[INDEX_SOURCES]),
		.models = db_keep(arena, cells[INDEX_MODELS]),
		.n_events = number_or_zero(cells[INDEX_EVENTS]),
		.n_metrics = number_or_zero(cells[INDEX_METRICS]),
		.version = db_keep(arena, cells[INDEX_VERSION]),
		.licence = db_keep(arena, cells[INDEX_LICENCE]),
		.validator = db_keep(arena, cells[INDEX_VALIDATOR]),
		.order = number_or_zero(cells[INDEX_ORDER]),
	};

	if (arena->failed)
		return error_no_memory(err);
	if (row->cut_short || row->unterminated)
		return error_set(err, PMUINFO_ERR_FORMAT, 0, "the row is cut off");
	reader->is_newer = number_or_zero(cells[INDEX_FORMAT]) > DB_IMPORT_FORMAT;
	if (number_or_zero(cells[INDEX_FORMAT]) != DB_IMPORT_FORMAT)
		return error_set(
			err, PMUINFO_ERR_FORMAT, 0,
			"import '%.80s' has format '%.20s', and this pmuinfo reads format %d",
			import.name, cells[INDEX_FORMAT], DB_IMPORT_FORMAT);
	if (!cpu_model_is_name(import.folder))
		return error_set(err, PMUINFO_ERR_FORMAT, 0, "'%.80s' is not an import's folder",
				 import.folder);
	return array_append(reader->rows, import) ? PMUINFO_OK : error_no_memory(err);
}

static enum pmuinfo_status read_rows(const char *path, struct index_reader *reader,
				     struct pmuinfo_error *err)
{
	struct input *input = NULL;
	const char *title = NULL;
	const uint8_t *start;
	size_t size, n_rows = 0;
	enum pmuinfo_status status =
		input_open(path, &input, err) ?: input_peek(input, 64, &start, &size, err);

	/* The first release wrote no title. */
	if (!status && size && (title = text_after((const char *)start, TITLE)))
		n_rows = strtoul(title, NULL, 10);
	if (!status)
		status = csv_read(input, index_columns, ARRAY_SIZE(index_columns), add_import,
				  reader, err);
	if (!status && reader->rows->count < n_rows)
		status = error_set(err, PMUINFO_ERR_FORMAT, 0, "%s has %zu of its %zu rows", path,
				   reader->rows->count, n_rows);
	input_free(input);
	return status;
}

/* Callers would take PMUINFO_ERR_NOT_FOUND for an unknown name, and try the next source. */
static enum pmuinfo_status name_remedy(const struct db_index *index, struct pmuinfo_error *err)
{
	if (err)
		err->status = PMUINFO_ERR_FORMAT;
	error_hint(err, index->installed ? "install pmuinfo's tables again"
					 : "run 'pmuinfo import --repair'");
	return PMUINFO_ERR_FORMAT;
}

enum pmuinfo_status db_index_list_folders(struct db_index *index, struct strings *names,
					  struct pmuinfo_error *err)
{
	enum pmuinfo_status status =
		db_list_folder(index->dir, "imports", &index->arena, names, err);
	size_t n_kept = 0;

	array_for_each(name, names)
		if (db_folder_has_hash(*name) && cpu_model_is_name(*name))
			names->items[n_kept++] = *name;
	names->count = n_kept;
	return status;
}

static enum pmuinfo_status report_damage(struct db_index *index, struct pmuinfo_error *err)
{
	index->is_damaged = true;
	error_prefix(err, "the list of imports is damaged");
	return name_remedy(index, err);
}

enum pmuinfo_status db_index_check_folders(struct db_index *index, struct pmuinfo_error *err)
{
	struct strings folders = { 0 };
	enum pmuinfo_status status = db_index_list_folders(index, &folders, err);

	array_for_each(folder, &folders) {
		const char *name = db_folder_import_name(*folder, &index->arena);
		const struct db_import *import = db_index_find(index, name);

		if (status || !import || !db_is_missing(db_import_dir(index, import)))
			continue;
		error_fill(err, PMUINFO_ERR_FORMAT, 0, "it has %s in place of the folder %s",
			   import->folder, *folder);
		status = report_damage(index, err);
	}
	array_free(&folders);
	return index->arena.failed ? error_no_memory(err) : status;
}

/* The list is written before the first folder, so folders without it mean that it was lost. */
static bool is_unused_catalog(struct db_index *index, const char *path)
{
	struct strings folders = { 0 };
	bool is_unused = db_is_absent(index->dir) ||
			 (db_is_missing(path) && !db_index_list_folders(index, &folders, NULL) &&
			  !folders.count);

	array_free(&folders);
	return is_unused;
}

enum pmuinfo_status db_index_read(const char *dir, struct db_index *index,
				  struct pmuinfo_error *err)
{
	struct index_reader reader = { index, &index->arena };
	enum pmuinfo_status status;
	const char *path;

	if (!dir)
		return PMUINFO_OK;
	index->dir = arena_strdup(&index->arena, dir);
	path = arena_printf(&index->arena, "%s/imports.csv", dir);
	if (index->arena.failed)
		return error_no_memory(err);
	if (is_unused_catalog(index, path))
		return PMUINFO_OK;
	status = read_rows(path, &reader, err);
	return !reader.is_newer && db_is_damage(status) ? report_damage(index, err) : status;
}

static void write_import(FILE *stream, const struct db_import *import)
{
	struct number_text format = number_u64(DB_IMPORT_FORMAT);
	struct number_text events = number_u64(import->n_events);
	struct number_text metrics = number_u64(import->n_metrics);
	struct number_text order = number_u64(import->order);
	const char *cells[] = {
		[INDEX_NAME] = import->name,	   [INDEX_FORMAT] = format.text,
		[INDEX_FOLDER] = import->folder,   [INDEX_PATH] = import->path,
		[INDEX_OPTIONS] = import->options, [INDEX_SOURCES] = import->sources,
		[INDEX_MODELS] = import->models,   [INDEX_EVENTS] = events.text,
		[INDEX_METRICS] = metrics.text,	   [INDEX_VERSION] = import->version,
		[INDEX_LICENCE] = import->licence, [INDEX_VALIDATOR] = import->validator,
		[INDEX_ORDER] = order.text,
	};

	db_write_row(stream, cells, ARRAY_SIZE(cells));
}

static enum pmuinfo_status open_file(struct db_index *index, const char *dir, const char *name,
				     struct outfile **out, struct pmuinfo_error *err)
{
	const char *path = arena_printf(&index->arena, "%s/%s", dir, name);

	return index->arena.failed ? error_no_memory(err) : outfile_open(path, 0, out, err);
}

static enum pmuinfo_status write_rows(struct outfile *file, const struct db_import *imports,
				      size_t count, struct pmuinfo_error *err)
{
	fprintf(outfile_stream(file), TITLE "%zu\n", count);
	db_write_header(outfile_stream(file), index_columns, ARRAY_SIZE(index_columns));
	for (size_t i = 0; i < count; i++)
		write_import(outfile_stream(file), &imports[i]);
	return outfile_commit(file, err);
}

enum pmuinfo_status db_index_write(struct db_index *index, struct pmuinfo_error *err)
{
	struct outfile *file = NULL;
	enum pmuinfo_status status = open_file(index, index->dir, "imports.csv", &file, err)
					     ?: write_rows(file, index->items, index->count, err);

	outfile_free(file);
	return status;
}

enum pmuinfo_status db_import_write_record(struct db_index *index, const struct db_import *import,
					   struct pmuinfo_error *err)
{
	const char *dir = db_import_dir(index, import);
	struct outfile *files = NULL, *row = NULL;
	enum pmuinfo_status status;

	/* An import of nothing has no folder. */
	if (!import->files.count)
		return PMUINFO_OK;
	status = open_file(index, dir, DB_MANIFEST_FILE, &files, err);
	if (!status) {
		db_manifest_write(outfile_stream(files), &import->files);
		status = outfile_commit(files, err);
	}
	if (!status)
		status = open_file(index, dir, RECORD_FILE, &row, err)
				 ?: write_rows(row, import, 1, err);
	outfile_free(files);
	outfile_free(row);
	return status;
}

enum pmuinfo_status db_import_read_record(struct db_index *index, const char *folder,
					  struct db_import *out, struct pmuinfo_error *err)
{
	struct db_index rows = { 0 };
	struct index_reader reader = { &rows, &index->arena };
	const char *path =
		arena_printf(&index->arena, "%s/imports/%s/" RECORD_FILE, index->dir, folder);
	enum pmuinfo_status status = path ? read_rows(path, &reader, err) : error_no_memory(err);

	if (!status && rows.count == 1 && text_equal(rows.items[0].folder, folder))
		*out = rows.items[0];
	array_free(&rows);
	return db_is_damage(status) ? PMUINFO_OK : status;
}

const char *db_import_dir(struct db_index *index, const struct db_import *import)
{
	return text_or_empty(
		arena_printf(&index->arena, "%s/imports/%s", index->dir, import->folder));
}

enum pmuinfo_status db_import_check_file(struct db_index *index, struct db_import *import,
					 const char *file, bool *has_file,
					 struct pmuinfo_error *err)
{
	const char *dir = db_import_dir(index, import), *damaged = "a file";
	enum pmuinfo_status status = PMUINFO_OK;

	*has_file = false;
	if (!import->files.count)
		status = db_manifest_read(&import->files, dir, import->models, &index->arena, err);
	if (status)
		import->files.count = 0;
	array_for_each(entry, &import->files) {
		if (status || (file && !text_equal(entry->file, file)))
			continue;
		*has_file = true;
		damaged = entry->file;
		status = db_manifest_check(entry, dir, err);
	}
	if (index->arena.failed)
		return error_no_memory(err);
	if (!index->installed && (status == PMUINFO_ERR_DENIED || status == PMUINFO_ERR_IO))
		error_hint(err, "mend that, or run 'pmuinfo import --remove %s'", import->name);
	if (!db_is_damage(status))
		return status;
	error_fill(err, PMUINFO_ERR_FORMAT, 0,
		   "the %simport '%s' is damaged: %s is missing or changed in %s",
		   index->installed ? "installed " : "", import->name, damaged, dir);
	return name_remedy(index, err);
}

enum pmuinfo_status db_import_check(struct db_index *index, struct db_import *import,
				    struct pmuinfo_error *err)
{
	bool has_files;

	return db_import_check_file(index, import, NULL, &has_files, err);
}

static void add_source(struct buffer *sources, const char *source)
{
	if (strstr(buffer_text(sources), source))
		return;
	buffer_separate(sources, " ");
	buffer_add_text(sources, source);
}

bool db_import_summarise(struct db_import *import, const struct def_set *set, struct arena *arena)
{
	struct buffer sources = { 0 }, models = { 0 };
	bool failed;

	array_for_each(model, &set->models) {
		buffer_separate(&models, " ");
		buffer_add_text(&models, model->model);
		import->n_events += model->defs.events.count;
		import->n_metrics += model->defs.metrics.count;
		array_for_each(event, &model->defs.events)
			add_source(&sources, event->origin.source);
		array_for_each(metric, &model->defs.metrics)
			add_source(&sources, metric->origin.source);
	}
	import->sources = db_keep(arena, buffer_text(&sources));
	import->models = db_keep(arena, buffer_text(&models));
	failed = sources.failed || models.failed || arena->failed;
	buffer_free(&sources);
	buffer_free(&models);
	return !failed;
}

struct db_import *db_index_find(const struct db_index *index, const char *name)
{
	array_for_each(import, index)
		if (text_equal(import->name, name))
			return import;
	return NULL;
}

void db_import_release(struct db_import *import)
{
	array_free(&import->files);
}

void db_index_drop(struct db_index *index, struct db_import *import)
{
	size_t after = (size_t)(index->items + --index->count - import);

	db_import_release(import);
	memmove(import, import + 1, after * sizeof(*import));
}

void db_index_free(struct db_index *index)
{
	array_for_each(import, index)
		db_import_release(import);
	array_free(index);
	arena_free(&index->arena);
}
