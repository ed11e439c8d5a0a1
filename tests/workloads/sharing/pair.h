/* Runs two functions at once, each on a CPU of its own, for argv[1] milliseconds. C and C++. */
#pragma once

#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef __cplusplus
#include <stdatomic.h>
#endif

#define NOINLINE __attribute__((noinline))

static struct {
	alignas(128) volatile int is_up;
} time_limit;

#define RUNNING (!time_limit.is_up)

/* Moves to the n-th of the CPUs that the process started with. */
static inline void move_to_cpu(int n)
{
	cpu_set_t set;
	sched_getaffinity(getpid(), sizeof(set), &set);
	int cpu = 0;
	while (cpu < CPU_SETSIZE - 1 && (!CPU_ISSET(cpu, &set) || n--))
		cpu++;
	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
}

/* Work that touches no memory. */
static inline __attribute__((always_inline)) void compute(long steps)
{
	for (long i = 0; i < steps; i++)
		__asm__ volatile("");
}

typedef void job_fn(void *data);

struct job {
	job_fn *run;
	void *data;
	int cpu;
};

static inline void *start_job(void *argument)
{
	struct job *job = (struct job *)argument;
	move_to_cpu(job->cpu);
	job->run(job->data);
	return NULL;
}

static inline void run_jobs(char **argv, struct job *jobs, int count)
{
	pthread_t threads[2];
	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, start_job, &jobs[i]);
	usleep(1000 * (argv[1] ? atoi(argv[1]) : 1500));
	time_limit.is_up = 1;
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

/* Each function takes a pointer of any type. */
#define JOB(function, data, cpu) { (job_fn *)(function), (void *)(data), cpu }

#define RUN_PAIR(argv, first, first_data, second, second_data)                                     \
	do {                                                                                       \
		struct job jobs_[] = { JOB(first, first_data, 0), JOB(second, second_data, 1) };   \
		run_jobs(argv, jobs_, 2);                                                          \
	} while (0)

/* A zeroed object that starts a cache line. */
#define NEW_ALIGNED(type) ((type *)__builtin_memset(aligned_alloc(4096, 65536), 0, 65536))
