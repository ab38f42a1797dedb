#include "host/io/audience.h"

void audience_narrow(struct audience *audience, const struct stat *input)
{
	if (!S_ISREG(input->st_mode) || input->st_mode & S_IROTH)
		return;
	if (!(input->st_mode & S_IRGRP) ||
	    (audience->kind == AUDIENCE_GROUP && audience->group != input->st_gid))
		audience->kind = AUDIENCE_OWNER;
	else if (audience->kind == AUDIENCE_ALL)
		*audience = (struct audience){ AUDIENCE_GROUP, input->st_gid };
}
