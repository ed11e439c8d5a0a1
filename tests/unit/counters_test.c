/* The descriptor matrix, and a live recording, on this process's own threads. */
#include <errno.h>
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "tests/unit/unit.h"
#include "util/base/workers.h"
#include "util/capture/open/refusal.h"
#include "util/capture/open/rings.h"
#include "util/capture/record.h"
#include "util/data/recording.h"

enum {
	PAGES_PER_RANK = 1000,
	MOST_FDS = 4096,
};

static atomic_int closes_of_nothing;

/* Takes the place of libc's, for libperf too, to notice a descriptor that is closed twice. */
int close(int fd)
{
	int result = (int)syscall(SYS_close, fd);
	closes_of_nothing += result && errno == EBADF;
	return result;
}

static int open_descriptors(void)
{
	int count = 0;
	for (int fd = 0; fd < MOST_FDS; fd++)
		count += fcntl(fd, F_GETFD) >= 0;
	return count;
}

static void need_perf_events(void)
{
	if (!refusal_of(&HARMLESS_ATTR(), 0, -1))
		return;
	assert_null(getenv("CI"));
	print_message("the kernel refuses perf events\n");
	skip();
}

/* Reading maps the zero page: a fault, with no memory used. */
static __attribute__((no_sanitize("address", "thread"))) void take_faults(size_t count)
{
	size_t size = count * getpagesize();
	char *pages = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(pages, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += getpagesize())
		(void)*(volatile char *)(pages + at);
	munmap(pages, size);
}

struct helper {
	pthread_t thread;
	pthread_barrier_t *step;
	pid_t tid;
	size_t rank;
};

static void *help(void *argument)
{
	struct helper *helper = argument;
	helper->tid = gettid();
	pthread_barrier_wait(helper->step); /* all have started */
	pthread_barrier_wait(helper->step); /* the events are enabled */
	take_faults((helper->rank % 4 + 1) * PAGES_PER_RANK);
	return nullptr;
}

static uint64_t faults_of(const struct counters *counters, size_t event, pid_t tid)
{
	uint64_t sum = 0;
	for (size_t column = 0; column < counters->threads.len; column++)
		for (size_t row = 0; row < counters->cpus.len; row++) {
			struct counter_reading reading;
			assert_true(counters_read(counters, event, row, column, &reading));
			assert_true(fcntl(counters_fd(counters, event, row, column), F_GETFD) &
				    FD_CLOEXEC);
			sum += counters->threads.at[column].tid == tid ? reading.value : 0;
		}
	return sum;
}

static void check_matrix(size_t threads)
{
	need_perf_events();
	int descriptors = open_descriptors();
	pthread_barrier_t step;
	pthread_barrier_init(&step, nullptr, threads + 1);
	AUTO_FREE struct helper *helpers = xcalloc(threads, sizeof(*helpers));
	for (size_t i = 0; i < threads; i++) {
		helpers[i] = (struct helper){ .step = &step, .rank = i };
		assert_int_equal(pthread_create(&helpers[i].thread, nullptr, help, &helpers[i]), 0);
	}
	pthread_barrier_wait(&step);
	AUTO_TEXT struct text tids = {};
	for (size_t i = 0; i < threads; i++)
		text_printf(&tids, "%d,", helpers[i].tid);

	AUTO_TARGET struct target target = {};
	assert_ok(target_resolve(&(struct target_options){ .tids = text_string(&tids) }, false,
				 &target));
	AUTO_EVENT_SPECS struct event_specs specs = {};
	assert_ok(event_specs_parse(&specs, "{page-faults,minor-faults}:u"));
	struct counters *counters = nullptr;
	assert_ok(counters_open(&specs, &target, COUNTERS_SAMPLE, true, &counters));
	assert_int_equal(counters->threads.len, threads);
	assert_int_equal(counters->cpus.len, target.online.len);
	ring_vec rings = {};
	assert_ok(rings_map(counters, 1, 1, &rings));
	assert_int_equal(rings.len, target.online.len);
	vec_for_each(ring, &rings)
		assert_int_equal(ring->members.len, threads * specs.len);

	counters_enable(counters);
	pthread_barrier_wait(&step);
	for (size_t i = 0; i < threads; i++)
		pthread_join(helpers[i].thread, nullptr);
	for (size_t i = 0; i < threads; i++)
		for (size_t event = 0; event < specs.len; event++)
			assert_int_equal(faults_of(counters, event, helpers[i].tid) /
						 PAGES_PER_RANK,
					 i % 4 + 1);
	rings_unmap(&rings);
	counters_close(counters);
	assert_int_equal(open_descriptors(), descriptors);
	assert_int_equal(closes_of_nothing, 0);
}

