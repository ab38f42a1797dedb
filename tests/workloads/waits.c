/*
 * Waits, and prints how many nanoseconds each part took by its own clocks.
 *
 *	sleep		sleeps 600 ms between two stretches of work
 *	contend		two threads work on one CPU
 *	read		says that it is ready, and waits for standard input to end
 *	switch N	two threads on one CPU take N turns each, of 20 us of work
 */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define NAMED __attribute__((noinline))
#define NS_PER_MS 1000000LL

static sem_t turns[2];
static long n_turns;

static long long now_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

/* The kernel's own total of this thread's waits for a CPU. */
static long long runnable_ns(void)
{
	FILE *file = fopen("/proc/thread-self/schedstat", "r");
	char line[128];
	const char *second = file && fgets(line, sizeof(line), file) ? strchr(line, ' ') : NULL;

	if (file)
		fclose(file);
	return second ? strtoll(second, NULL, 10) : -1;
}

/* It reads the clock seldom, since a user without privilege gets no samples in a system call. */
static NAMED void work(clockid_t clock, long long duration_ns)
{
	for (long long end_ns = now_ns(clock) + duration_ns; now_ns(clock) < end_ns;)
		for (volatile int i = 0; i < duration_ns / 40; i++)
			continue;
}

static NAMED void long_sleep(void)
{
	long long start_ns = now_ns(CLOCK_MONOTONIC);

	usleep(600000);
	printf("sleep %lld\n", now_ns(CLOCK_MONOTONIC) - start_ns);
}

static NAMED void await_input(void)
{
	char byte;

	puts("ready");
	fflush(stdout);
	while (read(STDIN_FILENO, &byte, 1) > 0)
		continue;
}

static void *contend(void *unused)
{
	work(CLOCK_THREAD_CPUTIME_ID, 150 * NS_PER_MS);
	return unused;
}

static void *take_turns(void *is_second)
{
	for (long i = 0; i < n_turns; i++) {
		sem_wait(&turns[is_second != NULL]);
		work(CLOCK_MONOTONIC, 20000);
		sem_post(&turns[is_second == NULL]);
	}
	return NULL;
}

static void run_twice_on_one_cpu(void *(*function)(void *))
{
	pthread_t thread;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	pthread_create(&thread, NULL, function, turns);
	function(NULL);
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	long long start_ns = now_ns(CLOCK_MONOTONIC);

	if (argc == 2 && !strcmp(argv[1], "sleep")) {
		work(CLOCK_THREAD_CPUTIME_ID, 50 * NS_PER_MS);
		long_sleep();
		work(CLOCK_THREAD_CPUTIME_ID, 50 * NS_PER_MS);
	} else if (argc == 2 && !strcmp(argv[1], "contend")) {
		run_twice_on_one_cpu(contend);
	} else if (argc == 2 && !strcmp(argv[1], "read")) {
		await_input();
	} else if (argc == 3 && !strcmp(argv[1], "switch")) {
		n_turns = strtol(argv[2], NULL, 10);
		sem_init(&turns[0], 0, 1);
		sem_init(&turns[1], 0, 0);
		run_twice_on_one_cpu(take_turns);
	} else {
		return 2;
	}
	printf("wall %lld\ncpu %lld\nrunnable %lld\npid %d\n", now_ns(CLOCK_MONOTONIC) - start_ns,
	       now_ns(CLOCK_PROCESS_CPUTIME_ID), runnable_ns(), getpid());
	return 0;
}
