/* Which uses of a cache line conflict. */
#include "unit/unit.h"

#include "simulate/data/sharing.h"

#define N_THREADS 2000

static struct period present(const struct sharing *sharing, uint32_t thread)
{
	return (struct period){ thread, sharing->lineage.threads.items[thread].period };
}

static uint32_t start_thread(struct sharing *sharing, uint32_t parent)
{
	uint32_t thread = (uint32_t)sharing->lineage.threads.count;

	assert_true(lineage_add_child(&sharing->lineage, parent));
	assert_true(lineage_name_last_child(&sharing->lineage, parent, thread));
	return thread;
}

/* Each gets an instruction of its own, which is its index. */
static void add(struct sharing *sharing, struct line_use use)
{
	use.instruction = sharing->uses.count;
	use.count = DATA_SHARING_MIN_ACCESSES;
	assert_true(sharing_find(sharing, &use));
}

static void add_random(struct sharing *sharing, uint64_t *seed)
{
	uint32_t thread = (uint32_t)(random_next(seed) % sharing->lineage.threads.count);
	uint64_t born = random_next(seed) % 6;

	if (sharing->lineage.threads.items[thread].is_joined)
		return;
	if (random_next(seed) % 5 == 0)
		start_thread(sharing, thread);
	if (random_next(seed) % 5 == 0)
		lineage_join(&sharing->lineage, thread, 1 + random_next(seed) % 8);
	add(sharing, (struct line_use){ .line = random_next(seed) % 2 * 64,
					.born = born,
					.last = born + born % 3,
					.period = present(sharing, thread),
					.writes = random_next(seed) % 3 == 0,
					.bytes = 3u << random_next(seed) % 12 });
}

/* By the definition: 0 for none, 1 for false sharing and 2 for true. */
static int sharing_of(const struct sharing *sharing, const struct line_use *a)
{
	int kind = 0;

	array_for_each(b, &sharing->uses)
		if (a->line == b->line && (a->writes || b->writes) && a->born <= b->last &&
		    b->born <= a->last &&
		    lineage_may_overlap(&sharing->lineage, a->period, b->period))
			kind = MAX(kind, a->bytes & b->bytes ? 2 : 1);
	return kind;
}

static void random_uses_are_judged_as_each_pair_says(void **state UNUSED)
{
	for (uint64_t round = 1, seed = 1; round <= 300; round++) {
		int expected[60] = { 0 }, found[ARRAY_SIZE(expected)] = { 0 };
		struct sharing sharing = { 0 };

		assert_true(lineage_add_first(&sharing.lineage));
		for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
			add_random(&sharing, &seed);
		array_for_each(use, &sharing.uses)
			expected[use->instruction] = sharing_of(&sharing, use);
		sharing_conclude(&sharing);
		array_for_each(use, &sharing.shared)
			found[use->instruction] += 1 + use->is_true;
		assert_memory_equal(found, expected, sizeof(found));
		sharing_free(&sharing);
	}
}

/* Pair by pair, each of these two would take minutes. */
static void threads_that_take_turns_on_a_line_do_not_share_it(void **state UNUSED)
{
	struct sharing sharing = { 0 };

	assert_true(lineage_add_first(&sharing.lineage));
	for (size_t i = 0; i < N_THREADS; i++) {
		uint32_t thread = start_thread(&sharing, 0);

		for (size_t j = 0; j < SHARING_MAX_USES / 2 / N_THREADS; j++)
			add(&sharing, (struct line_use){ .period = present(&sharing, thread),
							 .writes = true,
							 .bytes = 1 });
		lineage_join(&sharing.lineage, 0, thread);
	}
	sharing_conclude(&sharing);
	assert_int_equal(sharing.shared.count, 0);
	sharing_free(&sharing);
}

static void blocks_that_take_turns_on_a_line_do_not_share_it(void **state UNUSED)
{
	struct sharing sharing = { 0 };

	assert_true(lineage_add_first(&sharing.lineage));
	start_thread(&sharing, 0);
	for (uint32_t i = 0; i < SHARING_MAX_USES / 2; i++)
		add(&sharing, (struct line_use){ .born = i,
						 .last = i,
						 .period = present(&sharing, i % 2),
						 .writes = true,
						 .bytes = 1 });
	sharing_conclude(&sharing);
	assert_int_equal(sharing.shared.count, 0);
	sharing_free(&sharing);
}

/* One access from each of so many callers. */
static void add_callers(struct sharing *sharing, struct line_use use, uint32_t n_callers)
{
	for (use.callers = 0; use.callers < n_callers; use.callers++) {
		uint32_t number = sharing_find(sharing, &use);

		assert_true(number);
		sharing_count(sharing, number, 1, 0);
	}
}

