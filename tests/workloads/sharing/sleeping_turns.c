/* Threads that take turns of a millisecond or less, and sleep between them. */
/* Expect: silent */
#include "pair.h"

#include <semaphore.h>

static struct {
	alignas(64) sem_t go;
} turns[2];

alignas(64) static _Atomic long scores[8];

static void play(_Atomic long *score)
{
	long me = score - scores;
	for (long round = 0; RUNNING; round++) {
		sem_wait(&turns[me].go);
		for (long i = 0; i < 20000 << round / 64 % 4; i++)
			++*score;
		sem_post(&turns[!me].go);
	}
	sem_post(&turns[!me].go);
}

int main(int argc, char **argv)
{
	sem_init(&turns[0].go, 0, 1);
	sem_init(&turns[1].go, 0, 0);
	RUN_PAIR(argv, play, &scores[0], play, &scores[1]);
}
