/* Who may read all that a result is made from. */
#ifndef PMUINFO_HOST_IO_AUDIENCE_H
#define PMUINFO_HOST_IO_AUDIENCE_H

#include <sys/stat.h>

/* All zeros is everyone. */
struct audience {
	enum {
		AUDIENCE_ALL,
		AUDIENCE_GROUP,
		AUDIENCE_OWNER
	} kind;
	gid_t group;
};

/* Leaves out those whom a regular file's mode does not let read it. */
void audience_narrow(struct audience *audience, const struct stat *input);

#endif
