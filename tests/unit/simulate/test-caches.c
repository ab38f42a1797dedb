#include "simulate/caches.h"
#include "unit/unit.h"

#define STANDARD_TLBS "l1-dtlb=64:4:4K,dtlb=1536:12:4K,itlb=512:8:4K"

static void add_cache(struct tempdir *dir, int index, const char *level, const char *type,
		      const char *size, const char *ways)
{
	const char *files[][2] = {
		{ "level", level },
		{ "type", type },
		{ "size", size },
		{ "ways_of_associativity", ways },
		{ "coherency_line_size", "64\n" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		char name[128];

		snprintf(name, sizeof(name), "sys/devices/system/cpu/cpu0/cache/index%d/%s", index,
			 files[i][0]);
		if (files[i][1])
			tempdir_write(dir, name, files[i][1]);
	}
}

static void assert_described(struct caches caches, const char *expected)
{
	struct buffer text = { 0 };
	struct caches again = { .prefetches = true };

	caches_describe(&caches, &text);
	assert_string_equal(text.data, expected);
	assert_int_equal(caches_parse(text.data, &again, NULL), PMUINFO_OK);
	assert_memory_equal(again.level, caches.level, sizeof(caches.level));
	assert_int_equal(again.prefetches, caches.prefetches);
	buffer_free(&text);
}

static void last_level_is_the_highest_and_keeps_its_sets(void **state)
{
	struct host host = host_native(tempdir_root(*state));
	struct caches caches;

	add_cache(*state, 0, "1\n", "Data\n", "48K\n", "12\n");
	add_cache(*state, 1, "1\n", "Instruction\n", "64K\n", "4\n");
	add_cache(*state, 2, "3\n", "Unified\n", "36608K\n", "11\n");
	add_cache(*state, 3, "2\n", "Unified\n", "1024K\n", "16\n");

	assert_true(caches_of_host(&host, &caches));
	assert_described(caches,
			 "l1i=64K:4:64,l1d=48K:12:64,l2=1M:16:64,llc=36608K:11:64," STANDARD_TLBS
			 ",prefetch=on");
}

static void what_sysfs_omits_is_standard(void **state)
{
	struct host host = host_native(tempdir_root(*state));
	struct caches caches;

	add_cache(*state, 0, "1\n", "Data\n", NULL, NULL);
	add_cache(*state, 1, "2\n", "Unified\n", "2048K\n", "0\n");

	assert_true(caches_of_host(&host, &caches));
	assert_described(caches, "l1i=32K:8:64,l1d=32K:8:64,l2=off,llc=2M:16:64," STANDARD_TLBS
				 ",prefetch=on");
}

static void a_description_changes_the_standard(UNUSED void **state)
{
	struct caches caches;

	assert_int_equal(caches_parse("standard", &caches, NULL), PMUINFO_OK);
	assert_described(caches, "l1i=32K:8:64,l1d=32K:8:64,l2=off,llc=8M:16:64," STANDARD_TLBS
				 ",prefetch=off");
	assert_int_equal(
		caches_parse("LLC=1MiB, "
			     "l1d=512:2:128,l2=320K,l1-dtlb=64:4:2M,dtlb=3000:6:2M,prefetch=on",
			     &caches, NULL),
		PMUINFO_OK);
	assert_described(caches, "l1i=32K:8:64,l1d=512:2:128,l2=320K:8:64,llc=1M:16:64,l1-dtlb=64:"
				 "4:2M,dtlb=3000:6:2M,itlb=512:8:4K,prefetch=on");
}

static void a_bad_description_says_why(UNUSED void **state)
{
	static const char *const cases[][3] = {
		{ "", "does not describe", "SIZE[:WAYS[:LINE]]" },
		{ "l4=1M", "'l4=1M' does not describe", "l1i, l1d, l2 or llc" },
		{ "llc=off", "does not describe", "" },
		{ "llc=1M:4:64:1", "does not describe", "" },
		{ "llc", "does not describe", "" },
		{ "llc=1M:0", "ways", "" },
		{ "llc=1M:4:0", "a line must", "" },
		{ "llc=1M:4:48", "a line must", "" },
		{ "llc=2G", "limit of 1G", "" },
		{ "l1d=64:2", "an entry for each way", "" },
		{ "l1d=2M", "at most 16384", "" },
		{ "dtlb=64:4:64", "a page must", "" },
		{ "dtlb=1536:12:2M", "pages differ", "l1-dtlb=" },
		{ "l1-dtlb=64:4:2M", "pages differ", "l1-dtlb=" },
		{ "llc=4M,zen4", "does not describe", "comes first" },
		{ "l1d=32K:12", "12 ways", "l1d=32256:12:64" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct pmuinfo_error err = { 0 };
		struct caches caches = standard_caches;

		assert_int_equal(caches_parse(cases[i][0], &caches, &err), PMUINFO_ERR_INVALID);
		assert_contains(err.message, cases[i][1]);
		assert_contains(err.hint, cases[i][2]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tempdir_unit_test(last_level_is_the_highest_and_keeps_its_sets),
		tempdir_unit_test(what_sysfs_omits_is_standard),
		cmocka_unit_test(a_description_changes_the_standard),
		cmocka_unit_test(a_bad_description_says_why),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
