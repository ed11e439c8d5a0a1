#include "util/base/workers.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
	MOST_WORKERS = 256,
};

struct loop {
	work_fn *work;
	void *context;
	size_t items;
	atomic_size_t next_item;
	atomic_uint next_worker;
};

unsigned int workers_count(void)
{
	long count = strtol(getenv("PERCH_THREADS") ?: "", NULL, 10);
	if (count <= 0) {
		cpu_set_t cpus;
		count = sched_getaffinity(0, sizeof(cpus), &cpus) ? MOST_WORKERS : CPU_COUNT(&cpus);
	}
	return MIN(count, MOST_WORKERS);
}

static void *take_items(void *argument)
{
	struct loop *loop = argument;
	unsigned int worker = loop->next_worker++;
	for (size_t item; (item = loop->next_item++) < loop->items;)
		loop->work(loop->context, item, worker);
	return NULL;
}

void workers_run(size_t items, work_fn *work, void *context)
{
	struct loop loop = { .work = work, .context = context, .items = items };
	size_t wanted = items > 1 ? workers_count() : 1;
	pthread_t threads[MOST_WORKERS];
	size_t started = 0;
	/* A thread that cannot start leaves its share to the others. */
	while (started + 1 < MIN(wanted, items) &&
	       !pthread_create(&threads[started], NULL, take_items, &loop))
		started++;
	take_items(&loop);
	while (started)
		pthread_join(threads[--started], NULL);
}

struct ranges {
	range_fn *work;
	void *context;
	size_t items, step;
};

static void take_range(void *context, size_t range, unsigned int worker)
{
	const struct ranges *ranges = context;
	size_t first = range * ranges->step;
	ranges->work(ranges->context, first, MIN(first + ranges->step, ranges->items), worker);
}

void workers_run_ranges(size_t items, size_t step, range_fn *work, void *context)
{
	workers_run(howmany(items, step), take_range,
		    &(struct ranges){ work, context, items, step });
}
