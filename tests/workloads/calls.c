/* A known call graph with recursion. argv[1] scales the work. */
#include <stdlib.h>

#define SPIN(rounds)                                                                               \
	for (volatile int i = 0; i < (rounds);)                                                    \
	i++

static void leaf(int rounds)
{
	SPIN(rounds);
}

static void recurse(int depth)
{
	if (depth)
		recurse(depth - 1);
	else
		leaf(30000);
	SPIN(3000);
}

static void left(void)
{
	leaf(40000);
	SPIN(20000);
}

static void right(void)
{
	leaf(10000);
	recurse(3);
	SPIN(10000);
}

int main(int argc, char **argv)
{
	for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1000; rounds > 0; rounds--) {
		left();
		right();
	}
	return 0;
}
