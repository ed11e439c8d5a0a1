/* One hot line among much other work. */
/* Expect: false-sharing parsed written */
#include "pair.h"

struct progress {
	_Atomic long parsed;
	_Atomic long written;
};

static NOINLINE long work(long *table, long seed)
{
	for (int i = 0; i < 40; i++) {
		seed = seed * 6364136223846793005 + 1;
		table[seed >> 40 & 1023] += seed;
	}
	return seed;
}

static void parse(struct progress *progress)
{
	long *table = NEW_ALIGNED(long);
	for (long seed = 1; RUNNING; progress->parsed++)
		seed = work(table, seed);
}

static void write_out(struct progress *progress)
{
	long *table = NEW_ALIGNED(long);
	for (long seed = 2; RUNNING; progress->written++)
		seed = work(table, seed);
}

int main(int argc, char **argv)
{
	struct progress *progress = NEW_ALIGNED(struct progress);
	RUN_PAIR(argv, parse, progress, write_out, progress);
}
