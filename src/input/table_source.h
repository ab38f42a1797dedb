/* Where the tables are in what the user imports: a file, a folder, Linux's tree or an archive. */
#ifndef PMUINFO_INPUT_TABLE_SOURCE_H
#define PMUINFO_INPUT_TABLE_SOURCE_H

#include <signal.h>

#include "base/arena.h"
#include "base/notice.h"

struct table_source {
	const char *path;    /* of the file or folder to read */
	const char *version; /* these two are NULL unless the tables are in Linux's tree */
	const char *licence;
	const char *scratch; /* the temporary folder of an archive's files, or NULL */
	const char *prefix;  /* what precedes the archive's name in their paths */
	sigset_t deferred;   /* until the scratch folder is removed */
	struct notifier *notifier;
	struct arena arena;
};

/* `name` stands for an archive in messages. Release the source either way. */
enum pmuinfo_status table_source_open(struct table_source *source, const char *path,
				      const char *name, struct notifier *notifier,
				      struct pmuinfo_error *err);

/* The path of one of its files, as the user knows it: ARCHIVE/FOLDER/FILE. */
const char *table_source_shorten(const struct table_source *source, const char *path);

/* The same for the path in a message. */
void table_source_shorten_error(const struct table_source *source, struct pmuinfo_error *err);

void table_source_release(struct table_source *source);

#endif
