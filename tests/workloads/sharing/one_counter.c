/* Both threads add to one counter. */
/* Expect: true-sharing total */
#include "pair.h"

struct meter {
	_Atomic long total;
};

static void add(struct meter *meter)
{
	while (RUNNING)
		meter->total++;
}

int main(int argc, char **argv)
{
	struct meter *meter = NEW_ALIGNED(struct meter);
	RUN_PAIR(argv, add, meter, add, meter);
}
