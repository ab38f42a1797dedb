#include "catalog/db/store.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/nearest.h"
#include "base/text.h"
#include "catalog/db/models.h"
#include "catalog/db/recover.h"
#include "catalog/db/rows.h"
#include "host/io/folder.h"
#include "host/io/outfile.h"

#define MAX_NAME_BYTES (CPU_MODEL_MAX_NAME_BYTES - DB_HASH_DIGITS - 1)
/* Added to a folder before it is deleted, so that a repair takes no part of it for an import. */
#define UNUSED_SUFFIX ".unused"

struct db_store {
	const char *user_dir;
	const char *imports_dir;
	int lock_fd;
	struct db_index index;
	struct strings live_folders; /* those that the index on disk names */
	bool knows_live_folders;
	bool repairs;
	struct notifier *notifier;
};

/* A file of an import, made in memory: the folder is named after what it holds. */
struct staged_file {
	const char *subfolder; /* may be empty */
	const char *name;
	char *data;
	size_t size;
};

struct staged_files {
	ARRAY_MEMBERS(struct staged_file);
};

static bool note_live_folders(struct db_store *store)
{
	store->knows_live_folders = false;
	store->live_folders.count = 0;
	array_for_each(import, &store->index)
		if (!array_append(&store->live_folders, import->folder))
			return false;
	store->knows_live_folders = true;
	return true;
}

static enum pmuinfo_status read_index(struct db_store *store, struct pmuinfo_error *err)
{
	struct db_index *index = &store->index;
	enum pmuinfo_status status =
		db_index_read(store->user_dir, index, err) ?: db_index_check_folders(index, err);

	if (store->repairs && index->is_damaged) {
		status = db_index_recover(index, store->notifier, err);
		if (!status)
			notice_emit(store->notifier, NOTICE_INFO,
				    "found %zu import%s for the damaged list", index->count,
				    text_plural(index->count));
		/* No folder is deleted until the new list is in place. */
		return status;
	}
	/* The list must exist before the first folder does. */
	if (!status && !index->count)
		status = db_index_write(index, err);
	return !status && !note_live_folders(store) ? error_no_memory(err) : status;
}

static enum pmuinfo_status write_records(struct db_index *index, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;
	uint64_t order = 0;

	array_for_each(import, index) {
		import->order = ++order;
		if (!status && !db_import_check(index, import, NULL))
			status = db_import_write_record(index, import, err);
	}
	return status;
}

static enum pmuinfo_status lock_and_read(struct db_store *store, struct pmuinfo_error *err)
{
	const char *lock = arena_printf(&store->index.arena, "%s/imports.lock", store->user_dir);
	enum pmuinfo_status status =
		lock ? folder_create(store->imports_dir, err) : error_no_memory(err);

	if (status)
		return status;
	/* NFS locks only files that are open for writing. */
	store->lock_fd = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	if (store->lock_fd < 0 || (flock(store->lock_fd, LOCK_EX) && errno != ENOLCK))
		return error_system(err, errno, "cannot lock %s", lock);
	status = read_index(store, err);
	return status || !store->repairs ? status : write_records(&store->index, err);
}

static enum pmuinfo_status open_store(const char *user_dir, bool repairs, struct notifier *notifier,
				      struct db_store **out, struct pmuinfo_error *err)
{
	struct db_store *store = calloc(1, sizeof(*store));
	enum pmuinfo_status status;

	if (!store)
		return error_no_memory(err);
	store->lock_fd = -1;
	store->repairs = repairs;
	store->notifier = notifier;
	store->user_dir = arena_strdup(&store->index.arena, user_dir);
	store->imports_dir = arena_printf(&store->index.arena, "%s/imports", user_dir);
	status = store->index.arena.failed ? error_no_memory(err) : lock_and_read(store, err);
	if (status) {
		db_store_free(store);
		return status;
	}
	*out = store;
	return PMUINFO_OK;
}

enum pmuinfo_status db_store_open(const char *user_dir, struct notifier *notifier,
				  struct db_store **out, struct pmuinfo_error *err)
{
	return open_store(user_dir, false, notifier, out, err);
}

enum pmuinfo_status db_store_open_for_repair(const char *user_dir, struct notifier *notifier,
					     struct db_store **out, struct pmuinfo_error *err)
{
	return open_store(user_dir, true, notifier, out, err);
}

struct db_index *db_store_index(struct db_store *store)
{
	return &store->index;
}

static FILE *start_file(struct staged_files *files, const char *subfolder, const char *name)
{
	struct staged_file *staged = array_push(files);

	if (!staged)
		return NULL;
	*staged = (struct staged_file){ subfolder, name };
	return open_memstream(&staged->data, &staged->size);
}

