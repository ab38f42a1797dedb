#include "catalog/db/analyses.h"

#include <dirent.h>

#include "base/text.h"
#include "catalog/db/db.h"

#define SUFFIX ".sql"

const struct db_analysis *db_analyses_find(const struct db_analyses *all, const char *name)
{
	array_for_each(analysis, all)
		if (text_equal(analysis->name, name))
			return analysis;
	return NULL;
}

static bool scan(struct db_analyses *all, const char *catalog)
{
	const char *path = catalog ? arena_printf(&all->arena, "%s/analyses", catalog) : NULL;
	DIR *folder = path ? opendir(path) : NULL;
	const struct dirent *entry;
	bool kept = true;

	while (folder && kept && (entry = readdir(folder))) {
		const char *file = entry->d_name;
		struct db_analysis found;

		if (file[0] == '.' || !text_ends_with(file, SUFFIX))
			continue;
		found.name = arena_strndup(&all->arena, file, strlen(file) - strlen(SUFFIX));
		found.path = arena_printf(&all->arena, "%s/%s", path, file);
		kept = db_analyses_find(all, found.name) || array_append(all, found);
	}
	if (folder)
		closedir(folder);
	return kept && !all->arena.failed;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct db_analysis *)a)->name, ((const struct db_analysis *)b)->name);
}

enum pmuinfo_status db_analyses_scan(struct db_analyses *all, struct pmuinfo_error *err)
{
	struct db *db = NULL;
	enum pmuinfo_status status = db_new(NULL, NULL, &db, err);

	if (!status && !(scan(all, db_user_dir(db)) && scan(all, db_data_dir(db))))
		status = error_no_memory(err);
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
