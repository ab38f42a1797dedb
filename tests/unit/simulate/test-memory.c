/* Caches, TLBs and the prefetcher. Expected values follow from the sizes. */
#include "unit/simulate/trace.h"

#define CODE 0x400000
#define DATA 0x10000000
#define LINE ((int64_t)64)
#define PAGE ((int64_t)4096)

static struct trace *start(const char *caches)
{
	return trace_new(caches, (struct simulation_options){ 0 });
}

static uint32_t define_access(struct trace *trace, uint8_t size, uint8_t flags)
{
	uint64_t address = CODE + (uint64_t)trace->n_stretches * TRACE_INSTRUCTION_BYTES;

	return trace_define(trace, (struct stream_stretch){ address },
			    (struct stream_access){ size, flags });
}

static struct costs sweep(struct trace *trace, uint32_t stretch, int64_t count, int64_t stride,
			  int n_passes)
{
	for (int pass = 0; pass < n_passes; pass++)
		for (int64_t i = 0; i < count; i++)
			trace_run_with(trace, stretch, (uint64_t)(DATA + i * stride));
	return trace_flush(trace);
}

static struct costs read_anew(const char *caches, int64_t count, int64_t stride, int n_passes)
{
	struct trace *trace = start(caches);
	struct costs costs =
		sweep(trace, define_access(trace, 8, STREAM_READS), count, stride, n_passes);

	trace_free(trace);
	return costs;
}

static void each_level_holds_what_fits_it(UNUSED void **state)
{
	/* No number of sets here is a power of two. */
	static const char caches[] = "l1d=36K:12,l2=320K:10,llc=1408K:11";
	static const struct {
		int64_t kib;
		int64_t l1, l2, ll; /* of three passes, how many miss */
	} cases[] = { { 36, 1, 1, 1 },	{ 39, 3, 1, 1 },   { 300, 3, 1, 1 },
		      { 352, 3, 3, 1 }, { 1300, 3, 3, 1 }, { 1536, 3, 3, 3 } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		int64_t n_lines = cases[i].kib * 1024 / LINE;
		struct costs costs = read_anew(caches, n_lines, LINE, 3);

		assert_int_equal(costs.of[COST_LOADS], 3 * n_lines);
		assert_int_equal(costs.of[COST_L1_READ_MISSES], cases[i].l1 * n_lines);
		assert_int_equal(costs.of[COST_L2_READ_MISSES], cases[i].l2 * n_lines);
		assert_int_equal(costs.of[COST_LL_READ_MISSES], cases[i].ll * n_lines);
	}
}

static void one_line_more_than_the_ways_always_misses(UNUSED void **state)
{
	assert_int_equal(read_anew("standard", 8, PAGE, 10).of[COST_L1_READ_MISSES], 8);
	assert_int_equal(read_anew("standard", 9, PAGE, 10).of[COST_L1_READ_MISSES], 90);
}

static void a_split_load_misses_if_only_its_first_line_does(UNUSED void **state)
{
	/* With 64, 1 and 3 sets. */
	static const char *const shapes[] = { "standard", "l1d=512:8", "l1d=1536:8" };

	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		for (int64_t second = DATA + LINE; second <= DATA + 64 * LINE; second += LINE) {
			struct trace *trace = start(shapes[i]);
			uint32_t load = define_access(trace, 8, STREAM_READS);

			trace_run_with(trace, load, (uint64_t)second);
			/* This is only so that the TLB has the first line's page. */
			trace_run_with(trace, load, (uint64_t)(second - 2 * LINE));
			trace_run_with(trace, load, (uint64_t)second - 4);
			assert_int_equal(trace_flush(trace).of[COST_L1_READ_MISSES], 3);
			trace_free(trace);
		}
	}
}

static void lines_may_have_other_sizes(UNUSED void **state)
{
	struct costs costs = read_anew("l1d=32K:8:32,llc=8M:16:128", 4096, 8, 1);

	assert_int_equal(costs.of[COST_L1_READ_MISSES], 4096 * 8 / 32);
	assert_int_equal(costs.of[COST_LL_READ_MISSES], 4096 * 8 / 128);
}

