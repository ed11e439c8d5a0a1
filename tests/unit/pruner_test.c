/* Pruning frees what is dead, and changes no answer about what lives. */
#include "util/profile/pruner.h"

#include "tests/unit/unit.h"
#include "util/base/clock.h"
#include "util/profile/history.h"

enum {
	/* Above any kernel's limit, so that no such task is alive. */
	DEAD_PID = 5000000,
	PAGE = 4096,
	PAGES = 50,
};

static void map_page(struct machine *machine, uint32_t pid, uint64_t page, uint64_t moment)
{
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		uint64_t start, length, pgoff;
		char path[8];
	} record = { { PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, sizeof(record) },
		     pid,
		     pid,
		     page * PAGE,
		     PAGE,
		     moment * PAGE,
		     "/lib" };
	machine_apply(machine, (const uint8_t *)&record, moment);
}

static void name_task(struct machine *machine, uint32_t pid, uint64_t moment)
{
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		char comm[8];
	} record = { { PERF_RECORD_COMM, 0, sizeof(record) }, pid, pid, "task" };
	machine_apply(machine, (const uint8_t *)&record, moment);
}

static uint64_t mapped_when(const struct machine *machine, uint32_t pid, uint64_t page,
			    uint64_t moment)
{
	struct task task;
	machine_task(machine, pid, pid, moment, &task);
	const struct mapping *mapping = layout_find(&machine->layouts, task.layout, page * PAGE);
	return mapping ? mapping->pgoff / PAGE : 0;
}

static void churn_leaves_only_the_living(void **state)
{
	struct binary_options options = {};
	struct features features = {};
	AUTO(machine_drop) struct machine *machine = machine_create(&options, &features);
	AUTO(pruner_release) struct pruner pruner = {};
	uint32_t self = getpid();
	uint64_t expected[PAGES] = {}, moment = 1;
	name_task(machine, self, moment);
	for (uint32_t round = 0; round < 20; round++) {
		for (uint32_t i = 0; i < 200; i++) {
			uint64_t page = hash_mix(0, ++moment) % PAGES;
			map_page(machine, self, page, expected[page] = moment);
			name_task(machine, DEAD_PID + moment, moment);
			map_page(machine, DEAD_PID + moment, page, moment);
		}
		/* Samples of the dead can be on their way until the horizon passes the present. */
		pruner_trim_tasks(&pruner, machine, moment);
		assert_int_equal(mapped_when(machine, DEAD_PID + moment,
					     hash_mix(0, moment) % PAGES, moment),
				 moment);
		uint64_t later = clock_now(CLOCK_MONOTONIC) + 3600 * NANOSECONDS_PER_SECOND;
		pruner_trim_tasks(&pruner, machine, later);
		for (uint64_t page = 0; page < PAGES; page++)
			assert_int_equal(mapped_when(machine, self, page, later), expected[page]);
		assert_in_range(machine->layouts.nodes.len, 2, PAGES + 1);
		assert_in_range(machine->layouts.mappings.len, 1, PAGES);
		assert_int_equal(machine->state->threads.by_id.len, 2);
		assert_int_equal(machine->state->last_comms.len, 2);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(churn_leaves_only_the_living) };
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
