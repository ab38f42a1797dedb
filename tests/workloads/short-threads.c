/*
 * short-threads N: N times, a new thread uses 0.6 ms of CPU time, and then the main thread does.
 * It prints the main thread's share, which is more than half where threads are slow to start.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define TURN_MS 0.6

static double used_ms(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void *take_turn(void *unused)
{
	double end = used_ms(CLOCK_THREAD_CPUTIME_ID) + TURN_MS;

	while (used_ms(CLOCK_THREAD_CPUTIME_ID) < end)
		for (int i = 0; i < 20000; i++)
			__asm__ volatile("");
	return unused;
}

int main(int argc, char **argv)
{
	for (long n = argc > 1 ? strtol(argv[1], NULL, 10) : 0; n > 0; n--) {
		pthread_t thread;

		if (pthread_create(&thread, NULL, take_turn, NULL) || pthread_join(thread, NULL))
			return 1;
		take_turn(NULL);
	}
	printf("%f\n", used_ms(CLOCK_THREAD_CPUTIME_ID) / used_ms(CLOCK_PROCESS_CPUTIME_ID));
	return 0;
}
