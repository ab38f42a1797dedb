/* The user's folder for what is slow to work out and can be made again at any time. */
#ifndef PMUINFO_HOST_IO_INDEX_FOLDER_H
#define PMUINFO_HOST_IO_INDEX_FOLDER_H

#include <limits.h>

#include "base/cursor.h"

/* False if there is to be no index. */
bool index_folder_find(char path[PATH_MAX]);

/* Creates it if need be. False unless it is this user's, and can be written. */
bool index_folder_make(const char *path);

enum index_use {
	INDEX_IN_PARTS,
	INDEX_WHOLE
};

/* Maps a regular file of this user's. The data is NULL if there is none. */
struct cursor index_map_bytes(const char *path, enum index_use use);

/* Accepts NULL data. */
void index_unmap_bytes(struct cursor bytes);

/* Whether a file may be that large. Past `ulimit -f`, write() would raise SIGXFSZ. */
bool index_size_is_allowed(uint64_t size_bytes);

/* For checking the content of its files. */
uint64_t index_hash(const uint8_t *data, size_t size);

#endif