static void each_tlb_holds_what_fits_it(UNUSED void **state)
{
	static const struct {
		int64_t n_pages, l1, l2;
	} cases[] = { { 64, 1, 1 }, { 80, 3, 1 }, { 1536, 3, 1 }, { 1664, 3, 3 } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct costs costs = read_anew("standard", cases[i].n_pages, PAGE, 3);

		assert_int_equal(costs.of[COST_L1_DTLB_MISSES], cases[i].l1 * cases[i].n_pages);
		assert_int_equal(costs.of[COST_DTLB_READ_MISSES], cases[i].l2 * cases[i].n_pages);
	}
	assert_int_equal(read_anew("l1-dtlb=32:4:2M,dtlb=1536:12:2M", 2048, PAGE, 3)
				 .of[COST_DTLB_READ_MISSES],
			 4);
}

static void code_has_its_own_cache_and_tlb(UNUSED void **state)
{
	static const struct {
		uint64_t count, stride, l1, tlb;
	} cases[] = { { 512, LINE, 512, 8 },
		      { 576, LINE, 1728, 9 },
		      { 512, PAGE, 1536, 512 },
		      { 576, PAGE, 1728, 1728 } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct trace *trace = start("standard");
		struct costs costs;

		for (uint64_t n = 0; n < cases[i].count; n++)
			trace_define(trace, (struct stream_stretch){ CODE + n * cases[i].stride },
				     (struct stream_access){ 0 });
		for (uint32_t n = 0; n < 3 * cases[i].count; n++)
			trace_run(trace, n % cases[i].count, false, NULL, 0);
		costs = trace_flush(trace);
		assert_int_equal(costs.of[COST_L1_FETCH_MISSES], cases[i].l1);
		assert_int_equal(costs.of[COST_ITLB_MISSES], cases[i].tlb);
		assert_int_equal(costs.of[COST_L1_READ_MISSES] + costs.of[COST_L1_DTLB_MISSES], 0);
		trace_free(trace);
	}
}

static void a_long_stretch_fetches_each_line(UNUSED void **state)
{
	struct trace *trace = start("standard");

	trace_define(trace, (struct stream_stretch){ CODE + 60, .n_instructions = 50 },
		     (struct stream_access){ 0 });
	trace_run(trace, 0, false, NULL, 0);
	trace_run(trace, 0, false, NULL, 0);
	assert_int_equal(trace_flush(trace).of[COST_L1_FETCH_MISSES], 5);
	trace_free(trace);
}

static void a_long_stretch_misses_if_only_its_middle_line_was_evicted(UNUSED void **state)
{
	struct trace *trace = start("l1i=1K:1");

	trace_define(trace, (struct stream_stretch){ CODE, .n_instructions = 48 },
		     (struct stream_access){ 0 });
	trace_define(trace, (struct stream_stretch){ CODE + KIB + LINE },
		     (struct stream_access){ 0 });
	for (uint32_t i = 0; i < 5; i++)
		trace_run(trace, i % 2, false, NULL, 0);
	assert_int_equal(trace_flush(trace).of[COST_L1_FETCH_MISSES], 3 + 4);
	trace_free(trace);
}

/* Each access ends a line, but for one that is a byte longer and so reaches into the next. */
static void each_of_many_accesses_has_its_own_address_and_size(UNUSED void **state)
{
	enum {
		N = 20
	};

	for (size_t longer = 0; longer < N; longer++) {
		struct trace *trace = start("standard");
		struct stream_access accesses[N];
		uint64_t addresses[N];
		struct costs costs;

		for (size_t i = 0; i < N; i++) {
			accesses[i] =
				(struct stream_access){ 1 + i + (i == longer), STREAM_READS, i };
			addresses[i] = DATA + (2 * i + 1) * LINE - 1 - i;
		}
		trace_define_accesses(
			trace,
			(struct stream_stretch){ CODE, .n_instructions = N, .n_accesses = N },
			accesses);
		for (int pass = 0; pass < 3; pass++)
			trace_run(trace, 0, false, addresses, N);
		costs = trace_flush(trace);
		assert_int_equal(costs.of[COST_L1_READ_MISSES], N);
		assert_int_equal(costs.of[COST_SPLIT_LOADS], 3);
		trace_free(trace);
	}
}

