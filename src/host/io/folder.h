/* Folders that pmuinfo made for itself. */
#ifndef PMUINFO_HOST_IO_FOLDER_H
#define PMUINFO_HOST_IO_FOLDER_H

#include "base/error.h"

/* Creates a folder and those that lead to it, unless they exist. */
enum pmuinfo_status folder_create(const char *path, struct pmuinfo_error *err);

/* Removes what it can of a folder and all within it, following no link. False if any is left. */
bool folder_remove(const char *path);

#endif
