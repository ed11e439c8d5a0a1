/* Threads that take turns of a tenth of a millisecond by the clock, and never sleep. */
/* Expect: silent */
#include "pair.h"

#include <time.h>

alignas(64) static _Atomic long scores[8];

/* The end of each turn is nobody's, so that work in hand can finish. */
static long whose_turn(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_nsec % 100000 < 85000 ? now.tv_nsec / 100000 % 2 : -1;
}

static void play(_Atomic long *score)
{
	while (RUNNING)
		if (whose_turn() == score - scores)
			for (int i = 0; i < 100; i++)
				++*score;
}

int main(int argc, char **argv)
{
	RUN_PAIR(argv, play, &scores[0], play, &scores[1]);
}
