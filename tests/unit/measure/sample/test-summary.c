/* The advice that follows a loss of samples. */
#include "measure/sample/summary.h"
#include "unit/unit.h"

struct hints {
	struct notifier notifier;
	char last[256];
};

static void keep_hint(struct notifier *notifier, const struct notice *notice)
{
	struct hints *hints = container_of(notifier, struct hints, notifier);

	snprintf(hints->last, sizeof(hints->last), "%s", notice->hint);
}

static void room_in_the_buffers_is_advised_only_if_one_was_full(UNUSED void **state)
{
	const struct sampling sampling = { .call_graph = CALL_GRAPH_DWARF,
					   .stack_bytes = 16 * KIB,
					   .ring_bytes = MIB };
	struct summary summary = { .n_samples = 900, .n_lost = 4, .ring_bytes = MIB };
	const struct event_total event = { "cpu-clock", .frequency = 1000 };
	struct hints hints = { { keep_hint } };

	assert_true(array_append(&summary.events, event));
	summary_warn(&summary, &sampling, &hints.notifier);
	assert_string_equal(hints.last, "sample less often (-F 500)");

	summary.filled_a_ring = true;
	summary_warn(&summary, &sampling, &hints.notifier);
	assert_contains(hints.last, "copy less");
	assert_contains(hints.last, "(-m 3M)");
	summary_release(&summary);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(room_in_the_buffers_is_advised_only_if_one_was_full),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
