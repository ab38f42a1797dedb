#include "simulate/tracer.h"

#include <errno.h>
#include <install_dirs.h>

#include "host/process/program.h"

enum pmuinfo_status tracer_find(struct buffer *path, struct pmuinfo_error *err)
{
	int error = program_find("pmuinfo-tracer", PKGLIBEXECDIR, path);

	if (error != -ENOENT)
		return error ? error_system(err, -error, "cannot run '%s'", buffer_text(path))
			     : PMUINFO_OK;
	error_fill(err, PMUINFO_ERR_UNSUPPORTED, 0,
		   "this pmuinfo was built without Valgrind's libraries, so it has no simulator");
	error_hint(err, "on x86-64 or arm64, install them (valgrind on Debian, "
			"valgrind-tools-devel on Fedora), then configure and build pmuinfo again");
	return PMUINFO_ERR_UNSUPPORTED;
}
