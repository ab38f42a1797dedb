/*
 * usage: bare-intervals FILE
 *
 * The system calls that bench_intervals.py's job cannot do without, and nothing else: 200 times,
 * wait 10 ms, read a group of four events on each CPU, and write as many bytes as their lines take.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define N_INTERVALS 200
#define INTERVAL_MS 10
#define INTERVAL_BYTES 300

static int open_group(int cpu)
{
	static const unsigned int events[] = { PERF_COUNT_SW_CPU_CLOCK,
					       PERF_COUNT_SW_CONTEXT_SWITCHES,
					       PERF_COUNT_SW_CPU_MIGRATIONS,
					       PERF_COUNT_SW_PAGE_FAULTS };
	int leader = -1;

	for (size_t i = 0; i < sizeof(events) / sizeof(*events); i++) {
		struct perf_event_attr attr = { .size = sizeof(attr),
						.type = PERF_TYPE_SOFTWARE,
						.config = events[i],
						.read_format = PERF_FORMAT_GROUP };
		int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, leader, 0);

		if (fd < 0)
			err(2, "cannot count on CPU %d", cpu);
		leader = leader < 0 ? fd : leader;
	}
	return leader;
}

int main(int argc, char **argv)
{
	int n_cpus = (int)sysconf(_SC_NPROCESSORS_ONLN), out;
	int *leaders = calloc((size_t)n_cpus, sizeof(*leaders));
	char bytes[INTERVAL_BYTES] = { 0 };

	if (argc != 2 || !leaders)
		errx(2, "usage: bare-intervals FILE");
	out = open(argv[1], O_WRONLY | O_CREAT | O_TRUNC, 0666);
	for (int cpu = 0; cpu < n_cpus; cpu++)
		leaders[cpu] = open_group(cpu);
	for (int i = 0; i < N_INTERVALS; i++) {
		poll(NULL, 0, INTERVAL_MS);
		for (int cpu = 0; cpu < n_cpus; cpu++)
			if (read(leaders[cpu], bytes, sizeof(bytes)) < 0)
				err(2, "cannot read CPU %d", cpu);
		if (write(out, bytes, sizeof(bytes)) < 0)
			err(2, "cannot write '%s'", argv[1]);
	}
	free(leaders);
	return 0;
}
