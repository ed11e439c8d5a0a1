/* 64 lines that each cost little. */
/* Expect: false-sharing gets puts */
#include "pair.h"

struct bucket {
	_Atomic long gets;
	_Atomic long puts;
	char rest[48];
};

static unsigned long pick(unsigned long *seed)
{
	*seed = *seed * 6364136223846793005 + 1;
	compute(30);
	return *seed >> 58;
}

static void get(struct bucket *buckets)
{
	for (unsigned long seed = 1; RUNNING;)
		buckets[pick(&seed)].gets++;
}

static void put(struct bucket *buckets)
{
	for (unsigned long seed = 2; RUNNING;)
		buckets[pick(&seed)].puts++;
}

int main(int argc, char **argv)
{
	struct bucket *buckets = NEW_ALIGNED(struct bucket);
	RUN_PAIR(argv, get, buckets, put, buckets);
}
