#include "host/io/folder.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum pmuinfo_status folder_create(const char *path, struct pmuinfo_error *err)
{
	char part[PATH_MAX];

	if (snprintf(part, sizeof(part), "%s/", path) >= PATH_MAX)
		return error_system(err, ENAMETOOLONG, "cannot create %.200s", path);
	for (char *slash = part; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (access(part, F_OK) && mkdir(part, 0777) && errno != EEXIST)
			return error_system(err, errno, "cannot create %s", part);
		*slash = '/';
	}
	return PMUINFO_OK;
}

static int remove_entry(const char *path, const struct stat *info UNUSED, int type,
			struct FTW *place UNUSED)
{
	if (!remove(path) || errno == ENOENT)
		return 0;
	/* "Not empty" would hide that it could not be read. */
	if (type == FTW_DNR)
		errno = EACCES;
	return -1;
}

void folder_remove(const char *path, struct notifier *notifier)
{
	if (nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS) && errno != ENOENT)
		notice_emit(notifier, NOTICE_WARNING,
			    "cannot delete %s, which is no longer used: %s", path, strerror(errno));
}
