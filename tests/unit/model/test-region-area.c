#include "unit/unit.h"

#include "model/region_area.h"

static bool keeps_time(enum tool_event tool, bool keep_spans)
{
	const struct event event = { .pmu = &(struct pmu){ .kind = PMU_TOOL },
				     .attr.config = tool };
	struct request request = { .events = &event, .n_events = 1 };
	struct region_area area = { 0 };

	assert_int_equal(
		region_area_init(&area, &(struct requests){ &request, 1 }, keep_spans, NULL),
		PMUINFO_OK);
	return area.keeps_time;
}

static void clock_is_read_only_for_elapsed_times(void **state UNUSED)
{
	assert_true(keeps_time(TOOL_DURATION_TIME, false));
	assert_true(keeps_time(TOOL_USER_TIME, true));
	assert_false(keeps_time(TOOL_USER_TIME, false));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(clock_is_read_only_for_elapsed_times),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
