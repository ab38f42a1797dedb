/*
 * usage: bare-stat COMMAND...
 *
 * The system calls that bench_stat.py's job cannot do without, and nothing else: open two events
 * that a child inherits, run the command, read the events and write the result.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <spawn.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int open_event(unsigned int event, int leader)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = PERF_TYPE_SOFTWARE,
					.config = event,
					.read_format = PERF_FORMAT_GROUP,
					.inherit = 1,
					.disabled = leader < 0,
					.enable_on_exec = leader < 0 };
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		err(2, "cannot open an event");
	return fd;
}

int main(int argc, char **argv)
{
	int leader = open_event(PERF_COUNT_SW_TASK_CLOCK, -1);
	uint64_t counts[3];
	pid_t child;

	open_event(PERF_COUNT_SW_PAGE_FAULTS, leader);
	if (argc < 2 || posix_spawnp(&child, argv[1], NULL, NULL, argv + 1, environ) != 0 ||
	    waitpid(child, NULL, 0) < 0)
		errx(2, "cannot run the command");
	if (read(leader, counts, sizeof(counts)) < 0 ||
	    write(STDOUT_FILENO, counts, sizeof(counts)) < 0)
		err(2, "cannot pass the counts on");
	return 0;
}
