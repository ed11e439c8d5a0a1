/* Two processes on shared memory, which they map at different addresses. */
/* Expect: false-sharing consumed produced */
#include "pair.h"

#include <sys/mman.h>
#include <sys/wait.h>

struct board {
	_Atomic long produced;
	_Atomic long consumed;
};

static void produce(struct board *board)
{
	while (RUNNING)
		board->produced++;
}

static void consume(struct board *board)
{
	while (RUNNING)
		board->consumed++;
}

int main(int argc, char **argv)
{
	int fd = memfd_create("board", 0);
	if (ftruncate(fd, 4096))
		return 1;
	void *first = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	void *second = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	struct job jobs[] = { JOB(produce, first, 0), JOB(consume, second, 1) };
	run_jobs(argv, &jobs[!fork()], 1);
	wait(NULL);
}
