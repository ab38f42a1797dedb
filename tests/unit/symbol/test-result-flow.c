/* Following a call's result through x86-64 code. The encodings are from Intel's manual. */
#include "symbol/result_flow.h"
#include "unit/unit.h"

#define RAX BIT(0)
#define RBX BIT(3)
#define CODE(bytes) cursor_over(bytes, sizeof(bytes) - 1)

static void prefixes_set_the_width_and_the_size(UNUSED void **state)
{
	struct result_flow flow = { .code = CODE("\x66\x81\xc1\x01\x00" /* add $1, %cx */
						 "\x66\x48\x81\xc1\x01\x00\x00\x00" /* to %rcx */
						 "\xf3\x0f\x10\xc1" /* movss %xmm1, %xmm0 */
						 "\x48\x89\x43\x08" /* mov %rax, 8(%rbx) */),
				    .registers = RAX };

	for (int i = 0; i < 4; i++) {
		assert_true(result_flow_step(&flow));
		assert_int_equal(flow.stored, i == 3);
	}
	assert_int_equal(BIT(flow.base), RBX);
	assert_int_equal(flow.displacement, 8);
	assert_false(result_flow_step(&flow));
}

static void a_segment_an_address_size_or_a_lock_ends_it(UNUSED void **state)
{
	for (const char *prefix = "\x26\x2e\x36\x3e\x64\x65\x67\xf0"; *prefix; prefix++) {
		const char store[] = { *prefix, '\x48', '\x89', '\x03', '\0' };
		struct result_flow flow = { .code = CODE(store), .registers = RAX };

		assert_false(result_flow_step(&flow));
		assert_false(flow.stored);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(prefixes_set_the_width_and_the_size),
		cmocka_unit_test(a_segment_an_address_size_or_a_lock_ends_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
