/* One thread only reads, and the other only writes. */
/* Expect: false-sharing limit progress */
#include "pair.h"

struct task {
	volatile long limit;
	volatile long progress;
};

static long watch(struct task *task)
{
	long sum = 0;
	while (RUNNING)
		sum += task->limit;
	return sum;
}

static void advance(struct task *task)
{
	for (long i = 0; RUNNING; i++)
		task->progress = i;
}

int main(int argc, char **argv)
{
	struct task *task = NEW_ALIGNED(struct task);
	RUN_PAIR(argv, watch, task, advance, task);
}