static bool end_file(FILE *stream, bool written)
{
	written = written && !ferror(stream);
	return fclose(stream) == 0 && written;
}

static bool stage_defs(struct staged_files *files, enum db_table table,
		       const struct model_defs *model)
{
	bool metrics = table == DB_TABLE_METRICS;
	FILE *stream;

	if (!(metrics ? model->defs.metrics.count : model->defs.events.count))
		return true;
	stream = start_file(files, db_table_name(table), model->model);
	return stream && end_file(stream, metrics ? db_rows_write_metrics(stream, &model->defs)
						  : db_rows_write_events(stream, &model->defs));
}

static bool stage_set(struct staged_files *files, const struct def_set *set)
{
	FILE *stream;

	array_for_each(model, &set->models)
		if (!stage_defs(files, DB_TABLE_EVENTS, model) ||
		    !stage_defs(files, DB_TABLE_METRICS, model))
			return false;
	if (!set->new_models.count)
		return true;
	stream = start_file(files, "", "models");
	if (!stream || !end_file(stream, db_models_write(stream, set)))
		return false;
	stream = start_file(files, "", "pmus");
	return stream && end_file(stream, db_models_write_pmus(stream, set));
}

static bool list_files(struct arena *arena, const struct staged_files *files,
		       struct db_manifest *manifest)
{
	array_for_each(staged, files) {
		const char *file = arena_printf(arena, "%s%s%s.csv", staged->subfolder,
						*staged->subfolder ? "/" : "", staged->name);

		if (!db_manifest_add(manifest, file, staged->data, staged->size))
			return false;
	}
	return true;
}

static enum pmuinfo_status write_file(struct db_store *store, const char *folder,
				      const struct staged_file *staged, struct pmuinfo_error *err)
{
	struct arena *arena = &store->index.arena;
	const char *dir = arena_printf(arena, "%s/%s%s%s", store->imports_dir, folder,
				       *staged->subfolder ? "/" : "", staged->subfolder);
	const char *path = arena_printf(arena, "%s/%s.csv", text_or_empty(dir), staged->name);
	enum pmuinfo_status status;
	struct outfile *file;

	if (!dir || !path)
		return error_no_memory(err);
	status = folder_create(dir, err);
	if (!status)
		status = outfile_open(path, 0, &file, err);
	if (status)
		return status;
	fwrite(staged->data, 1, staged->size, outfile_stream(file));
	status = outfile_commit(file, err);
	outfile_free(file);
	return status;
}

static enum pmuinfo_status write_set(struct db_store *store, const struct def_set *set,
				     struct db_import *import, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;
	struct staged_files files = { 0 };

	if (stage_set(&files, set) && list_files(&store->index.arena, &files, &import->files))
		import->folder = arena_printf(&store->index.arena, "%s-%0*" PRIx64, import->name,
					      DB_HASH_DIGITS, db_manifest_hash(&import->files));
	if (!import->folder)
		status = error_no_memory(err);
	array_for_each(staged, &files) {
		if (!status)
			status = write_file(store, import->folder, staged, err);
		free(staged->data);
	}
	array_free(&files);
	return status ?: db_import_write_record(&store->index, import, err);
}

static const char *choose_name(struct db_store *store, const struct db_import *wanted)
{
	static const char *const suffixes[] = { ".gz",	".xz",	".zst",	 ".bz2", ".tar",
						".tgz", ".zip", ".json", NULL };
	const char *base = text_file_name(wanted->path);
	struct arena *arena = &store->index.arena;
	const char *name;
	char *stem;

	array_for_each(import, &store->index)
		if (text_equal(import->path, wanted->path) &&
		    text_equal(import->options, wanted->options))
			return import->name;
	base += strspn(base, ".");
	stem = arena_printf(arena, "%.*s", MAX_NAME_BYTES - 8, *base ? base : "import");
	if (!stem)
		return NULL;
	for (char *c = stem; *c; c++) {
		*c = text_lower(*c);
		if (*c != '.' && !cpu_model_is_name((char[]){ *c, '\0' }))
			*c = '-';
	}
	for (const char *const *suffix = suffixes; *suffix; suffix++)
		if (text_ends_with(stem, *suffix))
			*strrchr(stem, '.') = '\0';
	name = stem;
	for (unsigned int number = 2; name && db_index_find(&store->index, name); number++)
		name = arena_printf(arena, "%s-%u", stem, number);
	return name;
}

static uint64_t choose_order(const struct db_store *store, const struct db_import *former)
{
	uint64_t latest = 0;

	if (former && store->repairs)
		return former->order;
	array_for_each(import, &store->index)
		if (import != former)
			latest = MAX(latest, import->order);
	return latest + 1;
}

