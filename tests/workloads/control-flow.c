/*
 * control-flow CASE: what a simulator could lose track of. The work is in spin(), of which each
 * call retires 2,000,000 instructions and a few more.
 */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "simulate/marker.h"

#define FRAME static __attribute__((noinline))
/* After a call, it keeps the compiler from making that a jump. */
#define STAY() __asm__ volatile("" ::: "memory")
#define MAX_THREADS 8192
#define STACK_BYTES 0x10000

static char *self;

FRAME void spin(void)
{
	unsigned long n = 1000000;

#ifdef __x86_64__
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(n) : : "cc");
#else
	__asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(n) : : "cc");
#endif
}

/* Six spins, in five processes. */
FRAME void forks(void)
{
	char *argv[] = { self, (char *)"spin", NULL };
	pid_t child;

	spin();
	if (fork() == 0) {
		spin();
		execv(self, argv);
	}
	if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) {
		execv("/no/such/program", argv);
		spin();
		_exit(0);
	}
	if (vfork() == 0) {
		execv(self, argv);
		_exit(1);
	}
	posix_spawn(&child, self, NULL, NULL, argv, environ);
	while (wait(NULL) > 0)
		;
}

FRAME void killed(void)
{
	pid_t parent = getpid();
	int ready[2];
	char byte;

	if (pipe(ready) != 0)
		exit(1);
	/* Valgrind would notice a process that kills itself. */
	if (fork() == 0)
		_exit(read(ready[0], &byte, 1) != 1 || kill(parent, SIGKILL));
	spin();
	if (write(ready[1], "", 1) == 1)
		pause();
}

static void *meet(void *barrier)
{
	pthread_barrier_wait(barrier);
	return NULL;
}

/* They are all alive at once. */
static void run_together(unsigned int count)
{
	static pthread_t ids[MAX_THREADS];
	pthread_barrier_t barrier;
	pthread_attr_t small;

	pthread_barrier_init(&barrier, NULL, count);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 4 * (size_t)STACK_BYTES);
	for (size_t i = 0; i < count; i++)
		if (i == MAX_THREADS || pthread_create(&ids[i], &small, meet, &barrier) != 0)
			exit(1);
	for (size_t i = 0; i < count; i++)
		pthread_join(ids[i], NULL);
}

/* $N_THREADS, or 2,000. */
FRAME void threads(void)
{
	run_together((unsigned int)strtol(getenv("N_THREADS") ?: "2000", NULL, 10));
}

static volatile sig_atomic_t n_signals;

static void count_signal(int number)
{
	(void)number;
	n_signals++;
}

static void *fork_more_threads(void *unused)
{
	int status;

	if (fork() == 0) {
		run_together(40);
		spin();
		_exit(0);
	}
	if (wait(&status) < 0 || status)
		exit(1);
	return unused;
}

/* Rounds of 10, 20 and 1 threads, and 40 in a child, after a signal that Valgrind must queue. */
FRAME void thread_rounds(void)
{
	pthread_t id;

	signal(SIGBUS, count_signal);
	kill(getpid(), SIGBUS);
	run_together(10);
	run_together(20);
	if (pthread_create(&id, NULL, fork_more_threads, NULL) || pthread_join(id, NULL))
		exit(1);
	kill(getpid(), SIGBUS);
	spin();
	if (n_signals != 2)
		exit(1);
}

static void *do_nothing(void *unused)
{
	return unused;
}

/* $N_THREADS threads, one after another, and then one spin. */
FRAME void short_threads(void)
{
	for (long n = strtol(getenv("N_THREADS") ?: "0", NULL, 10); n > 0; n--) {
		pthread_t id;

		if (pthread_create(&id, NULL, do_nothing, NULL) != 0)
			exit(1);
		pthread_join(id, NULL);
	}
	spin();
	STAY();
}

static jmp_buf escape;
static ucontext_t resumer, coroutine;

FRAME void thrower(void)
{
	longjmp(escape, 1);
}

FRAME void handler(int number)
{
	(void)number;
	spin();
	STAY();
}

FRAME void yielder(void)
{
	swapcontext(&coroutine, &resumer);
	spin();
	STAY();
}

FRAME void coroutine_body(void)
{
	yielder();
	STAY();
}

