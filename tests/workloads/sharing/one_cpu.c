/* Neighbouring atomics, but both threads are on one CPU. */
/* Expect: silent */
#include "pair.h"

static void count(_Atomic long *counter)
{
	while (RUNNING)
		++*counter;
}

int main(int argc, char **argv)
{
	_Atomic long *counters = NEW_ALIGNED(_Atomic long);
	struct job jobs[] = { JOB(count, &counters[0], 0), JOB(count, &counters[1], 0) };
	run_jobs(argv, jobs, 2);
}
