#include "symbol/index.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/array.h"
#include "base/hashmap.h"
#include "base/text.h"
#include "host/io/index_folder.h"

/* A file is a hash of its key and parts, and then each part after its size, in native order. */
#define PREFIX "symbols-"
#define KEY_DIGITS 16
/* A file that is not whole after this long never will be. */
#define MAX_WRITING_S 60
/* The recording may be bound for the same disk, and needs the room more. */
#define MAX_PERCENT_OF_FREE_SPACE 1

struct kept_file {
	char name[sizeof(PREFIX) + KEY_DIGITS];
	uint64_t written_ns;
	uint64_t size_bytes;
};

bool symbol_index_is_on(void)
{
	char folder[PATH_MAX];

	return index_folder_find(folder);
}

static bool name_file(uint64_t key, char folder[PATH_MAX], char path[PATH_MAX])
{
	return index_folder_find(folder) && snprintf(path, PATH_MAX, "%s/" PREFIX "%0*" PRIx64,
						     folder, KEY_DIGITS, key) < PATH_MAX;
}

static uint64_t hash_parts(uint64_t key, const struct symbol_index *index)
{
	for (const struct cursor *part = index->parts; part < index->parts + index->n_parts; part++)
		key = hash_u64(key + part->size) ^ index_hash(part->data, part->size);
	return key;
}

bool symbol_index_parse(struct cursor bytes, uint64_t key, struct symbol_index *out)
{
	uint64_t hash = cursor_u64(&bytes);

	for (out->n_parts = 0; cursor_left(&bytes) && out->n_parts < SYMBOL_INDEX_MAX_PARTS;)
		out->parts[out->n_parts++] = cursor_split(&bytes, cursor_u64(&bytes));
	return !bytes.failed && hash == hash_parts(key, out);
}

bool symbol_index_map(uint64_t key, struct symbol_index *out)
{
	char folder[PATH_MAX], path[PATH_MAX];

	if (!name_file(key, folder, path))
		return false;
	out->file = index_map_bytes(path, INDEX_WHOLE);
	if (symbol_index_parse(cursor_native(out->file.data, out->file.size), key, out))
		return true;
	symbol_index_unmap(out);
	return false;
}

void symbol_index_unmap(struct symbol_index *index)
{
	index_unmap_bytes(index->file);
	*index = (struct symbol_index){ 0 };
}

static bool is_ours(const char *name)
{
	const char *key = text_after(name, PREFIX);

	return key && strspn(key, "0123456789abcdef") == KEY_DIGITS && !key[KEY_DIGITS];
}

static int compare_newest_first(const void *left, const void *right)
{
	const struct kept_file *a = left, *b = right;

	return COMPARE(b->written_ns, a->written_ns);
}

/* False if it cannot tell what is there. */
static bool make_room(const char *path, uint64_t needed_bytes)
{
	ARRAY(struct kept_file) files = { 0 };
	DIR *folder = opendir(path);
	const struct dirent *entry;
	bool ok = true;

	if (!folder)
		return false;
	while (ok && (entry = readdir(folder))) {
		struct kept_file file;
		struct stat status;

		if (!is_ours(entry->d_name) ||
		    fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW))
			continue;
		memcpy(file.name, entry->d_name, sizeof(file.name));
		file.written_ns = timespec_ns(status.st_mtim);
		file.size_bytes = (uint64_t)status.st_size;
		ok = array_append(&files, file);
	}
	array_sort(&files, compare_newest_first);
	array_for_each(file, &files) {
		needed_bytes += file->size_bytes;
		if (needed_bytes > SYMBOL_INDEX_MAX_BYTES)
			unlinkat(dirfd(folder), file->name, 0);
	}
	array_free(&files);
	closedir(folder);
	return ok;
}

static bool disk_can_spare(const char *folder, uint64_t size_bytes)
{
	struct statvfs disk;

	return !statvfs(folder, &disk) && size_bytes <= (uint64_t)disk.f_bavail * disk.f_frsize /
								100 * MAX_PERCENT_OF_FREE_SPACE;
}

/* In place, so that of a thousand ranks that share a home folder, only one writes. */
static int create(const char *path)
{
	struct stat status;

	if (!lstat(path, &status) && llabs(time(NULL) - status.st_mtime) > MAX_WRITING_S)
		unlink(path);
	return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static bool write_parts(int fd, uint64_t key, const struct symbol_index *index)
{
	uint64_t hash = hash_parts(key, index);
	bool ok = write(fd, &hash, sizeof(hash)) == sizeof(hash);

	for (size_t i = 0; ok && i < index->n_parts; i++) {
		uint64_t size = index->parts[i].size;

		ok = write(fd, &size, sizeof(size)) == sizeof(size) &&
		     write(fd, index->parts[i].data, (size_t)size) == (ssize_t)size;
	}
	return ok;
}

void symbol_index_write(uint64_t key, const struct symbol_index *index)
{
	char folder[PATH_MAX], path[PATH_MAX];
	uint64_t size_bytes = sizeof(uint64_t);
	bool written;
	int fd;

	for (size_t i = 0; i < index->n_parts; i++)
		size_bytes += sizeof(uint64_t) + index->parts[i].size;
	if (size_bytes > SYMBOL_INDEX_MAX_FILE_BYTES || !index_size_is_allowed(size_bytes) ||
	    !name_file(key, folder, path) || !index_folder_make(folder) ||
	    !disk_can_spare(folder, size_bytes))
		return;
	fd = create(path);
	if (fd < 0)
		return;
	written = make_room(folder, size_bytes) && write_parts(fd, key, index);
	if (close(fd) || !written)
		unlink(path);
}
