#include "simulate/complaint.h"

#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "simulate/replay/tracee.h"

/* The more telling come first. Other lines are warnings, after which Valgrind carries on. */
static const char *const signs[] = {
	"out of memory",
	"Unsupported clone() flags",
	"EXEC FAILED",
	"Assertion",
	"the 'impossible' happened",
	"the `impossible' happened",
	"Valgrind detected that your program requires",
	"FATAL",
};

bool complaint_find(const char *log, char *out, size_t out_size)
{
	if (strstr(log, "Max number of threads")) {
		snprintf(out, out_size, "it had more than %s threads at a time",
			 number_grouped(TRACEE_MAX_THREADS).text);
		return true;
	}
	if (strstr(log, "VG_N_SEGMENTS is too low")) {
		snprintf(out, out_size, "it had too many mappings of memory");
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		const char *line = strstr(log, signs[i]);

		if (line) {
			snprintf(out, out_size, "%.*s", (int)strcspn(line, "\n"), line);
			return true;
		}
	}
	return false;
}
