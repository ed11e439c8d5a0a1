/* What the recorder decodes and builds again when it copies stacks. */
#include "util/capture/stacks/opened_events.h"

#include "tests/unit/unit.h"
#include "util/data/record_build.h"

/* The kernel adds counters to the branches of every event in a group if one of them asks. */
static void a_sample_with_branch_counters_is_rebuilt_unchanged(void **state)
{
	struct perf_event_attr attr = {
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER |
			       PERF_SAMPLE_STACK_USER,
		.branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX,
		.sample_regs_user = 1,
	};
	AUTO(event_drop) struct event *leader = event_create(&attr, nullptr, 0);
	attr.branch_sample_type |= PERF_SAMPLE_BRANCH_COUNTERS;
	AUTO(event_drop) struct event *member = event_create(&attr, nullptr, 1);
	const event_vec events = { (struct event *[]){ leader, member }, 2 };
	events_form_group(&events, 0, 2, nullptr);
	AUTO(opened_events_release) struct opened_events opened;
	opened_events_init(&opened, &events);

	const uint64_t ip = 1, index = 7, counters = 0x21, reg = 99;
	const uint64_t branches[] = { 1, index, 0xf0, 0x70, 0, counters };
	const uint64_t user[] = { PERF_SAMPLE_REGS_ABI_64, reg, 8, 0x57ac, 8 };
	AUTO_TEXT struct text record = {}, rebuilt = {};
	record_begin(&record, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
	put_u64(&record, ip);
	text_add(&record, branches, sizeof(branches));
	text_add(&record, user, sizeof(user));
	record_end(&record, 0, nullptr);

	struct sample sample;
	assert_non_null(opened_events_decode(&opened, (const uint8_t *)record.at, &sample));
	assert_true(record_add_sample(&rebuilt, &sample));
	assert_int_equal(rebuilt.len, record.len);
	assert_memory_equal(rebuilt.at, record.at, record.len);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sample_with_branch_counters_is_rebuilt_unchanged),
	};
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
