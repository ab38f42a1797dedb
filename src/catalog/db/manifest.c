#include "catalog/db/manifest.h"

#include <inttypes.h>
#include <limits.h>

#include "base/hashmap.h"
#include "base/text.h"
#include "catalog/db/rows.h"

#define MAX_FILE_BYTES (2048 * (size_t)MIB)

static const struct csv_column columns[] = { { "file", true }, { "hash", true } };

bool db_manifest_add(struct db_manifest *manifest, const char *file, const void *data, size_t size)
{
	struct db_manifest_entry entry = { file, hash_bytes(data, size) };

	return file && array_append(manifest, entry);
}

uint64_t db_manifest_hash(const struct db_manifest *manifest)
{
	uint64_t hash = 0;

	array_for_each(entry, manifest) {
		const char *name = text_file_name(entry->file);

		hash = hash_u64(hash ^ hash_bytes(name, strlen(name) - strlen(".csv")));
		hash = hash_u64(hash ^ entry->hash);
	}
	return hash;
}

void db_manifest_write(FILE *stream, const struct db_manifest *manifest)
{
	db_write_header(stream, columns, ARRAY_SIZE(columns));
	array_for_each(entry, manifest)
		fprintf(stream, "%s,%#" PRIx64 "\n", entry->file, entry->hash);
}

bool db_folder_has_hash(const char *name)
{
	const char *dash = strrchr(name, '-');

	return dash && strspn(dash + 1, TEXT_DIGITS "abcdef") == DB_HASH_DIGITS &&
	       !dash[DB_HASH_DIGITS + 1];
}

const char *db_folder_import_name(const char *folder, struct arena *arena)
{
	return arena_strndup(arena, folder, strlen(folder) - DB_HASH_DIGITS - 1);
}

static enum pmuinfo_status hash_file(const char *folder, const char *file, uint64_t *hash,
				     struct pmuinfo_error *err)
{
	struct buffer data = { 0 };
	struct input *input = NULL;
	enum pmuinfo_status status;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", folder, file);
	status = input_open(path, &input, err) ?: input_read_all(input, MAX_FILE_BYTES, &data, err);
	*hash = hash_bytes(buffer_text(&data), data.length);
	input_free(input);
	buffer_free(&data);
	return status;
}

static enum pmuinfo_status changed(const char *name, struct pmuinfo_error *err)
{
	return error_set(err, PMUINFO_ERR_FORMAT, 0, "%s does not have its hash", name);
}

enum pmuinfo_status db_manifest_check(const struct db_manifest_entry *entry, const char *folder,
				      struct pmuinfo_error *err)
{
	uint64_t hash;
	enum pmuinfo_status status = hash_file(folder, entry->file, &hash, err);

	return status || hash == entry->hash ? status : changed(entry->file, err);
}

struct manifest_reader {
	struct db_manifest *manifest;
	struct arena *arena;
	const char *folder;
};

static enum pmuinfo_status add_row(void *context, const struct csv_row *row,
				   struct pmuinfo_error *err)
{
	struct manifest_reader *reader = context;
	struct db_manifest_entry entry = { db_keep(reader->arena, row->cells[0]),
					   strtoull(row->cells[1], NULL, 16) };

	if (!text_ends_with(entry.file, ".csv"))
		return error_set(err, PMUINFO_ERR_FORMAT, 0, "the row names no table");
	return array_append(reader->manifest, entry) ? PMUINFO_OK : error_no_memory(err);
}

static enum pmuinfo_status add_if_present(struct manifest_reader *reader, const char *file,
					  struct pmuinfo_error *err)
{
	struct db_manifest_entry entry = { file };
	const char *path = file ? arena_printf(reader->arena, "%s/%s", reader->folder, file) : NULL;
	enum pmuinfo_status status;

	if (!path)
		return error_no_memory(err);
	if (db_is_missing(path))
		return PMUINFO_OK;
	status = hash_file(reader->folder, file, &entry.hash, err);
	if (status)
		return status;
	return array_append(reader->manifest, entry) ? PMUINFO_OK : error_no_memory(err);
}

static enum pmuinfo_status hash_all_files(struct manifest_reader *reader, const char *models,
					  struct pmuinfo_error *err)
{
	struct arena *arena = reader->arena;
	struct strings names = { 0 };
	enum pmuinfo_status status =
		text_split(models, " ", arena, &names) ? PMUINFO_OK : error_no_memory(err);

	reader->manifest->count = 0;
	array_for_each(name, &names) {
		const char *events = arena_printf(arena, "events/%s.csv", *name);
		const char *metrics = arena_printf(arena, "metrics/%s.csv", *name);

		if (!status)
			status = add_if_present(reader, events, err)
					 ?: add_if_present(reader, metrics, err);
	}
	array_free(&names);
	return status ?: add_if_present(reader, "models.csv", err) ?: add_if_present(reader, "pmus.csv", err);
}

static enum pmuinfo_status check_folder(const struct db_manifest *manifest, const char *folder,
					struct pmuinfo_error *err)
{
	if (db_folder_has_hash(folder) &&
	    db_manifest_hash(manifest) == strtoull(strrchr(folder, '-') + 1, NULL, 16))
		return PMUINFO_OK;
	return changed(folder, err);
}

enum pmuinfo_status db_manifest_read(struct db_manifest *manifest, const char *folder,
				     const char *models, struct arena *arena,
				     struct pmuinfo_error *err)
{
	struct manifest_reader reader = { manifest, arena, folder };
	const char *path = arena_printf(arena, "%s/" DB_MANIFEST_FILE, folder);

	if (!path)
		return error_no_memory(err);
	manifest->count = 0;
	if (!csv_read_file(path, columns, ARRAY_SIZE(columns), add_row, &reader, NULL) &&
	    !check_folder(manifest, folder, NULL))
		return PMUINFO_OK;
	return hash_all_files(&reader, models, err) ?: check_folder(manifest, folder, err);
}
