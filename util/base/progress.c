#include "util/base/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "util/base/workers.h"

#define WIPE_LINE "\r\033[K"

static void *tick(void *argument)
{
	struct progress *progress = argument;
	HOLD(&progress->lock);
	struct timespec next;
	clock_gettime(CLOCK_MONOTONIC, &next);
	unsigned int seconds = 0;
	while (!progress->stopping) {
		next.tv_sec++;
		if (!pthread_cond_clockwait(&progress->stop, &progress->lock, CLOCK_MONOTONIC,
					    &next))
			continue;
		fprintf(stderr, WIPE_LINE "perch: %s, %u s", progress->doing, ++seconds);
		if (progress->done)
			fprintf(stderr, ": %" PRIu64, (uint64_t)progress->done);
	}
	if (seconds)
		fputs(WIPE_LINE, stderr);
	return nullptr;
}

void progress_begin(struct progress *progress, const char *doing)
{
	*progress = (struct progress){ .doing = doing };
	/* A terminal that is not in line mode belongs to a browser or a pager. */
	struct termios terminal;
	if (!tcgetattr(STDERR_FILENO, &terminal) && terminal.c_lflag & ICANON)
		progress->running = !pthread_create(&progress->thread, nullptr, tick, progress);
}

void progress_end(struct progress *progress)
{
	if (!progress->running)
		return;
	pthread_mutex_lock(&progress->lock);
	progress->stopping = true;
	pthread_cond_signal(&progress->stop);
	pthread_mutex_unlock(&progress->lock);
	pthread_join(progress->thread, nullptr);
	progress->running = false;
}
