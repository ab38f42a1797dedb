/*
 * Counts a piece of this program.
 *
 *	cc counters.c $(pkg-config --cflags --libs libpmuinfo) -o counters
 */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <pmuinfo.h>

#define N_EVENTS 3

static volatile char memory[1 << 22];

int main(void)
{
	struct pmuinfo_counters_opts opts = { .size = sizeof(opts),
					      .events = "task-clock,page-faults:u,instructions:u" };
	struct pmuinfo_error err;
	struct pmuinfo_counters *counters = NULL;
	struct pmuinfo_count counts[N_EVENTS];

	if (pmuinfo_counters_open(&opts, &counters, &err) || pmuinfo_counters_start(counters, &err))
		goto fail;
	for (size_t i = 0; i < sizeof(memory); i += 64)
		memory[i] = 1;
	if (pmuinfo_counters_stop(counters, &err) ||
	    pmuinfo_counters_read(counters, counts, N_EVENTS, &err))
		goto fail;

	for (size_t i = 0; i < N_EVENTS; i++) {
		printf("%s: ", pmuinfo_counters_name(counters, i));
		if (!isnan(counts[i].value))
			printf("%.0f%s, ", counts[i].value, pmuinfo_counters_unit(counters, i));
		printf("%s %s\n", pmuinfo_count_status_name(counts[i].status),
		       pmuinfo_counters_note(counters, i));
	}
	pmuinfo_counters_free(counters);
	return 0;
fail:
	fprintf(stderr, "%s%s%s\n%s\n", err.message, err.sys_errno ? ": " : "",
		err.sys_errno ? strerror(err.sys_errno) : "", err.hint);
	pmuinfo_counters_free(counters);
	return 1;
}
