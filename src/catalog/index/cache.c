#include "catalog/index/cache.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "catalog/browse/table.h"
#include "catalog/index/file.h"
#include "catalog/index/libpfm_list.h"
#include "catalog/resolve/encode.h"
#include "host/io/index_folder.h"
#include "host/sys/identity.h"
#include "host/sys/sysfs_pmu.h"

struct index_cache {
	const char *folder; /* NULL if there is to be no index */
	struct stamp stamp; /* of what every platform's index depends on */
	bool is_read_only;
};

static bool stamp_program(struct stamp *stamp)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const char *program = (const char *)getauxval(AT_EXECFN);

	return program && stamp_add_file(stamp, "%s", program);
}

static bool stamp_common(struct catalog *catalog, struct stamp *stamp)
{
	const struct libpfm *libpfm = libpfm_load();

	if (libpfm) {
		stamp_add_file(stamp, "%s", text_or_empty(libpfm->path));
		array_for_each(pmu, &libpfm->pmus)
			stamp_add_number(stamp, (uint64_t)pmu->n_events << 1 | pmu->detected);
	}
	return !libpfm_failure() && stamp_program(stamp) && db_stamp_shared(catalog->db, stamp);
}

static void stamp_alias(struct catalog *catalog, struct family *family, const char *alias,
			struct stamp *stamp)
{
	struct event_builder builder = builder_on(family_device(family));
	struct pmuinfo_error failure = { 0 };

	encode_alias(catalog, &builder, alias, &failure);
	stamp_add_text(stamp, alias);
	stamp_add_text(stamp, failure.message);
	stamp_add_text(stamp, builder.event.unit);
	stamp_add_number(stamp, hash_bytes(&builder.event.scale, sizeof(builder.event.scale)));
	stamp_add_number(stamp, hash_bytes(&builder.code, sizeof(builder.code)));
}

/* What the kernel says about one of the host's families. */
static bool stamp_present(struct catalog *catalog, struct family *family, struct stamp *stamp)
{
	struct buffer identifier = { 0 };

	if (family_read(catalog, family, NULL))
		return false;
	stamp_add_number(stamp, family->info.kind);
	array_for_each(device, &family->devices)
		stamp_add_text(stamp, (*device)->pmu.name);
	array_for_each(field, &family->format) {
		stamp_add_text(stamp, field->name);
		stamp_add_number(stamp, field->word);
		stamp_add_number(stamp, field->mask);
	}
	array_for_each(alias, &family->aliases)
		stamp_alias(catalog, family, *alias, stamp);
	sysfs_pmu_file(catalog->host, family_device(family)->pmu.name, "identifier", &identifier);
	stamp_add_text(stamp, buffer_text(&identifier));
	buffer_free(&identifier);
	if (family->info.kind == PMU_CORE && family->model)
		db_stamp_model(catalog->db, family->model, stamp);
	return true;
}

static bool stamp_platform(struct catalog *catalog, const struct platform *platform,
			   struct stamp *stamp)
{
	stamp_add_text(stamp, platform_name(platform));
	if (platform->model)
		db_stamp_model(catalog->db, platform->model, stamp);
	if (platform->foreign)
		return true;
	stamp_add_text(stamp, catalog->cpu.id);
	stamp_add_number(stamp, !host_is_here(catalog->host));
	array_for_each(family, &platform->families)
		if ((*family)->info.present && !family_is_fixed(catalog, *family) &&
		    !stamp_present(catalog, *family, stamp))
			return false;
	return true;
}

/* The same platform in another catalog. */
static struct platform *counterpart(struct catalog *other, const struct platform *platform)
{
	const struct cpu_model *models;
	size_t count = 0;

	if (!platform->foreign)
		return other->host_platform;
	if (!platform->model)
		return platform_of(other, NULL, platform->lone_pmu);
	if (db_models(other->db, &models, &count, NULL))
		return NULL;
	for (size_t i = 0; i < count; i++)
		if (text_equal(models[i].name, platform->model->name))
			return platform_of(other, &models[i], NULL);
	return NULL;
}

static bool read_sources(struct catalog *catalog, struct platform *platform,
			 struct index_contents *contents)
{
	if (!platform || platform_load(catalog, platform, PLATFORM_MODEL, NULL))
		return false;
	contents->platform = platform;
	contents->first_from_db = platform->families.count;
	if (platform_load(catalog, platform, PLATFORM_DB, NULL))
		return false;
	contents->n_from_db = platform->families.count - contents->first_from_db;
	if (table_build_complete(catalog, platform->hardware, NULL))
		return false;
	for (size_t i = 0; i < platform->families.count; i++)
		if (!family_is_fixed(catalog, platform->families.items[i]) &&
		    table_build_complete(catalog, platform->families.items[i], NULL))
			return false;
	return true;
}

/* With no sync: after a crash, the hashes tell whether the file is whole. */
static bool replace_file(const char *path, const struct buffer *bytes)
{
	char temporary[PATH_MAX];
	bool written;
	int fd;

	if (!index_size_is_allowed(bytes->length))
		return false;
	snprintf(temporary, sizeof(temporary), "%s.XXXXXX", path);
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return false;
	written = write(fd, bytes->data, bytes->length) == (ssize_t)bytes->length;
	written = !close(fd) && written && !rename(temporary, path);
	if (!written)
		unlink(temporary);
	return written;
}

