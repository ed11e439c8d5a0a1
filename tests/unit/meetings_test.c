#include "tests/unit/unit.h"

#include "util/analysis/sharing/meetings.h"

/* One pair by chance in each bin but the widest four, which have ten; `near` is seen in the rest.
 */
static enum concurrence judge(double near)
{
	struct meetings meetings = {};
	for (size_t bin = 0; bin < MEETING_BINS; bin++) {
		bool wide = bin + 4 >= MEETING_BINS;
		meetings.by_chance[bin] = wide ? 10 : 1;
		meetings.seen[bin] = wide ? 10 : near;
	}
	return meetings_judge(&meetings);
}

static void wide_pairs_cannot_overturn_near_ones(void **state)
{
	assert_int_equal(judge(1), CONCURRENCE_AT_ONCE);
	assert_int_equal(judge(0), CONCURRENCE_TOO_THIN);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		wide_pairs_cannot_overturn_near_ones) };
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
