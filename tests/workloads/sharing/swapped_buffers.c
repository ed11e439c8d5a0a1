/* Two buffers that the threads swap every millisecond. */
/* Expect: silent */
#include "pair.h"

#include <time.h>

struct buffer {
	alignas(64) _Atomic long counts[2];
};

static struct buffer buffers[2];

static void fill(void *side)
{
	long me = side != NULL;
	while (RUNNING) {
		struct timespec now;
		clock_gettime(CLOCK_MONOTONIC, &now);
		struct buffer *mine = &buffers[(now.tv_nsec / 1000000 + me) % 2];
		for (int i = 0; i < 200; i++)
			mine->counts[me]++;
	}
}

int main(int argc, char **argv)
{
	RUN_PAIR(argv, fill, NULL, fill, buffers);
}
