#include "host/io/place.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define MAX_LINKS 40

size_t place_folder_length(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? (size_t)(slash + 1 - path) : 0;
}

int place_follow_links(struct buffer *path)
{
	for (int i = 0; i < MAX_LINKS && !path->failed; i++) {
		char next[PATH_MAX];
		ssize_t length = readlink(path->data, next, sizeof(next));

		if (length <= 0)
			return 0;
		buffer_set_length(path, next[0] == '/' ? 0 : place_folder_length(path->data));
		buffer_add(path, next, (size_t)length);
	}
	return path->failed ? -ENOMEM : -ELOOP;
}

static const char *folder_of(const char *path, char folder[PATH_MAX])
{
	snprintf(folder, PATH_MAX, "%.*s.", (int)place_folder_length(path), path);
	return folder;
}

int place_open_folder(const char *path, int flags, mode_t mode)
{
	char folder[PATH_MAX];

	return open(folder_of(path, folder), flags | O_CLOEXEC, mode);
}

void place_sync_folder(const char *path)
{
	int fd = place_open_folder(path, O_RDONLY | O_DIRECTORY, 0);

	if (fd < 0)
		return;
	fsync(fd);
	close(fd);
}

static bool is_file(const char *path, const struct stat *file)
{
	struct stat info;

	return stat(path, &info) == 0 && info.st_dev == file->st_dev && info.st_ino == file->st_ino;
}

bool place_is_same(const char *a, const char *b)
{
	char folder[PATH_MAX];
	struct stat info;

	if (stat(a, &info) == 0)
		return S_ISREG(info.st_mode) && is_file(b, &info);
	return text_equal(a + place_folder_length(a), b + place_folder_length(b)) &&
	       stat(folder_of(a, folder), &info) == 0 && is_file(folder_of(b, folder), &info);
}

bool place_is_file(const char *path, const struct stat *file)
{
	return S_ISREG(file->st_mode) && is_file(path, file);
}