static void kinds_of_access_are_told_apart(UNUSED void **state)
{
	struct trace *trace = start("standard");
	uint32_t write = define_access(trace, 8, STREAM_WRITES);
	uint32_t read = define_access(trace, 8, STREAM_READS);
	uint32_t add = define_access(trace, 8, STREAM_READS | STREAM_WRITES | STREAM_ATOMIC);
	struct costs costs;

	trace_run_with(trace, write, DATA);
	trace_run_with(trace, read, DATA + 8);
	trace_run_with(trace, add, DATA + LINE);
	trace_run_with(trace, read, DATA + 3 * LINE - 4);
	trace_run_with(trace, read, DATA + 3 * LINE - 4);
	trace_run_with(trace, read, DATA + 3 * LINE);
	trace_run_with(trace, read, 0); /* masked off */
	costs = trace_flush(trace);
	assert_int_equal(costs.of[COST_LOADS], 6);
	assert_int_equal(costs.of[COST_STORES], 2);
	assert_int_equal(costs.of[COST_ATOMICS], 1);
	assert_int_equal(costs.of[COST_SPLIT_LOADS], 2);
	assert_int_equal(costs.of[COST_L1_WRITE_MISSES], 1);
	assert_int_equal(costs.of[COST_DTLB_WRITE_MISSES], 1);
	assert_int_equal(costs.of[COST_L1_READ_MISSES], 2);
	trace_free(trace);
}

static void a_rep_retires_once_and_stores_by_the_line(UNUSED void **state)
{
	struct trace *trace = start("standard");
	struct stream_stretch rep = { CODE, .branch = STREAM_REPEAT };
	uint32_t last = trace_define(trace, rep, (struct stream_access){ 0 });
	struct costs costs;

	rep.restarts = true;
	trace_run(trace, last, false, NULL, 0);
	costs = sweep(trace, trace_define(trace, rep, (struct stream_access){ 1, STREAM_WRITES }),
		      100 * LINE, 1, 1);
	assert_int_equal(costs.of[COST_INSTRUCTIONS], 1);
	assert_int_equal(costs.of[COST_BRANCHES], 0);
	assert_int_equal(costs.of[COST_STORES], 100);
	assert_int_equal(costs.of[COST_L1_WRITE_MISSES], 100);
	trace_free(trace);
}

static void regular_misses_are_covered_from_the_third(UNUSED void **state)
{
	static const int64_t strides[] = { LINE, -LINE, 200, 2048, -2048 };

	for (size_t i = 0; i < ARRAY_SIZE(strides); i++) {
		struct costs costs = read_anew("prefetch=on", 1000, strides[i], 1);

		assert_int_equal(costs.of[COST_L1_READ_MISSES], 1000);
		assert_int_equal(costs.of[COST_L1_STALLING_MISSES], 2);
		assert_int_equal(costs.of[COST_LL_COVERED_MISSES], 998);
	}
	assert_int_equal(read_anew("prefetch=on", 1000, PAGE, 1).of[COST_L1_STALLING_MISSES], 1000);
	assert_int_equal(read_anew("standard", 1000, LINE, 1).of[COST_L1_STALLING_MISSES], 1000);
}

static void a_stream_is_covered_whichever_instructions_read_it(UNUSED void **state)
{
	struct trace *trace = start("prefetch=on");

	for (int64_t i = 0; i < PAGE / LINE; i++)
		trace_run_with(trace, define_access(trace, 8, STREAM_READS), DATA + i * LINE);
	assert_int_equal(trace_flush(trace).of[COST_L1_STALLING_MISSES], 2);
	trace_free(trace);
}

