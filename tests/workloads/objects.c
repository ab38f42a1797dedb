/*
 * Data whose misses and sharing are known by construction: objects MODE. Each object of "sweep" is
 * larger than L1, and is read at one place in each of its lines, PASSES times.
 */
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define LINES 2048
#define PASSES 10
#define ROUNDS 5000

struct row {
	long hot;
	char cold[56];
};

static struct row small_table[LINES] __attribute__((aligned(128)));
static struct row large_table[2 * LINES] __attribute__((aligned(128)));
static struct {
	volatile long left;
	volatile long right;
} pair __attribute__((aligned(64)));
static volatile long padded[16] __attribute__((aligned(64)));

static APART void sweep(const volatile struct row *rows, size_t count)
{
	for (size_t i = 0; i < PASSES * count; i++)
		(void)rows[i % count].hot;
}

static void *need(void *memory)
{
	if (!memory || memory == MAP_FAILED)
		exit(1);
	return memory;
}

#define ALLOCATOR(name, call)                \
	static APART void *name(size_t size) \
	{                                    \
		return need(call);           \
	}

ALLOCATOR(by_malloc, malloc(size))
ALLOCATOR(by_calloc, calloc(size / 8, 8))
ALLOCATOR(by_realloc, realloc(need(malloc(8)), size))
ALLOCATOR(by_memalign, memalign(64, size))
ALLOCATOR(by_aligned_alloc, aligned_alloc(64, size))
ALLOCATOR(by_posix_memalign, ({
		  void *block;
		  posix_memalign(&block, 64, size) ? NULL : block;
	  }))
ALLOCATOR(one_by_one, calloc(1, size))

static __thread struct row own_table[LINES] __attribute__((aligned(64)));

static void *sweep_own(void *unused)
{
	sweep(own_table, LINES);
	return unused;
}

static void *sweep_stack(void *unused)
{
	struct row rows[LINES];

	__asm__ volatile("" : : "r"(rows) : "memory");
	sweep(rows, LINES);
	return unused;
}

static APART void sweep_blocks(struct row *const volatile *blocks)
{
	for (size_t i = 0; i < (size_t)PASSES * LINES; i++)
		(void)*(volatile long *)&blocks[i % LINES]->hot;
}

static void sweep_all(void)
{
	void *(*const allocators[])(size_t) = { by_malloc,   by_calloc,	       by_realloc,
						by_memalign, by_aligned_alloc, by_posix_memalign };
	static struct row *blocks[LINES];
	size_t size = sizeof(small_table);
	FILE *file = need(fopen("mapped", "w+"));
	pthread_t thread;

	/* One instruction, with one stack, reads both. */
	for (volatile size_t i = 0; i < 2; i++)
		sweep(i ? large_table : small_table, (i + 1) * LINES);
	/* Most get the memory of the one before. */
	for (size_t i = 0; i < sizeof(allocators) / sizeof(allocators[0]); i++) {
		struct row *rows = allocators[i](size);

		sweep(rows, LINES);
		free(rows);
	}
	for (size_t i = 0; i < LINES; i++)
		blocks[i] = one_by_one(sizeof(struct row));
	sweep_blocks(blocks);
	if (ftruncate(fileno(file), (off_t)size) != 0)
		exit(1);
	sweep(need(mmap(NULL, size, PROT_READ, MAP_SHARED, fileno(file), 0)), LINES);
	sweep(need(mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)), LINES);
	pthread_create(&thread, NULL, sweep_stack, NULL);
	pthread_join(thread, NULL);
}

static void sweep_in_child(void)
{
	struct row *rows = by_malloc(sizeof(small_table));

	if (fork() == 0)
		sweep(rows, LINES);
	wait(NULL);
	free(rows);
}

static APART void *write_to(void *place)
{
	for (long i = 0; i < ROUNDS; i++)
		*(volatile long *)place = i;
	return NULL;
}

static APART void *read_from(void *place)
{
	for (long i = 0; i < ROUNDS; i++)
		(void)*(volatile long *)place;
	return NULL;
}

static APART void write_once(void *place)
{
	*(volatile long *)place = 1;
}

