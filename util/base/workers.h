/* Parallel loops, and things that are set up once by whichever thread needs them first. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

#include "util/base/scope.h"

/* Keeps what one worker writes off the cache lines of the next. */
#define WORKER_PADDING char padding[128]

typedef void work_fn(void *context, size_t item, unsigned int worker);

/* PERCH_THREADS if it is set, else the CPUs that this process may use. */
unsigned int workers_count(void);

/*
 * Calls `work` once for each item, starting them in order, and returns when all are done. Calls
 * that run at the same time have different `worker` numbers, all below workers_count().
 */
void workers_run(size_t items, work_fn *work, void *context);

/* Workers that stay between loops, for many short ones. They start when they are first needed. */
struct crew *crew_create(void);
void crew_run(struct crew *crew, size_t items, work_fn *work, void *context);
void crew_destroy(struct crew *crew);
DEFINE_DROP(crew, crew_destroy)

typedef void range_fn(void *context, size_t first, size_t end, unsigned int worker);

/* The same for many cheap items, which are handed out `step` at a time. */
void workers_run_ranges(size_t items, size_t step, range_fn *work, void *context);

/* pthread_create() for a thread that leaves signals to others, except for its own faults. */
int thread_start_without_signals(pthread_t *thread, void *(*run)(void *), void *argument);

/* All zeros is the first state. Use: if (once_begin(&once)) { set up; once_end(&once); } */
struct once {
	atomic_bool done;
	pthread_mutex_t lock;
};

static inline bool once_begin(struct once *once)
{
	if (atomic_load_explicit(&once->done, memory_order_acquire))
		return false;
	pthread_mutex_lock(&once->lock);
	if (!atomic_load_explicit(&once->done, memory_order_relaxed))
		return true;
	pthread_mutex_unlock(&once->lock);
	return false;
}

static inline void once_end(struct once *once)
{
	atomic_store_explicit(&once->done, true, memory_order_release);
	pthread_mutex_unlock(&once->lock);
}

static inline pthread_mutex_t *lock_take(pthread_mutex_t *lock)
{
	pthread_mutex_lock(lock);
	return lock;
}

static inline void lock_drop(pthread_mutex_t **lock)
{
	pthread_mutex_unlock(*lock);
}

/* Holds a mutex to the end of the scope. */
#define HOLD(lock)                                                                                 \
	__attribute__((cleanup(lock_drop), unused)) pthread_mutex_t *held_ = lock_take(lock)
