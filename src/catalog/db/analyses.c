#include "catalog/db/analyses.h"

#include "base/text.h"
#include "catalog/db/db.h"
#include "catalog/db/rows.h"

#define SUFFIX ".sql"

const struct db_analysis *db_analyses_find(const struct db_analyses *all, const char *name)
{
	array_for_each(analysis, all)
		if (text_equal(analysis->name, name))
			return analysis;
	return NULL;
}

static enum pmuinfo_status scan(struct db_analyses *all, const char *catalog,
				struct pmuinfo_error *err)
{
	struct strings files = { 0 };
	enum pmuinfo_status status =
		catalog ? db_list_folder(catalog, "analyses", &all->arena, &files, err)
			: PMUINFO_OK;

	array_for_each(file, &files) {
		struct db_analysis found;

		if (status || !text_ends_with(*file, SUFFIX))
			continue;
		found.name = arena_strndup(&all->arena, *file, strlen(*file) - strlen(SUFFIX));
		found.path = arena_printf(&all->arena, "%s/analyses/%s", catalog, *file);
		if (all->arena.failed ||
		    (!db_analyses_find(all, found.name) && !array_append(all, found)))
			status = error_no_memory(err);
	}
	array_free(&files);
	return status;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct db_analysis *)a)->name, ((const struct db_analysis *)b)->name);
}

enum pmuinfo_status db_analyses_scan(struct db_analyses *all, struct pmuinfo_error *err)
{
	struct db *db = NULL;
	enum pmuinfo_status status = db_new(NULL, NULL, &db, err);

	if (!status)
		status = scan(all, db_user_dir(db), err) ?: scan(all, db_data_dir(db), err);
	if (!status)
		array_sort(all, by_name);
	db_free(db);
	return status;
}

void db_analyses_free(struct db_analyses *all)
{
	array_free(all);
	arena_free(&all->arena);
}
