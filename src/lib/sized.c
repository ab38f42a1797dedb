#include "lib/sized.h"

#include <string.h>

/* A size that was never set is more likely than a struct this large. */
#define LARGEST_BYTES KIB

static enum pmuinfo_status size_of(const void *theirs, size_t first_size, size_t *size,
				   struct pmuinfo_error *err)
{
	memcpy(size, theirs, sizeof(*size));
	if (*size < first_size || *size % _Alignof(size_t) || *size > LARGEST_BYTES)
		return error_set(err, PMUINFO_ERR_INVALID, 0,
				 "a struct's size is %zu; set it to the struct's sizeof", *size);
	return PMUINFO_OK;
}

enum pmuinfo_status sized_import(void *ours, size_t our_size, size_t first_size, const void *theirs,
				 struct pmuinfo_error *err)
{
	size_t size = 0;
	enum pmuinfo_status status = theirs ? size_of(theirs, first_size, &size, err) : PMUINFO_OK;

	memset(ours, 0, our_size);
	if (status || !theirs)
		return status;
	for (size_t i = our_size; i < size; i++)
		if (((const char *)theirs)[i])
			return error_set(
				err, PMUINFO_ERR_UNSUPPORTED, 0,
				"an option needs a libpmuinfo newer than " PACKAGE_VERSION);
	memcpy(ours, theirs, MIN(size, our_size));
	return PMUINFO_OK;
}

enum pmuinfo_status sized_export(void *theirs, const void *ours, size_t our_size, size_t first_size,
				 struct pmuinfo_error *err)
{
	size_t size;
	enum pmuinfo_status status = size_of(theirs, first_size, &size, err);

	if (status)
		return status;
	memset(theirs, 0, size);
	memcpy(theirs, ours, MIN(size, our_size));
	memcpy(theirs, &size, sizeof(size));
	return PMUINFO_OK;
}
