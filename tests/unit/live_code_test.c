/* The recorder does not keep open every binary that it ever unwound through. */
#include "util/capture/stacks/live_code.h"

#include "tests/unit/unit.h"
#include "util/base/clock.h"
#include "util/base/file.h"

#define PROGRAM "/bin/sleep"

enum {
	DEAD_PID = 5000000, /* above any kernel's limit */
	PAGE = 4096,
};

static bool program_is_open(void)
{
	AUTO_FREE char *maps = file_read_string("/proc/self/maps");
	AUTO_FREE char *path = realpath(PROGRAM, nullptr);
	return strstr(maps, path);
}

static void a_dead_program_is_unloaded(void **state)
{
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		uint64_t start, length, pgoff;
		char path[16];
	} mapping = { { PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, sizeof(mapping) },
		      .pid = DEAD_PID,
		      .tid = DEAD_PID,
		      .start = PAGE,
		      .length = PAGE,
		      .path = PROGRAM };
	struct live_code *code = live_code_create();
	live_code_apply(code, (const uint8_t *)&mapping, 1);
	live_code_select(code, &(struct sample){ .pid = DEAD_PID, .tid = DEAD_PID, .time = 2 });
	struct code_place place;
	assert_true(code->map.locate(&code->map, PAGE, &place));

	uint64_t horizon = clock_now(CLOCK_MONOTONIC);
	live_code_prune(code, horizon);
	assert_true(program_is_open());
	for (int hour = 1; hour <= 2; hour++)
		live_code_prune(code, horizon += 3600 * NANOSECONDS_PER_SECOND);
	assert_false(program_is_open());
	live_code_destroy(code);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(a_dead_program_is_unloaded) };
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
