#include "util/capture/open/clock_probe.h"

#include <perf/evsel.h>
#include <perf/threadmap.h>
#include <sys/prctl.h>

#include "util/base/alloc.h"
#include "util/base/clock.h"
#include "util/base/scope.h"

enum {
	TRIES = 4,
};

struct clock_probe {
	struct perf_thread_map *self;
	struct perf_evsel *event;
};

struct clock_probe *clock_probe_open(const struct perf_event_attr *like)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.comm = 1,
		.exclude_kernel = 1,
		.use_clockid = like->use_clockid,
		.clockid = like->clockid,
	};
	struct clock_probe *probe = xmalloc(sizeof(*probe));
	*probe = (struct clock_probe){ perf_thread_map__new_dummy(), perf_evsel__new(&attr) };
	if (!probe->self || !probe->event)
		out_of_memory();
	perf_thread_map__set_pid(probe->self, 0, 0);
	if (!perf_evsel__open(probe->event, nullptr, probe->self) &&
	    !perf_evsel__mmap(probe->event, 1))
		return probe;
	clock_probe_close(probe);
	return nullptr;
}

/* A record's last word is its time. */
static uint64_t last_stamp(const struct clock_probe *probe)
{
	struct perf_event_mmap_page *page = perf_evsel__mmap_base(probe->event, 0, 0);
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
	page->data_tail = head;
	const uint64_t *words = (const uint64_t *)page + page->data_offset / sizeof(*words);
	return head ? words[(head - sizeof(*words)) % page->data_size / sizeof(*words)] : 0;
}

bool clock_probe_offset(struct clock_probe *probe, int64_t *ret)
{
	char name[16] = "";
	prctl(PR_GET_NAME, name);
	uint64_t quickest = UINT64_MAX;
	for (int i = 0; i < TRIES; i++) {
		uint64_t before = clock_now(CLOCK_MONOTONIC_RAW);
		prctl(PR_SET_NAME, name);
		uint64_t taken = clock_now(CLOCK_MONOTONIC_RAW) - before;
		if (taken < quickest && last_stamp(probe)) {
			quickest = taken;
			*ret = (int64_t)(last_stamp(probe) - before - taken / 2);
		}
	}
	return quickest != UINT64_MAX;
}

void clock_probe_close(struct clock_probe *probe)
{
	perf_evsel__munmap(probe->event);
	perf_evsel__close(probe->event);
	perf_evsel__delete(probe->event);
	perf_thread_map__put(probe->self);
	free(probe);
}

bool event_clock_now(const struct perf_event_attr *like, uint64_t *ret)
{
	if (like->use_clockid) {
		*ret = clock_now(like->clockid);
		return true;
	}
	struct clock_probe *probe = clock_probe_open(like);
	if (!probe)
		return false;
	int64_t offset = 0;
	bool known = clock_probe_offset(probe, &offset);
	clock_probe_close(probe);
	*ret = clock_now(CLOCK_MONOTONIC_RAW) + offset;
	return known;
}
