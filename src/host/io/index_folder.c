#include "host/io/index_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/hashmap.h"
#include "base/text.h"

/* Those of ".cache/pmuinfo/index". A home folder that is missing is not made. */
#define MAX_NEW_FOLDERS 3

bool index_folder_find(char path[PATH_MAX])
{
	const char *chosen = secure_getenv("PMUINFO_INDEX"), *home = secure_getenv("HOME");
	const char *cache = secure_getenv("XDG_CACHE_HOME");

	if (!text_is_empty(chosen))
		return !text_equal(chosen, "off") &&
		       snprintf(path, PATH_MAX, "%s", chosen) < PATH_MAX;
	if (cache && cache[0] == '/')
		return snprintf(path, PATH_MAX, "%s/pmuinfo/index", cache) < PATH_MAX;
	return !text_is_empty(home) &&
	       snprintf(path, PATH_MAX, "%s/.cache/pmuinfo/index", home) < PATH_MAX;
}

static bool is_own_folder(const char *path)
{
	struct stat status;

	return !stat(path, &status) && status.st_uid == geteuid() && !access(path, W_OK);
}

/* Under sudo, HOME may be another user's, who could not remove what root put there. */
static bool make_folder(const char *path, unsigned int max_new_levels)
{
	const char *slash = strrchr(path, '/');
	char parent[PATH_MAX];

	if (!access(path, F_OK) || !max_new_levels)
		return is_own_folder(path);
	snprintf(parent, sizeof(parent), "%.*s", slash ? (int)(slash - path) : 1,
		 slash ? path : ".");
	return make_folder(parent, max_new_levels - 1) && (!mkdir(path, 0700) || errno == EEXIST);
}

bool index_folder_make(const char *path)
{
	return make_folder(path, MAX_NEW_FOLDERS);
}

static void *copy(int fd, size_t size)
{
	void *data = mmap(NULL, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (data == MAP_FAILED || read(fd, data, size) == (ssize_t)size)
		return data;
	munmap(data, size);
	return MAP_FAILED;
}

static void *map(int fd, size_t size, enum index_use use)
{
	struct statfs system;

	if (use == INDEX_IN_PARTS)
		return mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	/* On NFS, a mapping would raise SIGBUS once another client has removed the file. */
	if (fstatfs(fd, &system) || system.f_type == NFS_SUPER_MAGIC)
		return copy(fd, size);
	return mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
}

struct cursor index_map_bytes(const char *path, enum index_use use)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	void *data = MAP_FAILED;
	struct stat status;

	if (fd < 0)
		return cursor_over(NULL, 0);
	if (!fstat(fd, &status) && status.st_uid == geteuid() && S_ISREG(status.st_mode))
		data = map(fd, (size_t)status.st_size, use);
	close(fd);
	return data == MAP_FAILED ? cursor_over(NULL, 0)
				  : cursor_over(data, (size_t)status.st_size);
}

void index_unmap_bytes(struct cursor bytes)
{
	if (bytes.data)
		munmap((void *)bytes.data, bytes.size);
}

bool index_size_is_allowed(uint64_t size_bytes)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_FSIZE, &limit) || size_bytes <= limit.rlim_cur;
}

/* Four hashes at once, as the processor overlaps their multiplications. */
uint64_t index_hash(const uint8_t *data, size_t size)
{
	uint64_t lanes[4] = { 1, 2, 3, 4 }, words[4];

	for (; size >= sizeof(words); size -= sizeof(words), data += sizeof(words)) {
		memcpy(words, data, sizeof(words));
#pragma GCC unroll 4
		for (size_t i = 0; i < ARRAY_SIZE(lanes); i++) {
			lanes[i] = (lanes[i] ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
			lanes[i] ^= lanes[i] >> 29;
		}
	}
	return hash_bytes(lanes, sizeof(lanes)) ^ hash_bytes(data, size);
}
