/* Each thread has its own element of an array. */
/* Expect: false-sharing count */
#include "pair.h"

struct slot {
	_Atomic long count;
	long spare;
};

alignas(64) static struct slot slots[4];

static void tally(struct slot *slot)
{
	while (RUNNING)
		slot->count++;
}

int main(int argc, char **argv)
{
	RUN_PAIR(argv, tally, &slots[0], tally, &slots[1]);
}
