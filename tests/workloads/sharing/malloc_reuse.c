/* malloc gives one thread the address that the other has just freed. */
/* Expect: silent */
#include "pair.h"

#include <malloc.h>

struct request {
	_Atomic long steps[2];
	char body[4000]; /* too large for a thread's own cache of chunks */
};

static void serve(void *side)
{
	while (RUNNING) {
		struct request *request = malloc(sizeof(*request));
		for (int i = 0; i < 30000; i++)
			request->steps[side != NULL]++;
		free(request);
		compute(side ? 500000 : 300000);
	}
}

int main(int argc, char **argv)
{
	mallopt(M_ARENA_MAX, 1);
	RUN_PAIR(argv, serve, NULL, serve, argv);
}
