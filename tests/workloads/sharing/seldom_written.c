/* A hot atomic beside a field that is seldom written. */
/* Expect: silent */
#include "pair.h"

struct server {
	_Atomic long requests;
	volatile long epoch;
};

static void serve(struct server *server)
{
	while (RUNNING)
		server->requests++;
}

static void age(struct server *server)
{
	for (long i = 0; RUNNING; i++) {
		compute(1000000);
		server->epoch = i;
	}
}

int main(int argc, char **argv)
{
	struct server *server = NEW_ALIGNED(struct server);
	RUN_PAIR(argv, serve, server, age, server);
}
