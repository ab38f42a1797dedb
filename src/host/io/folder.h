/* Folders that pmuinfo made for itself. */
#ifndef PMUINFO_HOST_IO_FOLDER_H
#define PMUINFO_HOST_IO_FOLDER_H

#include "base/error.h"
#include "base/notice.h"

/* Creates a folder and those that lead to it, unless they exist. */
enum pmuinfo_status folder_create(const char *path, struct pmuinfo_error *err);

/* Removes a folder and all within it, following no link. Warns if it cannot. */
void folder_remove(const char *path, struct notifier *notifier);

#endif