static void fewer_threads_than_cpus(void **state)
{
	check_matrix(1);
}

static void more_threads_than_cpus(void **state)
{
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);
	if (cpus > 40) {
		print_message("too many descriptors for so many CPUs\n");
		skip();
	}
	check_matrix(cpus + 5);
}

static void counting_goes_on_without_a_missing_leader(void **state)
{
	need_perf_events();
	AUTO_FREE char *pid = xasprintf("%d", getpid());
	AUTO_TARGET struct target target = {};
	assert_ok(target_resolve(&(struct target_options){ .pids = pid }, false, &target));
	AUTO_EVENT_SPECS struct event_specs specs = {};
	assert_ok(event_specs_parse(&specs, "{minor-faults,page-faults}:u"));
	specs.at[0].attr.config = 1000; /* no kernel has this software event */
	struct counters *counters = nullptr;
	assert_error(counters_open(&specs, &target, COUNTERS_SAMPLE, true, &counters),
		     "this machine does not have it");

	assert_ok(counters_open(&specs, &target, COUNTERS_COUNT, true, &counters));
	assert_false(counters_supported(counters, 0));
	assert_int_equal(counters->cpus.len, 1);
	take_faults(PAGES_PER_RANK);
	counters_enable(counters);
	take_faults(2 * PAGES_PER_RANK);
	counters_disable(counters);
	take_faults(PAGES_PER_RANK);
	assert_int_equal(faults_of(counters, 1, gettid()) / PAGES_PER_RANK, 2);
	counters_close(counters);
}

struct live {
	struct record_options options;
	struct record_job job;
	struct record_result result;
	struct error *error;
};

static void *record_live(void *argument)
{
	struct live *live = argument;
	live->error = record_run(&live->options, &live->job, &live->result);
	return nullptr;
}

/* Reads until the recording ends, or with `first_only` until a chunk has samples. */
static uint64_t read_samples(struct recording *recording, bool first_only)
{
	uint64_t samples = 0;
	while (!first_only || !samples) {
		if (first_only)
			take_faults(1);
		if (first_only && !recording_ready(recording)) {
			usleep(1000);
			continue;
		}
		struct chunk *chunk = nullptr;
		assert_ok(recording_next(recording, &chunk));
		if (!chunk)
			break;
		samples += chunk->samples;
		chunk_free(chunk);
	}
	return samples;
}

static void live_recording_streams_until_stopped(void **state)
{
	need_perf_events();
	int descriptors = open_descriptors(), ends[2];
	assert_int_equal(pipe(ends), 0);
	AUTO_FREE char *tid = xasprintf("%d", gettid());
	struct live live = {
		.options = { .target.tids = tid, .period = 1, .no_cache = true, .quiet = true },
		.job = { .live = true, .output_fd = ends[1], .stop_fd = eventfd(0, 0) },
	};
	assert_ok(event_specs_parse(&live.options.events, "page-faults:u"));
	pthread_t thread;
	assert_int_equal(pthread_create(&thread, nullptr, record_live, &live), 0);

	struct recording *recording = nullptr;
	assert_ok(recording_open_fd(ends[0], "live", &recording));
	uint64_t samples = read_samples(recording, true);
	eventfd_write(live.job.stop_fd, 1);
	samples += read_samples(recording, false);
	pthread_join(thread, nullptr);
	assert_ok(live.error);
	assert_true(samples > 0);
	assert_int_equal(samples, live.result.samples);

	recording_close(recording);
	record_options_release(&live.options);
	close(live.job.stop_fd);
	assert_int_equal(open_descriptors(), descriptors);
	assert_int_equal(closes_of_nothing, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fewer_threads_than_cpus),
		cmocka_unit_test(more_threads_than_cpus),
		cmocka_unit_test(counting_goes_on_without_a_missing_leader),
		cmocka_unit_test(live_recording_streams_until_stopped),
	};
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
