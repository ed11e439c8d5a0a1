/* One thread that moves from CPU to CPU. */
/* Expect: silent */
#include "pair.h"

static void wander(_Atomic long *counters)
{
	for (int cpu = 0; RUNNING; cpu = !cpu) {
		move_to_cpu(cpu);
		for (int i = 0; i < 100000; i++)
			counters[cpu]++;
	}
}

int main(int argc, char **argv)
{
	struct job job = JOB(wander, NEW_ALIGNED(long), 0);
	run_jobs(argv, &job, 1);
}
