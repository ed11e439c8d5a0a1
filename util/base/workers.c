#include "util/base/workers.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>

#include "util/base/alloc.h"
#include "util/base/clock.h"

enum {
	MOST_WORKERS = 256,
	SPIN_NANOSECONDS = 200000,
};

struct crew {
	unsigned int size; /* with the thread that made it */
	unsigned int started;
	pthread_t threads[MOST_WORKERS];
	atomic_uint next_worker;

	pthread_mutex_t lock;
	pthread_cond_t changed;
	atomic_uint loops; /* begun so far */
	atomic_uint busy;  /* members that have joined the loop and not left it */
	bool open, ending;

	work_fn *work;
	void *context;
	size_t items;
	atomic_size_t next_item;
};

unsigned int workers_count(void)
{
	long count = strtol(getenv("PERCH_THREADS") ?: "", nullptr, 10);
	if (count <= 0) {
		cpu_set_t cpus;
		count = sched_getaffinity(0, sizeof(cpus), &cpus) ? MOST_WORKERS : CPU_COUNT(&cpus);
	}
	return MIN(count, MOST_WORKERS);
}

static void take_items(struct crew *crew, unsigned int worker)
{
	for (size_t item; (item = crew->next_item++) < crew->items;)
		crew->work(crew->context, item, worker);
}

/* To wake a sleeping CPU takes longer than most of these waits do, above all in a virtual machine.
 */
#define SPIN_WHILE(condition)                                                                      \
	for (uint64_t until = clock_now(CLOCK_MONOTONIC) + SPIN_NANOSECONDS;                       \
	     (condition) && clock_now(CLOCK_MONOTONIC) < until;)                                   \
	sched_yield()

static void *serve(void *argument)
{
	struct crew *crew = argument;
	unsigned int worker = ++crew->next_worker;
	for (unsigned int seen = 0;;) {
		SPIN_WHILE(crew->loops == seen);
		HOLD(&crew->lock);
		while (crew->loops == seen)
			pthread_cond_wait(&crew->changed, &crew->lock);
		seen = crew->loops;
		if (crew->ending)
			return nullptr;
		if (!crew->open)
			continue;
		crew->busy++;
		pthread_mutex_unlock(&crew->lock);
		take_items(crew, worker);
		pthread_mutex_lock(&crew->lock);
		if (!--crew->busy)
			pthread_cond_broadcast(&crew->changed);
	}
}

struct crew *crew_create(void)
{
	struct crew *crew = xcalloc(1, sizeof(*crew));
	crew->size = workers_count();
	return crew;
}

static void announce(struct crew *crew, bool ending)
{
	HOLD(&crew->lock);
	crew->ending = ending;
	crew->open = true;
	crew->loops++;
	pthread_cond_broadcast(&crew->changed);
}

void crew_run(struct crew *crew, size_t items, work_fn *work, void *context)
{
	crew->work = work;
	crew->context = context;
	crew->items = items;
	crew->next_item = 0;
	if (items > 1)
		announce(crew, false);
	/* A thread that cannot start leaves its share to the others. */
	while (crew->started + 1 < MIN(crew->size, items) &&
	       !pthread_create(&crew->threads[crew->started], nullptr, serve, crew))
		crew->started++;
	take_items(crew, 0);

	SPIN_WHILE(crew->busy);
	HOLD(&crew->lock);
	crew->open = false;
	while (crew->busy)
		pthread_cond_wait(&crew->changed, &crew->lock);
}

void crew_destroy(struct crew *crew)
{
	announce(crew, true);
	while (crew->started)
		pthread_join(crew->threads[--crew->started], nullptr);
	free(crew);
}

void workers_run(size_t items, work_fn *work, void *context)
{
	if (items == 1)
		work(context, 0, 0);
	if (items <= 1)
		return;
	AUTO(crew_drop) struct crew *crew = crew_create();
	crew_run(crew, items, work, context);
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

int thread_start_without_signals(pthread_t *thread, void *(*run)(void *), void *argument)
{
	sigset_t blocked, before;
	sigfillset(&blocked);
	sigdelset(&blocked, SIGBUS);
	sigdelset(&blocked, SIGSEGV);
	pthread_sigmask(SIG_SETMASK, &blocked, &before);
	int code = pthread_create(thread, nullptr, run, argument);
	pthread_sigmask(SIG_SETMASK, &before, nullptr);
	return code;
}
