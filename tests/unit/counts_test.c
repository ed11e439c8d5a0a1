/* Scaling, on readings that take the place of the kernel's; and -e, on text of every shape. */
#include <fcntl.h>

#include "tests/unit/unit.h"
#include "util/capture/open/refusal.h"
#include "util/capture/stat/counts.h"
#include "util/view/stat/print.h"

struct bench {
	struct event_specs specs;
	struct target target;
	struct counters *counters;
	struct counts counts;
	counter_reading_vec earlier;
};

static void bench_release(struct bench *bench)
{
	counters_drop(&bench->counters);
	counts_release(&bench->counts);
	vec_release(&bench->earlier);
	target_release(&bench->target);
	event_specs_release(&bench->specs);
}

/* Opens dummies on this thread, then lets them stand for `events`. */
static void bench_open(struct bench *bench, const char *events)
{
	if (refusal_of(&HARMLESS_ATTR(), 0, -1))
		skip();
	assert_ok(event_specs_parse(&bench->specs, events));
	struct event_spec named[8];
	for (size_t i = 0; i < bench->specs.len; i++) {
		named[i] = bench->specs.at[i];
		bench->specs.at[i].attr =
			HARMLESS_ATTR(.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
						     PERF_FORMAT_TOTAL_TIME_RUNNING);
		bench->specs.at[i].cpus.len = 0;
	}
	assert_ok(target_resolve(&(struct target_options){}, true, &bench->target));
	target_set_command(&bench->target, getpid());
	assert_ok(counters_open(&bench->specs, &bench->target, COUNTERS_COUNT, true,
				&bench->counters));
	for (size_t i = 0; i < bench->specs.len; i++)
		bench->specs.at[i].attr = named[i].attr;
	bench->counts.specs = &bench->specs;
	counts_prepare(&bench->counts, bench->counters);
}

/* Each event has a value, a time enabled and a time running. */
static void bench_read(struct bench *bench, const uint64_t (*readings)[3])
{
	for (size_t i = 0; i < bench->specs.len; i++) {
		int ends[2];
		assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
		assert_int_equal(write(ends[1], readings[i], sizeof(*readings)), sizeof(*readings));
		dup2(ends[0], counters_fd(bench->counters, i, 0, 0));
		close(ends[0]);
		close(ends[1]);
	}
	counts_add(&bench->counts, bench->counters, &bench->earlier, (struct count_times){ 2000 });
}

#define READ(bench, ...) bench_read(bench, (const uint64_t[][3]){ __VA_ARGS__ })

static void assert_fields(const struct bench *bench, const char *expected)
{
	AUTO_TEXT struct text text = {};
	stat_add_totals(&bench->counts, "", &(struct stat_style){ "," }, &text);
	assert_string_equal(text_string(&text), expected);
}

static void multiplexed_counts_are_scaled(void **state)
{
	AUTO(bench_release) struct bench bench = {};
	bench_open(&bench, "r1/name=a/,r2/name=b/,r3/name=c/");
	if (bench.specs.len > 3)
		skip(); /* a hybrid CPU */
	READ(&bench, { 100, 1000, 250 }, { 100, 1000, 1000 }, { 0, 1000, 0 });
	assert_fields(&bench,
		      "400,,a,250,25.00,,\n100,,b,1000,100.00,,\n<not counted>,,c,0,0.00,,\n");

	/* An interval is scaled by its own times. */
	counts_clear(&bench.counts);
	READ(&bench, { 150, 2000, 750 }, { 100, 2000, 2000 }, { 7, 2000, 100 });
	assert_fields(&bench, "100,,a,500,50.00,,\n0,,b,1000,100.00,,\n70,,c,100,10.00,,\n");

	counts_clear(&bench.counts);
	bench.counts.unscaled = true;
	READ(&bench, { 160, 3000, 1000 }, { 100, 3000, 3000 }, { 7, 3000, 100 });
	assert_int_equal(counts_at(&bench.counts, 0, 0)->value.mean, 10);
}