enum pmuinfo_status db_store_add(struct db_store *store, const struct db_import *wanted,
				 const struct def_set *set, const struct db_import **added,
				 struct pmuinfo_error *err)
{
	struct arena *arena = &store->index.arena;
	struct db_import import = {
		.name = wanted->name ? arena_strdup(arena, wanted->name)
				     : choose_name(store, wanted),
		.path = db_keep(arena, wanted->path),
		.options = db_keep(arena, wanted->options),
		.version = db_keep(arena, wanted->version),
		.licence = db_keep(arena, wanted->licence),
		.validator = db_keep(arena, wanted->validator),
	};
	struct db_import *former;
	enum pmuinfo_status status;

	if (!import.name || !db_import_summarise(&import, set, arena))
		return error_no_memory(err);
	if (!cpu_model_is_name(import.name) || strlen(import.name) > MAX_NAME_BYTES)
		return error_set(
			err, PMUINFO_ERR_INVALID, 0,
			"'%.80s' is not an import's name of at most %d lower-case letters, "
			"digits, '-', '_' and '.'",
			import.name, MAX_NAME_BYTES);
	former = db_index_find(&store->index, import.name);
	import.order = choose_order(store, former);
	status = write_set(store, set, &import, err);
	db_import_release(&import);
	if (status)
		return status;
	if (former && store->repairs) {
		db_import_release(former);
		*former = import;
		*added = former;
		return PMUINFO_OK;
	}
	if (former)
		db_index_drop(&store->index, former);
	if (!array_append(&store->index, import))
		return error_no_memory(err);
	*added = &store->index.items[store->index.count - 1];
	return PMUINFO_OK;
}

enum pmuinfo_status db_store_remove(struct db_store *store, const char *name_or_path,
				    struct pmuinfo_error *err)
{
	struct db_import *named = db_index_find(&store->index, name_or_path);
	struct nearest nearest = { .wanted = name_or_path };
	size_t before = store->index.count;
	enum pmuinfo_status status;
	char *path;

	if (named) {
		db_index_drop(&store->index, named);
		return PMUINFO_OK;
	}
	path = realpath(name_or_path, NULL);
	for (size_t i = before; i--;) {
		nearest_offer(&nearest, store->index.items[i].name);
		if (text_equal(store->index.items[i].path, path ?: name_or_path))
			db_index_drop(&store->index, &store->index.items[i]);
	}
	free(path);
	if (store->index.count < before)
		return PMUINFO_OK;
	status = error_set(err, PMUINFO_ERR_NOT_FOUND, 0, "your catalog has no import '%s'",
			   name_or_path);
	if (!nearest_hint(&nearest, err))
		error_hint(err, "'pmuinfo import --list' has their names; the installed tables "
				"cannot be removed");
	return status;
}

enum pmuinfo_status db_store_commit(struct db_store *store, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = db_index_write(&store->index, err);

	/* Failing that, the files stay until the next change. */
	if (!status)
		note_live_folders(store);
	return status;
}

static bool is_live(const struct db_store *store, const char *name)
{
	array_for_each(folder, &store->live_folders)
		if (text_equal(*folder, name))
			return true;
	return false;
}

static const char *folder_path(struct db_store *store, const char *name, const char *suffix)
{
	return arena_printf(&store->index.arena, "%s/%s%s", store->imports_dir, name, suffix);
}

static void delete_folder(struct db_store *store, const char *name)
{
	const char *path = folder_path(store, name, "");
	const char *renamed = folder_path(store, name, UNUSED_SUFFIX);

	if (path && renamed)
		folder_remove(rename(path, renamed) ? path : renamed, store->notifier);
}

static void delete_unused(struct db_store *store)
{
	struct strings names = { 0 };

	db_list_folder(store->user_dir, "imports", &store->index.arena, &names, NULL);
	array_for_each(name, &names) {
		const char *path = folder_path(store, *name, "");

		if (path && text_ends_with(*name, UNUSED_SUFFIX))
			folder_remove(path, store->notifier);
	}
	names.count = 0;
	db_index_list_folders(&store->index, &names, NULL);
	array_for_each(name, &names)
		if (!is_live(store, *name))
			delete_folder(store, *name);
	array_free(&names);
}

void db_store_free(struct db_store *store)
{
	if (!store)
		return;
	if (store->knows_live_folders)
		delete_unused(store);
	if (store->lock_fd >= 0)
		close(store->lock_fd);
	array_free(&store->live_folders);
	db_index_free(&store->index);
	free(store);
}
