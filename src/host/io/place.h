/* Where a path leads, whether or not a file is there yet. */
#ifndef PMUINFO_HOST_IO_PLACE_H
#define PMUINFO_HOST_IO_PLACE_H

#include <sys/stat.h>

#include "base/buffer.h"

/* The length of a path's folder, with its slash. */
size_t place_folder_length(const char *path);

/* Follows the last component's links. Returns 0 or a negative errno. */
int place_follow_links(struct buffer *path);

/* open() on the path's folder. The descriptor closes on exec. */
int place_open_folder(const char *path, int flags, mode_t mode);

/* Makes a rename last. If that fails, a crash may bring the old file back, whole. */
void place_sync_folder(const char *path);

/* Whether both name one regular file, or would if it were created. */
bool place_is_same(const char *a, const char *b);

/* Whether the path leads to that file, and it is a regular one. */
bool place_is_file(const char *path, const struct stat *file);

#endif