static void random_misses_stall_unless_an_instruction_prefetches(UNUSED void **state)
{
	struct trace *trace = start("prefetch=on");
	uint32_t read = define_access(trace, 8, STREAM_READS);
	uint32_t prefetch = define_access(trace, 1, STREAM_PREFETCHES);
	uint64_t seed = 1;

	for (int prefetches = 0; prefetches < 2; prefetches++) {
		struct costs costs;

		for (int i = 0; i < 1000; i++) {
			uint64_t address = DATA + random_next(&seed) % BIT(30) * LINE;

			if (prefetches)
				trace_run_with(trace, prefetch, address);
			trace_run_with(trace, read, address);
		}
		costs = trace_flush(trace);
		assert_int_equal(costs.of[COST_LOADS], 1000);
		assert_int_equal(costs.of[COST_LL_READ_MISSES], 1000);
		assert_int_equal(costs.of[COST_LL_STALLING_MISSES], prefetches ? 0 : 1000);
	}
	trace_free(trace);
}

static struct costs run_at_random(uint64_t wanted)
{
	struct trace *trace = trace_new("l1i=1K,l1d=1K,l2=8K,llc=32K,dtlb=96,prefetch=on",
					(struct simulation_options){ .costs = wanted });
	bool has_addresses = trace->tracee->wants & STREAM_WANT_ADDRESSES;
	uint64_t seed = 1;
	struct costs costs;

	for (uint64_t i = 0; i < 100; i++)
		trace_define(
			trace,
			(struct stream_stretch){ CODE + i * 200, .branch = STREAM_CONDITIONAL },
			(struct stream_access){ has_addresses * 8, STREAM_READS << i % 2 });
	for (int i = 0; i < 20000; i++) {
		uint64_t random = random_next(&seed);
		uint64_t address = DATA + (random >> 32) % (i % 2 ? 8 * KIB : MIB);

		trace_run(trace, random % 100, random >> 20 & 1, &address, has_addresses);
	}
	costs = trace_flush(trace);
	trace_free(trace);
	return costs;
}

static void no_count_depends_on_which_others_are_wanted(UNUSED void **state)
{
	struct costs all = run_at_random(0);

	for (enum cost cost = COST_INSTRUCTIONS + 1; cost < N_COSTS; cost++)
		assert_int_equal(run_at_random(BIT(cost)).of[cost], all.of[cost]);
}

static void a_stall_weighs_more_the_further_it_goes(UNUSED void **state)
{
	static const char caches[] = "l2=256K,llc=2M,l1-dtlb=64:4:1G,dtlb=64:4:1G";
	struct costs in_l1 = read_anew(caches, 256, LINE, 1024),
		     in_l2 = read_anew(caches, 2048, LINE, 128);
	struct costs in_llc = read_anew(caches, 16384, LINE, 16),
		     in_memory = read_anew(caches, 65536, LINE, 4);
	struct costs covered = read_anew("l2=256K,llc=2M,prefetch=on", 65536, LINE, 4);

	assert_true(costs_estimated_cycles(&in_l1) < costs_estimated_cycles(&in_l2));
	assert_true(costs_estimated_cycles(&in_l2) < costs_estimated_cycles(&in_llc));
	assert_true(costs_estimated_cycles(&in_llc) < costs_estimated_cycles(&in_memory));
	assert_true(costs_estimated_cycles(&covered) < costs_estimated_cycles(&in_memory));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_level_holds_what_fits_it),
		cmocka_unit_test(one_line_more_than_the_ways_always_misses),
		cmocka_unit_test(a_split_load_misses_if_only_its_first_line_does),
		cmocka_unit_test(lines_may_have_other_sizes),
		cmocka_unit_test(each_tlb_holds_what_fits_it),
		cmocka_unit_test(code_has_its_own_cache_and_tlb),
		cmocka_unit_test(a_long_stretch_fetches_each_line),
		cmocka_unit_test(a_long_stretch_misses_if_only_its_middle_line_was_evicted),
		cmocka_unit_test(each_of_many_accesses_has_its_own_address_and_size),
		cmocka_unit_test(kinds_of_access_are_told_apart),
		cmocka_unit_test(a_rep_retires_once_and_stores_by_the_line),
		cmocka_unit_test(regular_misses_are_covered_from_the_third),
		cmocka_unit_test(a_stream_is_covered_whichever_instructions_read_it),
		cmocka_unit_test(random_misses_stall_unless_an_instruction_prefetches),
		cmocka_unit_test(no_count_depends_on_which_others_are_wanted),
		cmocka_unit_test(a_stall_weighs_more_the_further_it_goes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
