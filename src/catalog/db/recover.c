#include "catalog/db/recover.h"

#include <dirent.h>
#include <sys/stat.h>

#include "base/text.h"
#include "catalog/db/rows.h"

struct found_folder {
	const char *name;
	struct db_import import; /* all zeros if the folder has no record */
	uint64_t written_ns;
};

struct found_folders {
	ARRAY_MEMBERS(struct found_folder);
};

static int by_age(const void *a, const void *b)
{
	const struct found_folder *first = a, *second = b;

	if (first->import.order != second->import.order)
		return first->import.order < second->import.order ? -1 : 1;
	if (first->written_ns != second->written_ns)
		return first->written_ns < second->written_ns ? -1 : 1;
	return strcmp(first->name, second->name);
}

static bool find_folders(struct db_index *index, struct found_folders *found)
{
	struct strings names = { 0 };
	bool kept = db_index_list_folders(index, &names);

	array_for_each(name, &names) {
		const char *path = arena_printf(&index->arena, "%s/imports/%s", index->dir, *name);
		struct found_folder folder = { *name };
		struct stat info;

		db_import_read_record(index, *name, &folder.import);
		if (path && !stat(path, &info))
			folder.written_ns = (uint64_t)info.st_mtim.tv_sec * NS_PER_S +
					    (uint64_t)info.st_mtim.tv_nsec;
		kept = kept && array_append(found, folder);
	}
	array_free(&names);
	array_sort(found, by_age);
	return kept;
}

/* Reads one table of every model in the folder into the set. */
static bool read_tables(const char *folder, enum db_table table, struct def_set *set)
{
	const char *path = arena_printf(&set->arena, "%s/%s", folder, db_table_name(table));
	DIR *dir = path ? opendir(path) : NULL;
	const struct dirent *entry;
	bool is_read = true;

	while (dir && is_read && (entry = readdir(dir))) {
		const char *name = entry->d_name;
		struct db_file file = { arena_printf(&set->arena, "%s/%s", path, name), table };
		struct model_defs *model = NULL;
		struct db_rows rows = { 0 };

		if (!text_ends_with(name, ".csv"))
			continue;
		name = arena_strndup(&set->arena, name, strlen(name) - strlen(".csv"));
		array_for_each(other, &set->models)
			if (text_equal(other->model, name))
				model = other;
		model = model ?: array_push(&set->models);
		is_read =
			model && name && file.path && !db_rows_read(file, &set->arena, &rows, NULL);
		if (is_read)
			model->model = name;
		array_for_each(row, &rows)
			is_read = is_read &&
				  (table == DB_TABLE_METRICS
					   ? array_append(&model->defs.metrics, row->metric)
					   : array_append(&model->defs.events, row->event));
		array_free(&rows);
	}
	if (dir)
		closedir(dir);
	return is_read;
}

/* For a folder without a record: all but the import's path and options follow from its files. */
static bool describe(struct db_index *index, const char *folder, struct db_import *import)
{
	struct def_set set = { 0 };
	bool is_read;

	*import = (struct db_import){
		.name = arena_strndup(&index->arena, folder, strlen(folder) - DB_HASH_DIGITS - 1),
		.folder = folder,
	};
	folder = db_import_dir(index, import);
	is_read = read_tables(folder, DB_TABLE_EVENTS, &set) &&
		  read_tables(folder, DB_TABLE_METRICS, &set);
	if (is_read)
		def_set_sort(&set);
	is_read = is_read && db_import_summarise(import, &set, &index->arena) &&
		  !db_import_check(index, import, NULL);
	def_set_free(&set);
	db_import_release(import);
	return is_read;
}

static bool is_listed(const struct db_index *index, const char *folder)
{
	array_for_each(import, index)
		if (text_equal(import->folder, folder))
			return true;
	return false;
}

enum pmuinfo_status db_index_recover(struct db_index *index, struct notifier *notifier,
				     struct pmuinfo_error *err)
{
	struct found_folders found = { 0 };
	bool kept = find_folders(index, &found);

	array_for_each(folder, &found) {
		struct db_import import = folder->import, *former;

		if (!kept || is_listed(index, folder->name))
			continue;
		if (!import.folder && !describe(index, folder->name, &import)) {
			notice_emit(notifier, NOTICE_WARNING,
				    "removing the damaged import '%s'; import it again",
				    text_or_empty(import.name));
			continue;
		}
		former = db_index_find(index, import.name);
		if (former)
			db_index_drop(index, former);
		kept = array_append(index, import);
	}
	array_free(&found);
	return kept && !index->arena.failed ? PMUINFO_OK : error_no_memory(err);
}