#define FOUR_TIMES(call) ((call), (call), (call), (call))

static APART void write_16_times(void *place)
{
	FOUR_TIMES(FOUR_TIMES(write_once(place)));
}

/* Each of its 256 writes has a call stack of its own. */
static APART void *write_from_many_stacks(void *place)
{
	FOUR_TIMES(FOUR_TIMES(write_16_times(place)));
	return NULL;
}

/* The first loop writes more lines than sharing follows at a time, and then one line often. */
static APART void *write_both_ways(void *place)
{
	static volatile struct row rows[400000];
	const size_t count = sizeof(rows) / sizeof(rows[0]);

	for (volatile size_t i = 0; i < count + ROUNDS; i++) {
		volatile long *volatile next = i < count ? &rows[i].hot : place;

		*next = 1;
	}
	for (volatile size_t i = 0; i < 2 * (size_t)ROUNDS; i++)
		padded[i % 2 * 8 + (place == &pair.left)] = 1;
	return NULL;
}

static pthread_t start(void *(*function)(void *), volatile void *place)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, function, (void *)place) != 0)
		exit(1);
	return thread;
}

/* The first is nearly sure to have ended before the second starts, but nothing says that it must.
 */
static void run_both(volatile long *written, void *(*function)(void *), volatile long *other)
{
	pthread_t first = start(write_to, written), second;

	usleep(20000);
	second = start(function, other);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
}

/* The second block is allocated after the first's thread has done with it, but before its end. */
static void write_neighbors(void)
{
	long *first, *second = one_by_one(8);
	pthread_t threads[2];

	do {
		first = second;
		second = one_by_one(8);
	} while ((size_t)first / 64 != (size_t)second / 64);
	threads[0] = start(write_to, first);
	usleep(20000);
	second = need(realloc(second, 16));
	threads[1] = start(write_to, second);
	pthread_join(threads[0], NULL);
	free(first);
	pthread_join(threads[1], NULL);
	free(second);
}

static void overflow(void)
{
	pthread_t first = start(write_both_ways, &pair.left);

	pthread_join(start(write_both_ways, &pair.right), NULL);
	pthread_join(first, NULL);
}

static void *write_own_block(void *unused)
{
	void *block = by_malloc(4096);

	write_to(block);
	free(block);
	return unused;
}

static void *stay(void *unused)
{
	pause();
	return unused;
}

/* Another thread lives all the while, so that the joins must be followed one by one. */
static void take_turns(void)
{
	start(stay, NULL);
	write_to((void *)&pair.left);
	pthread_join(start(write_to, &pair.left), NULL);
	pthread_join(start(write_to, &pair.right), NULL);
	read_from((void *)&pair.left);
}

static void reuse_memory(void)
{
	mallopt(M_ARENA_MAX, 1);
	for (int i = 0; i < 4; i++) {
		pthread_detach(start(write_own_block, NULL));
		usleep(20000);
	}
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	volatile long local[2] __attribute__((aligned(64)));

	if (strcmp(mode, "sweep") == 0)
		sweep_all();
	else if (strcmp(mode, "own") == 0)
		for (int i = 0; i < 2; i++)
			pthread_join(start(sweep_own, NULL), NULL);
	else if (strcmp(mode, "fork") == 0)
		sweep_in_child();
	else if (strcmp(mode, "false") == 0)
		run_both(&pair.left, write_to, &pair.right);
	else if (strcmp(mode, "true") == 0)
		run_both(&pair.left, read_from, &pair.left);
	else if (strcmp(mode, "callers") == 0)
		run_both(&pair.left, write_from_many_stacks, &pair.right);
	else if (strcmp(mode, "stack") == 0)
		run_both(&local[0], read_from, &local[1]);
	else if (strcmp(mode, "blocks") == 0)
		write_neighbors();
	else if (strcmp(mode, "padded") == 0)
		run_both(&padded[0], write_to, &padded[8]);
	else if (strcmp(mode, "turns") == 0)
		take_turns();
	else if (strcmp(mode, "overflow") == 0)
		overflow();
	else if (strcmp(mode, "reuse") == 0)
		reuse_memory();
	else
		return 2;
	return 0;
}
