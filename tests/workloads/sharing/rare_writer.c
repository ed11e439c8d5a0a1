/* A rare writer beside a hot reader. */
/* Expect: false-sharing mask updates */
#include "pair.h"

struct table {
	volatile long mask;
	volatile long updates;
};

static long look_up(struct table *table)
{
	long sum = 0;
	while (RUNNING)
		sum += table->mask;
	return sum;
}

static void update(struct table *table)
{
	for (long i = 0; RUNNING; i++) {
		compute(500);
		table->updates = i;
	}
}

int main(int argc, char **argv)
{
	struct table *table = NEW_ALIGNED(struct table);
	RUN_PAIR(argv, look_up, table, update, table);
}
