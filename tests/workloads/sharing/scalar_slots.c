/* Each thread has its own number in an array. */
/* Expect: false-sharing totals */
#include "pair.h"

alignas(64) static volatile long totals[4];

static void tally(volatile long *total)
{
	while (RUNNING)
		*total += 3;
}

int main(int argc, char **argv)
{
	RUN_PAIR(argv, tally, &totals[0], tally, &totals[1]);
}
