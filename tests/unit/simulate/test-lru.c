#include "simulate/model/lru_back.h"
#include "simulate/model/lru_front.h"
#include "unit/unit.h"

/* The definition itself: a line hits if fewer than `ways` others of its set were used since. */
static bool should_hit(const uint64_t *lines, size_t last, const struct cache *shape)
{
	uint64_t n_sets = shape->n_entries / shape->ways, others[CACHE_MAX_WAYS];
	size_t n_others = 0;

	for (size_t i = last; i-- > 0 && n_others < shape->ways;) {
		size_t known = 0;

		if (lines[i] == lines[last])
			return true;
		if (lines[i] % n_sets != lines[last] % n_sets)
			continue;
		while (known < n_others && others[known] != lines[i])
			known++;
		if (known == n_others)
			others[n_others++] = lines[i];
	}
	return false;
}

static void check_random_lines(struct cache shape, uint64_t spacing)
{
	enum {
		N = 4000
	};
	struct lru_front *front = calloc(1, sizeof(*front));
	uint64_t lines[N], seed = shape.n_entries;
	struct lru_back back = { 0 };
	size_t n_hits = 0;

	lru_front_init(front, &shape);
	assert_true(lru_back_init(&back, &shape));
	for (size_t i = 0; i < N; i++) {
		bool hit;

		lines[i] = random_next(&seed) % (2 * shape.n_entries) * spacing;
		hit = should_hit(lines, i, &shape);
		n_hits += hit;
		assert_int_equal(lru_front_touch(front, lines[i], i + 1), hit);
		assert_int_equal(lru_back_touch(&back, lines[i] * shape.line_bytes), hit);
	}
	assert_in_range(n_hits, 1, N - 1);
	lru_back_free(&back);
	free(front);
}

static void both_forms_follow_the_definition(UNUSED void **state)
{
	static const struct cache shapes[] = {
		{ 1, 1, 64 },	{ 64, 1, 32 },	 { 64, 4, 4096 }, { 72, 72, 4096 },
		{ 96, 12, 64 }, { 77, 11, 64 },	 { 30, 3, 128 },  { 256, 16, 64 },
		{ 512, 8, 64 }, { 72, 9, 4096 }, { 80, 20, 64 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		check_random_lines(shapes[i], 1);
		/* These lines compete for the hints. */
		check_random_lines(shapes[i], LRU_N_HINTS);
		check_random_lines(shapes[i], LRU_N_HINTS / 4);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_forms_follow_the_definition),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