/* One spin in a handler, one in a coroutine that was resumed, and three directly. */
FRAME void stacks(void)
{
	static char stack[STACK_BYTES];

	if (!setjmp(escape))
		thrower();
	spin();
	signal(SIGUSR1, handler);
	raise(SIGUSR1);
	spin();
	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	coroutine.uc_link = &resumer;
	makecontext(&coroutine, coroutine_body, 0);
	swapcontext(&resumer, &coroutine);
	swapcontext(&resumer, &coroutine);
	spin();
	STAY();
}

/* A region of 1,000 loads whose values are not used, and one of 1,000 prefetches: all misses. */
FRAME void regions(void)
{
	enum {
		N = 1000,
		STRIDE = 8192
	};
	static char memory[2 * N * STRIDE];

	marker_send(MARKER_REGION_BEGIN, "loads");
	for (size_t i = 0; i < N; i += 2) {
		(void)*(volatile char *)&memory[i * STRIDE];
		(void)*(volatile char *)&memory[(i + 1) * STRIDE];
	}
	marker_send(MARKER_REGION_END, "loads");
	marker_send(MARKER_REGION_BEGIN, "prefetches");
	for (size_t i = 0; i < N; i++)
		__builtin_prefetch(&memory[(N + i) * STRIDE]);
	marker_send(MARKER_REGION_END, "prefetches");
}

/* Runs 1,200,000 jumps that it has just made, and then one spin. */
FRAME void new_code(void)
{
	enum {
		N_JUMPS = 10000,
		N_ROUNDS = 120
	};
#ifdef __x86_64__
	const unsigned int jump = 0x909002eb, ret = 0xc3;
#else
	const unsigned int jump = 0x14000001, ret = 0xd65f03c0;
#endif
	const size_t size = (N_JUMPS + 1) * sizeof(jump);

	for (int round = 0; round < N_ROUNDS; round++) {
		unsigned int *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
					  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (code == MAP_FAILED)
			exit(1);
		for (size_t i = 0; i <= N_JUMPS; i++)
			code[i] = i < N_JUMPS ? jump : ret;
		__builtin___clear_cache((char *)code, (char *)code + size);
		((void (*)(void))code)();
		munmap(code, size);
	}
	spin();
	STAY();
}

static char *guarded;

static void unprotect(int number)
{
	(void)number;
	mprotect(guarded, STACK_BYTES, PROT_READ | PROT_WRITE);
}

/* Goes on after a fault, as a garbage collector's barrier does. Fails if it went back too far. */
FRAME void fault(void)
{
	static volatile int n_passes;
	unsigned long count = 0, loaded;

	guarded = mmap(NULL, STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	signal(SIGSEGV, unprotect);
	n_passes++;
	*(volatile char *)guarded = 1;
	mprotect(guarded, STACK_BYTES, PROT_NONE);
	/* A translator may put the load off until its value is needed. */
#ifdef __x86_64__
	__asm__ volatile("mov (%2), %0; inc %1; lea 1(%0), %0; jmp 1f; 1:"
#else
	__asm__ volatile("ldr %0, [%2]; add %1, %1, #1; add %0, %0, #1; b 1f; 1:"
#endif
			 : "=&r"(loaded), "+&r"(count)
			 : "r"(guarded)
			 : "cc", "memory");
	if (n_passes != 1 || count != 1 || loaded != 2)
		exit(1);
}

/* 60,000: fewer than Linux allows, and more than Valgrind does. */
static void mappings(void)
{
	const size_t n_pairs = 30000, page = (size_t)getpagesize();
	char *memory =
		mmap(NULL, 2 * n_pairs * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (size_t i = 0; i < n_pairs; i++)
		mprotect(memory + 2 * i * page, page, PROT_READ);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {
		{ "spin", spin },
		{ "forks", forks },
		{ "killed", killed },
		{ "threads", threads },
		{ "stacks", stacks },
		{ "regions", regions },
		{ "new-code", new_code },
		{ "mappings", mappings },
		{ "fault", fault },
		{ "short-threads", short_threads },
		{ "thread-rounds", thread_rounds },
	};

	self = argv[0];
	for (size_t i = 0; argc == 2 && i < sizeof(cases) / sizeof(cases[0]); i++) {
		if (strcmp(argv[1], cases[i].name) == 0) {
			cases[i].run();
			return 0;
		}
	}
	return 2;
}
