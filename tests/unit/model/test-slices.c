#include "unit/unit.h"

#include "model/slices.h"

/* Ends a slice while that many others are open inside it. "" if its beginning was found. */
static void assert_warns(unsigned int n_inner, const char *expected)
{
	char text[SLICES_WARNING_BYTES];
	struct slices slices = { 0 };
	struct slice slice = { .phase = SLICE_BEGIN, .name = "outer" };

	for (; slice.time_ns <= n_inner; slice.time_ns++) {
		assert_true(slices_add(&slices, &slice, 0));
		slice.name = "inner";
	}
	slice.phase = SLICE_END;
	slice.name = "outer";
	assert_true(slices_add(&slices, &slice, 0));
	assert_true(slices_nest(&slices));
	assert_string_equal(slices_warning(&slices, SLICES_STRAY_ENDS, text) ? text : "", expected);
	slices_free(&slices);
}

static void end_past_the_search_limit_names_it(void **state UNUSED)
{
	assert_warns(255, "");
	assert_warns(256,
		     "skipped ends of slices that never began, or not among the 256 innermost: 1");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(end_past_the_search_limit_names_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
