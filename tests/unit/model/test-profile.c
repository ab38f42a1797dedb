#include "unit/unit.h"

#include "model/profile_sites.h"

static void the_same_thing_gets_the_same_number(void **state UNUSED)
{
	struct profile profile = { 0 };

	for (int i = 0; i < 1000; i++) {
		uint32_t stack[2] = { profile_add_frame(&profile, "walk", "walk.c", i % 2) };
		struct profile_label label = profile_text_label(&profile, "phase", "warm");

		stack[1] = profile_add_frame(&profile, "main", NULL, 0);
		profile_add_value(&profile, profile_add_sample(&profile, stack, 2, &label, 1),
				  profile_add_type(&profile, "cycles", NULL), 3);
	}
	assert_int_equal(profile_status(&profile, NULL), PMUINFO_OK);
	assert_int_equal(profile.types.count, 1);
	assert_int_equal(profile_n_functions(&profile), 2);
	assert_int_equal(profile_n_locations(&profile), 3);
	assert_int_equal(profile.samples.count, 2);
	assert_int_equal(profile_value(&profile, 1, 0), 1500);
	assert_int_equal(profile_add_text(&profile, ""), 0);
	assert_int_equal(profile_value(&profile, 1, profile_add_type(&profile, "late", NULL)), 0);
	profile_free(&profile);
}

static void a_failure_stays(void **state UNUSED)
{
	struct profile profile = { 0 };
	uint32_t type = profile_add_type(&profile, "cycles", NULL);
	uint32_t sample = profile_add_sample(&profile, NULL, 0, NULL, 0);

	profile_add_value(&profile, sample, type, INT64_MAX);
	profile_add_value(&profile, sample, type, 1);
	assert_int_equal(profile_add_frame(&profile, "f", NULL, 0), 0);
	assert_int_equal(profile_status(&profile, NULL), PMUINFO_ERR_LIMIT);
	profile_free(&profile);
}

static bool is_shown_as_kernel(const char *path)
{
	struct profile profile = { 0 };
	struct profile_mapping mapping = { .file = profile_add_text(&profile, path) };
	struct profile_location place = { .mapping = profile_add_mapping(&profile, &mapping, 0) };
	uint32_t location = profile_add_location(&profile, &place, NULL, 0);
	struct sites sites = { &profile, &(struct grouping){ 0 } };
	bool is_kernel;

	assert_true(sites_load_stack(&sites, profile_add_sample(&profile, &location, 1, NULL, 0)));
	is_kernel = sites.list.items[0].is_kernel;
	sites_release(&sites);
	profile_free(&profile);
	return is_kernel;
}

static void only_modules_are_kernel_code(void **state UNUSED)
{
	assert_true(is_shown_as_kernel("/lib/modules/6.1/xfs.ko"));
	assert_true(is_shown_as_kernel("/lib/modules/6.1/xfs.ko.zst"));
	assert_false(is_shown_as_kernel("/usr/bin/org.kde.konsole"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_same_thing_gets_the_same_number),
		cmocka_unit_test(a_failure_stays),
		cmocka_unit_test(only_modules_are_kernel_code),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