/* Else an import that came since the key was taken would be there again after its removal. */
static bool has_same_sources(struct catalog *other, const struct index_cache *cache)
{
	struct stamp stamp = { 0 };

	return stamp_common(other, &stamp) && stamp.hash == cache->stamp.hash;
}

/* In a catalog of its own, so that only one platform's sources are in memory at a time. */
static bool build(struct catalog *catalog, const struct index_cache *cache,
		  const struct platform *platform, const char *path, uint64_t key)
{
	struct index_contents contents = { .key = key };
	struct catalog *other = NULL;
	struct buffer bytes = { 0 };
	bool built = !catalog_open(catalog->host, NULL, &other, NULL) &&
		     read_sources(other, counterpart(other, platform), &contents) &&
		     has_same_sources(other, cache);

	if (built)
		index_file_write(&contents, &bytes);
	catalog_free(other);
	built = built && !bytes.failed && replace_file(path, &bytes);
	buffer_free(&bytes);
	return built;
}

/* Machines that share a home folder each get a file. */
static const char *path_of(struct catalog *catalog, const char *folder,
			   const struct platform *platform)
{
	const char *kind = !platform->foreign ? "host" : platform->model ? "model" : "pmu";
	const char *name = platform->foreign ? platform_name(platform) : catalog->cpu.id;

	if (strchr(name, '/'))
		return NULL;
	return arena_printf(&catalog->arena, "%s/%s-%s", folder, kind, name);
}

/* Of what decides which libpfm is loaded, and what it detects. False if that is not known. */
static bool stamp_libpfm_setting(const struct catalog *catalog, struct stamp *stamp)
{
	if (!host_is_here(catalog->host) || !catalog->cpu.id[0] || strchr(catalog->cpu.id, '/') ||
	    !text_is_empty(getenv("LD_LIBRARY_PATH")) || !text_is_empty(getenv("LD_PRELOAD")))
		return false;
	stamp_add_file(stamp, "/etc/ld.so.cache");
	stamp_add_text(stamp, catalog->cpu.id);
	stamp_add_text(stamp, identity_read().kernel);
	return stamp_program(stamp);
}

/* Takes libpfm's list of PMUs from its file, or else makes that file. */
static void recall_libpfm(struct catalog *catalog, const char *folder)
{
	const char *path = arena_printf(&catalog->arena, "%s/libpfm-%s", folder, catalog->cpu.id);
	struct buffer bytes = { 0 };
	struct stamp stamp = { 0 };
	struct cursor saved;
	struct libpfm list;

	if (!path || !stamp_libpfm_setting(catalog, &stamp))
		return;
	saved = index_map_bytes(path, INDEX_IN_PARTS);
	if (libpfm_list_read(saved, stamp, &list)) {
		libpfm_assume(&list);
		return;
	}
	index_unmap_bytes(saved);
	if (libpfm_load() && libpfm_list_write(libpfm_load(), stamp, &bytes) &&
	    index_folder_make(folder))
		replace_file(path, &bytes);
	buffer_free(&bytes);
}

/* NULL if there is to be no index. */
static struct index_cache *cache_of(struct catalog *catalog)
{
	struct index_cache *cache = catalog->index_cache;
	char folder[PATH_MAX];

	if (!cache && catalog->options.use_index) {
		cache = catalog->index_cache = arena_alloc(&catalog->arena, 1, sizeof(*cache));
		if (cache && index_folder_find(folder))
			cache->folder = arena_strdup(&catalog->arena, folder);
		if (cache && cache->folder)
			recall_libpfm(catalog, cache->folder);
		if (cache && cache->folder && !stamp_common(catalog, &cache->stamp))
			cache->folder = NULL;
	}
	return cache && cache->folder ? cache : NULL;
}

void index_attach(struct catalog *catalog, struct platform *platform)
{
	struct index_cache *cache = cache_of(catalog->parent ?: catalog);
	struct index_file *file;
	struct stamp stamp;
	const char *path;

	if (!cache || platform->index)
		return;
	stamp = cache->stamp;
	file = arena_alloc(&catalog->arena, 1, sizeof(*file));
	path = path_of(catalog, cache->folder, platform);
	if (!file || !path || !stamp_platform(catalog, platform, &stamp) || stamp.is_unsettled)
		return;
	if (!index_file_map(file, path, stamp.hash) && !cache->is_read_only) {
		/* One failure is enough: on a full disk, each would double the work. */
		cache->is_read_only = !index_folder_make(cache->folder) ||
				      !build(catalog, cache, platform, path, stamp.hash);
		index_file_map(file, path, stamp.hash);
	}
	platform->index = file->path ? file : NULL;
}

enum pmuinfo_status index_load_families(struct catalog *catalog, struct platform *platform,
					struct pmuinfo_error *err)
{
	enum pmuinfo_status status = platform_load(catalog, platform, PLATFORM_MODEL, err);

	if (status)
		return status;
	index_attach(catalog, platform);
	status = platform_load_families(catalog, platform, err);
	if (catalog->saves_memory)
		index_file_evict(platform->index);
	return status;
}
