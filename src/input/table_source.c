#include "input/table_source.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/temporary.h"
#include "base/text.h"
#include "host/io/folder.h"
#include "host/process/signals.h"
#include "input/unpack.h"

#define LINUX_TABLES "/tools/perf/pmu-events"
#define LINUX_LICENCE "GPL-2.0-only"

static bool is_wanted(const char *path)
{
	const char *name = text_file_name(path), *dot = strrchr(name, '.');
	const char *rest = text_after(path, "./") ?: path;

	/* Linux's version is in the Makefile at its top. */
	if (text_equal(name, "Makefile"))
		return strchr(rest, '/') == strrchr(rest, '/');
	return text_equal_nocase(name, "mapfile.csv") || (dot && text_equal_nocase(dot, ".json"));
}

static enum pmuinfo_status unpack_tables(struct table_source *source, const char *name,
					 struct notifier *notifier, struct pmuinfo_error *err)
{
	const char *parent = temporary_folder();
	char *scratch = arena_printf(&source->arena, "%s/pmuinfo-XXXXXX", parent);
	struct unpack_options options = { name, NULL, is_wanted, notifier, &source->deferred };
	const char *archive = source->path;

	if (!scratch)
		return error_no_memory(err);
	signals_defer(&source->deferred);
	if (!mkdtemp(scratch))
		return error_system(err, errno, "cannot create a folder in %s", parent);
	source->scratch = scratch;
	/* So deep that the search for a map file above the tables stays in our own folder. */
	source->prefix = arena_printf(&source->arena, "%s/1/2/", scratch);
	source->path = options.folder = arena_printf(
		&source->arena, "%s%s", text_or_empty(source->prefix), text_file_name(name));
	if (source->arena.failed)
		return error_no_memory(err);
	return folder_create(options.folder, err) ?: unpack(archive, &options, err);
}

static bool enter_linux_tables(struct table_source *source, const char *top, const char *child)
{
	const char *path =
		arena_printf(&source->arena, "%s%s%s" LINUX_TABLES, top, *child ? "/" : "", child);

	if (!path || access(path, F_OK))
		return false;
	source->path = path;
	return true;
}

/* Linux has other JSON files too. An archive has its tree in a folder of any name. */
static void find_linux_tables(struct table_source *source)
{
	const struct dirent *entry;
	DIR *dir;

	if (enter_linux_tables(source, source->path, "") || !source->scratch)
		return;
	dir = opendir(source->path);
	if (!dir)
		return;
	while ((entry = readdir(dir)))
		if (entry->d_name[0] != '.' &&
		    enter_linux_tables(source, source->path, entry->d_name))
			break;
	closedir(dir);
}

static const char *read_linux_version(struct arena *arena, const char *makefile)
{
	static const char *const parts[] = { "VERSION = ", "PATCHLEVEL = ", "SUBLEVEL = ",
					     "EXTRAVERSION = " };
	FILE *file = makefile ? fopen(makefile, "re") : NULL;
	const char *version = "";
	size_t n_parts = 0;
	char line[64];

	if (!file)
		return NULL;
	while (version && n_parts < ARRAY_SIZE(parts) && fgets(line, sizeof(line), file)) {
		const char *value = text_after(text_trim(line), parts[n_parts]);

		if (!value)
			continue;
		version = arena_printf(arena, "%s%s%s", version, n_parts % 3 ? "." : "", value);
		n_parts++;
	}
	fclose(file);
	return version;
}

static void describe_linux(struct table_source *source)
{
	char *full_path = realpath(source->path, NULL);
	char *tables = full_path ? strstr(full_path, LINUX_TABLES) : NULL;

	if (tables) {
		*tables = '\0';
		source->licence = LINUX_LICENCE;
		source->version = read_linux_version(
			&source->arena, arena_printf(&source->arena, "%s/Makefile", full_path));
	}
	free(full_path);
}

enum pmuinfo_status table_source_open(struct table_source *source, const char *path,
				      const char *name, struct notifier *notifier,
				      struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;

	*source = (struct table_source){ .path = path, .notifier = notifier };
	sigemptyset(&source->deferred);
	if (unpack_is_archive(path))
		status = unpack_tables(source, name, notifier, err);
	if (status)
		return status;
	find_linux_tables(source);
	describe_linux(source);
	return source->arena.failed ? error_no_memory(err) : PMUINFO_OK;
}

const char *table_source_shorten(const struct table_source *source, const char *path)
{
	return source->prefix ? text_after(path, source->prefix) ?: path : path;
}

void table_source_shorten_error(const struct table_source *source, struct pmuinfo_error *err)
{
	char *path = err && source->prefix ? strstr(err->message, source->prefix) : NULL;
	const char *rest = path ? table_source_shorten(source, path) : NULL;

	if (path)
		memmove(path, rest, strlen(rest) + 1);
}

void table_source_release(struct table_source *source)
{
	if (source->scratch)
		folder_remove(source->scratch, source->notifier);
	signals_resume(&source->deferred);
	arena_free(&source->arena);
}
