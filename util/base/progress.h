/* A line on a terminal that shows that a long job is alive. Short jobs and pipes show nothing. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

struct progress {
	const char *doing;
	_Atomic uint64_t done; /* shown unless it is 0 */
	bool running, stopping;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t stop;
};

/* The struct must stay where it is until progress_end(). */
void progress_begin(struct progress *progress, const char *doing);
/* Wipes the line. Safe on an all-zero struct, and a second time. */
void progress_end(struct progress *progress);
