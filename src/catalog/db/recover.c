#include "catalog/db/recover.h"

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

/* If a listed import has its folder, an interrupted change left any other of that name. */
static bool is_wanted(struct db_index *index, const char *folder)
{
	const struct db_import *listed =
		db_index_find(index, db_folder_import_name(folder, &index->arena));

	array_for_each(import, index)
		if (text_equal(import->folder, folder))
			return false;
	return !listed || db_is_missing(db_import_dir(index, listed));
}

static enum pmuinfo_status find_folders(struct db_index *index, struct found_folders *found,
					struct pmuinfo_error *err)
{
	struct strings names = { 0 };
	enum pmuinfo_status status = db_index_list_folders(index, &names, err);

	for (size_t i = 0; !status && i < names.count; i++) {
		struct found_folder folder = { names.items[i] };
		const char *path =
			arena_printf(&index->arena, "%s/imports/%s", index->dir, folder.name);
		struct stat info;

		if (!is_wanted(index, folder.name))
			continue;
		status = db_import_read_record(index, folder.name, &folder.import, err);
		if (path && !stat(path, &info))
			folder.written_ns = (uint64_t)info.st_mtim.tv_sec * NS_PER_S +
					    (uint64_t)info.st_mtim.tv_nsec;
		if (!status && !array_append(found, folder))
			status = error_no_memory(err);
	}
	array_free(&names);
	array_sort(found, by_age);
	return status;
}

static struct model_defs *find_model(struct def_set *set, const char *file)
{
	const char *name = arena_strndup(&set->arena, file, strlen(file) - strlen(".csv"));
	struct model_defs *model;

	array_for_each(other, &set->models)
		if (text_equal(other->model, name))
			return other;
	model = name ? array_push(&set->models) : NULL;
	if (model)
		model->model = name;
	return model;
}

static enum pmuinfo_status read_table(const char *folder, enum db_table table, const char *name,
				      struct def_set *set, struct pmuinfo_error *err)
{
	struct db_file file = {
		arena_printf(&set->arena, "%s/%s/%s", folder, db_table_name(table), name), table
	};
	struct model_defs *model = find_model(set, name);
	struct db_rows rows = { 0 };
	enum pmuinfo_status status;

	if (!model || !file.path)
		return error_no_memory(err);
	status = db_rows_read(file, &set->arena, &rows, err);
	array_for_each(row, &rows)
		if (!status &&
		    !(table == DB_TABLE_METRICS ? array_append(&model->defs.metrics, row->metric)
						: array_append(&model->defs.events, row->event)))
			status = error_no_memory(err);
	array_free(&rows);
	return status;
}

/* Reads one table of every model in the folder into the set. */
static enum pmuinfo_status read_tables(const char *folder, enum db_table table, struct def_set *set,
				       struct pmuinfo_error *err)
{
	struct strings names = { 0 };
	enum pmuinfo_status status =
		db_list_folder(folder, db_table_name(table), &set->arena, &names, err);

	array_for_each(name, &names)
		if (!status && text_ends_with(*name, ".csv"))
			status = read_table(folder, table, *name, set, err);
	array_free(&names);
	return status;
}

/* For a folder without a record: all but the import's path and options follow from its files. */
static enum pmuinfo_status describe(struct db_index *index, const char *folder,
				    struct db_import *import, struct pmuinfo_error *err)
{
	struct def_set set = { 0 };
	enum pmuinfo_status status;

	*import = (struct db_import){
		.name = db_folder_import_name(folder, &index->arena),
		.folder = folder,
	};
	folder = db_import_dir(index, import);
	status = read_tables(folder, DB_TABLE_EVENTS, &set, err)
			 ?: read_tables(folder, DB_TABLE_METRICS, &set, err);
	if (!status) {
		def_set_sort(&set);
		status = db_import_summarise(import, &set, &index->arena)
				 ? db_import_check(index, import, err)
				 : error_no_memory(err);
	}
	def_set_free(&set);
	db_import_release(import);
	return status;
}

/* The first release kept no order, so its imports stay as they were found. */
static void move_last_to_its_rank(struct db_index *index)
{
	struct db_import last = index->items[index->count - 1];
	size_t place = index->count - 1;

	for (; place && index->items[place - 1].order > last.order; place--)
		index->items[place] = index->items[place - 1];
	index->items[place] = last;
}

/* The row keeps its place, and what a folder of the first release does not tell. */
static void mend_row(struct db_import *row, struct db_import found, struct notifier *notifier)
{
	notice_emit(
		notifier, NOTICE_WARNING,
		"the folder %s is missing, so '%s' now has %s, which may be from an earlier import",
		row->folder, row->name, found.folder);
	found.path = found.path ?: row->path;
	found.options = found.options ?: row->options;
	found.order = row->order;
	db_import_release(row);
	*row = found;
}

static enum pmuinfo_status recover_folder(struct db_index *index, const struct found_folder *folder,
					  struct notifier *notifier, struct pmuinfo_error *err)
{
	struct db_import import = folder->import, *former;
	enum pmuinfo_status status =
		import.folder ? PMUINFO_OK : describe(index, folder->name, &import, err);

	if (db_is_damage(status)) {
		notice_emit(notifier, NOTICE_WARNING,
			    "removing the damaged import '%s'; import it again",
			    text_or_empty(import.name));
		return PMUINFO_OK;
	}
	if (status)
		return status;
	former = db_index_find(index, import.name);
	if (former && db_is_missing(db_import_dir(index, former))) {
		mend_row(former, import, notifier);
		return PMUINFO_OK;
	}
	if (former)
		db_index_drop(index, former);
	if (!array_append(index, import))
		return error_no_memory(err);
	move_last_to_its_rank(index);
	return PMUINFO_OK;
}

enum pmuinfo_status db_index_recover(struct db_index *index, struct notifier *notifier,
				     struct pmuinfo_error *err)
{
	struct found_folders found = { 0 };
	enum pmuinfo_status status = find_folders(index, &found, err);

	array_for_each(folder, &found)
		if (!status)
			status = recover_folder(index, folder, notifier, err);
	array_free(&found);
	return index->arena.failed ? error_no_memory(err) : status;
}
