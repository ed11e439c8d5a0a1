/* A forked child's private copy has its parent's address. */
/* Expect: silent */
#include "pair.h"

#include <sys/wait.h>

static void count(_Atomic long *counter)
{
	while (RUNNING)
		++*counter;
}

int main(int argc, char **argv)
{
	_Atomic long *counters = NEW_ALIGNED(_Atomic long);
	struct job jobs[] = { JOB(count, &counters[0], 0), JOB(count, &counters[1], 1) };
	run_jobs(argv, &jobs[!fork()], 1);
	wait(NULL);
}