/* Thread 1 writes line 0 with instruction 0, during all that thread 0 does from now on. */
static void start_writer(struct sharing *sharing)
{
	assert_true(lineage_add_first(&sharing->lineage));
	add(sharing, (struct line_use){ .period = present(sharing, start_thread(sharing, 0)),
					.writes = true,
					.bytes = 1 });
}

static void one_periods_writes_do_not_add_to_the_next_ones_reads(void **state UNUSED)
{
	struct sharing sharing = { 0 };
	struct line_use use = { .instruction = 7, .writes = true };

	start_writer(&sharing);
	use.period = present(&sharing, 0);
	add_callers(&sharing, use, DATA_SHARING_MIN_ACCESSES - 1);
	start_thread(&sharing, 0);
	use.period = present(&sharing, 0);
	use.writes = false;
	add_callers(&sharing, use, DATA_SHARING_MIN_ACCESSES - 1);
	sharing_conclude(&sharing);
	assert_int_equal(sharing.shared.count, 0);
	sharing_free(&sharing);
}

static void a_threads_accesses_by_all_its_instructions_add_up(void **state UNUSED)
{
	struct sharing sharing = { 0 };
	struct line_use use = { 0 };

	start_writer(&sharing);
	use.period = present(&sharing, 0);
	for (use.instruction = 1; use.instruction <= DATA_SHARING_MIN_ACCESSES; use.instruction++)
		add_callers(&sharing, use, 1);
	sharing_conclude(&sharing);
	assert_int_equal(sharing.shared.count, 1 + DATA_SHARING_MIN_ACCESSES);
	sharing_free(&sharing);
}

static void a_stray_access_alone_is_true_sharing(void **state UNUSED)
{
	struct sharing sharing = { 0 };
	struct line_use stray = { .instruction = 7, .writes = true };

	start_writer(&sharing);
	stray.period = present(&sharing, 0);
	add(&sharing, (struct line_use){ .period = stray.period, .writes = true, .bytes = 2 });
	add_callers(&sharing, stray, 1);
	sharing_conclude(&sharing);
	assert_int_equal(sharing.shared.count, 3);
	array_for_each(use, &sharing.shared)
		assert_int_equal(use->is_true, use->instruction == stray.instruction);
	sharing_free(&sharing);
}

static void bytes_that_both_threads_seldom_use_are_true_sharing(void **state UNUSED)
{
	struct sharing sharing = { 0 };

	assert_true(lineage_add_first(&sharing.lineage));
	start_thread(&sharing, 0);
	for (uint32_t thread = 0; thread < 2; thread++) {
		struct line_use use = { .instruction = 7, .writes = true };

		use.period = present(&sharing, thread);
		add_callers(&sharing, use, 1);
		use.bytes = 2u << thread;
		add(&sharing, use);
	}
	sharing_conclude(&sharing);
	assert_int_equal(sharing.shared.count, 4);
	array_for_each(use, &sharing.shared)
		assert_int_equal(use->is_true, use->instruction == 7);
	sharing_free(&sharing);
}

static void after_making_room_a_sum_over_callers_is_exact_or_marked(void **state UNUSED)
{
	enum {
		OFTEN = 7,
		SELDOM,
		ENOUGH = DATA_SHARING_MIN_ACCESSES
	};
	uint64_t exact[SELDOM + 1] = { 0 }, marked[SELDOM + 1] = { 0 };
	struct sharing sharing = { 0 };
	struct line_use often = { .instruction = OFTEN }, seldom = { .instruction = SELDOM };

	start_writer(&sharing);
	often.period = seldom.period = present(&sharing, 0);
	seldom.writes = true;
	add_callers(&sharing, often, ENOUGH);
	add_callers(&sharing, seldom, ENOUGH - 1);
	sharing_make_room(&sharing);
	add_callers(&sharing, often, ENOUGH);
	add_callers(&sharing, seldom, ENOUGH);
	sharing_conclude(&sharing);
	array_for_each(use, &sharing.shared)
		(use->is_partial ? marked : exact)[use->instruction] += use->count;
	assert_int_equal(exact[OFTEN], 2 * ENOUGH);
	assert_int_equal(exact[SELDOM], 0);
	assert_int_equal(marked[SELDOM], ENOUGH);
	sharing_free(&sharing);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_uses_are_judged_as_each_pair_says),
		cmocka_unit_test(threads_that_take_turns_on_a_line_do_not_share_it),
		cmocka_unit_test(blocks_that_take_turns_on_a_line_do_not_share_it),
		cmocka_unit_test(one_periods_writes_do_not_add_to_the_next_ones_reads),
		cmocka_unit_test(a_threads_accesses_by_all_its_instructions_add_up),
		cmocka_unit_test(a_stray_access_alone_is_true_sharing),
		cmocka_unit_test(bytes_that_both_threads_seldom_use_are_true_sharing),
		cmocka_unit_test(after_making_room_a_sum_over_callers_is_exact_or_marked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
