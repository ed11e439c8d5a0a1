#include "util/analysis/sharing/known_types.h"

#include "tests/unit/unit.h"

static bool is_opaque(const char *name, size_t longs)
{
	static const struct data_type word = { .name = "long", .size = 8 };
	const struct type_member members[] = { { .type = &word }, { .type = &word } };
	return type_is_opaque(&(struct data_type){ .name = name,
						   .kind = TYPE_STRUCT,
						   .size = longs * word.size,
						   .members = members,
						   .member_count = longs });
}

static void locks_and_atomics_are_opaque(void **state)
{
	assert_true(is_opaque("pthread_mutex_t", 2));
	assert_true(is_opaque("struct mutex", 2));
	assert_true(is_opaque("class std::shared_mutex", 2));
	assert_true(is_opaque("struct std::atomic<long int>", 1));
	assert_true(is_opaque("struct core::sync::atomic::AtomicU64", 1));
	assert_true(is_opaque("atomic64_t", 1));
}

static void structs_that_are_named_alike_are_not(void **state)
{
	assert_false(is_opaque("struct pthread_args", 2));
	assert_false(is_opaque("struct AtomicCounters", 2));
	assert_false(is_opaque("struct mutex_pair", 2));
	assert_false(is_opaque("struct grid::Cell<int>", 2));
	assert_false(is_opaque("struct counter", 1));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(locks_and_atomics_are_opaque),
		cmocka_unit_test(structs_that_are_named_alike_are_not),
	};
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
