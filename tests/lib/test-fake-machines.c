/* The library's counters and regions where core types differ, and where events take turns. */
#include "unit/unit.h"

#include <errno.h>
#include <unistd.h>

#include "fake/kernel.h"
#include "lib/pmuinfo.h"

/* Alder Lake's large cores have eight counters, and its small ones six. */
#define SEVEN "r1c4,r2c4,r4c4,r8c4,r10c4,r20c4,r40c4"
#define LARGE_CORE 0
#define SMALL_CORE 8

static struct fake_kernel *kernel;

struct host host_native(const char *sysroot UNUSED)
{
	return *fake_kernel_host(kernel);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __wrap_descriptors_move_high(int fd);

/* The fake kernel's descriptors are not the process's. */
int __wrap_descriptors_move_high(int fd)
{
	return fd;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void boot(const char *machine)
{
	kernel = fake_kernel_new(machine);
	fake_kernel_set_watchdog(kernel, false);
	fake_kernel_spawn(kernel, 0, getpid(), gettid(), "test");
}

static int shut_down(void **state UNUSED)
{
	fake_kernel_free(kernel);
	return 0;
}

static void run_ms(int cpu, uint64_t ms)
{
	fake_kernel_run(kernel, gettid(), cpu, ms * NS_PER_MS);
}

static struct pmuinfo_counters *start(const char *events)
{
	struct pmuinfo_counters_opts opts = { sizeof(opts), events };
	struct pmuinfo_counters *counters = NULL;

	assert_int_equal(pmuinfo_counters_open(&opts, &counters, NULL), PMUINFO_OK);
	assert_int_equal(pmuinfo_counters_start(counters, NULL), PMUINFO_OK);
	return counters;
}

static void group_that_fits_one_core_type_is_counted_there(void **state UNUSED)
{
	struct pmuinfo_counters *counters;
	struct pmuinfo_count counts[7];

	boot("alder-lake");
	counters = start("{" SEVEN "}");
	run_ms(LARGE_CORE, 10);
	assert_int_equal(pmuinfo_counters_read(counters, counts, 7, NULL), PMUINFO_OK);
	assert_int_equal(counts[0].status, PMUINFO_COUNT_PARTIAL);
	assert_int_equal(counts[0].count, 10000 * FAKE_EVENTS_PER_US);
	assert_contains(pmuinfo_counters_note(counters, 0), "cpu_atom has 6");
	pmuinfo_counters_free(counters);
}

static void note_is_of_the_time_since_the_reset(void **state UNUSED)
{
	struct pmuinfo_counters *counters;
	struct pmuinfo_count counts[7];
	size_t n_starved = 0;

	boot("zen4");
	counters = start(SEVEN);
	run_ms(0, 10);
	pmuinfo_counters_reset(counters, NULL);
	run_ms(0, 1);
	pmuinfo_counters_read(counters, counts, 7, NULL);
	for (size_t i = 0; i < 7; i++) {
		if (counts[i].status != PMUINFO_COUNT_NOT_SCHEDULED)
			continue;
		assert_contains(pmuinfo_counters_note(counters, i), "too short");
		n_starved++;
	}
	assert_true(n_starved > 0);
	pmuinfo_counters_free(counters);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(group_that_fits_one_core_type_is_counted_there,
					  shut_down),
		cmocka_unit_test_teardown(note_is_of_the_time_since_the_reset, shut_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