static void time_on_another_kind_of_core_is_not_made_up_for(void **state)
{
	AUTO(bench_release) struct bench bench = {};
	bench_open(&bench, "dummy,dummy,dummy");
	if (bench.target.online.len < 2)
		skip();
	static const char *const names[][2] = { { "big", "big/cycles/" },
						{ "little", "little/cycles/" },
						{ "big", "big/branches/" } };
	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		struct event_spec *spec = &bench.specs.at[i];
		spec->pmu = names[i][0];
		spec->name = names[i][1];
		vec_append(&spec->cpus, bench.target.online.at + (i == 1),
			   i == 1 ? bench.target.online.len - 1 : 1);
	}
	/* Multiplexing took half of the time. */
	READ(&bench, { 400, 1000, 400 }, { 10, 1000, 100 }, { 50, 1000, 800 });
	assert_int_equal(counts_at(&bench.counts, 0, 0)->value.mean, 800);
	assert_int_equal(counts_at(&bench.counts, 1, 0)->value.mean, 20);
	assert_int_equal(counts_at(&bench.counts, 2, 0)->value.mean, 50);
}

static void runs_give_a_mean_with_its_error_and_ratios(void **state)
{
	AUTO(bench_release) struct bench bench = {};
	bench_open(&bench,
		   "task-clock,cycles,instructions,instructions:u,LLC-loads,LLC-load-misses");
	if (bench.specs.len > 6)
		skip();
	for (uint64_t cycles = 2000; cycles <= 4000; cycles += 2000) {
		bench.earlier.len = 0;
		READ(&bench, { 1000, 9, 9 }, { cycles, 9, 9 }, { 4500, 9, 9 }, { 1, 9, 9 },
		     { 80, 9, 9 }, { 20, 9, 9 });
	}
	assert_fields(&bench,
		      "0.00,msec,task-clock,0.00%,9,100.00,0.500,CPUs utilized\n"
		      "3000,,cycles,33.33%,9,100.00,3.000,GHz\n"
		      "4500,,instructions,0.00%,9,100.00,1.50,insn per cycle\n"
		      "1,,instructions:u,0.00%,9,100.00,,\n"
		      "80,,LLC-loads,0.00%,9,100.00,80.000,M/sec\n"
		      "20,,LLC-load-misses,0.00%,9,100.00,25.00,of all LL-cache accesses\n");
}

static void any_text_gives_events_or_points_at_a_mistake(void **state)
{
	static const char *const pieces[] = { "cs", "r1", "mem:", "8",	    "{",   "}",
					      ",",  ",",  "/",	  "/",	    ":u",  "=",
					      "'",  " ",  "p",	  "period", "name" };
	uint64_t seed = 1;
	size_t accepted = 0;
	setenv("SYSFS_PATH", "/dev/null", 1);
	for (int i = 0; i < 20000; i++) {
		AUTO_TEXT struct text text = {};
		for (uint64_t left = next_random(&seed) % 9; left; left--)
			text_puts(&text, pieces[next_random(&seed) % ARRAY_LEN(pieces)]);
		AUTO_EVENT_SPECS struct event_specs specs = {};
		AUTO(error_drop)
		struct error *error = event_specs_parse(&specs, text_string(&text));
		if (error && !strstr(error->message, ">>") && !strstr(error->message, "tracefs"))
			fail_msg("'%s' gave '%s'", text.at, error->message);
		assert_true(error || specs.len);
		accepted += !error;
	}
	unsetenv("SYSFS_PATH");
	assert_true(accepted > 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(multiplexed_counts_are_scaled),
		cmocka_unit_test(time_on_another_kind_of_core_is_not_made_up_for),
		cmocka_unit_test(runs_give_a_mean_with_its_error_and_ratios),
		cmocka_unit_test(any_text_gives_events_or_points_at_a_mistake),
	};
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
