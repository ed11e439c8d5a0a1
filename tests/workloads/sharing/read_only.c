/* Both threads only read. */
/* Expect: silent */
#include "pair.h"

struct settings {
	volatile long width;
	volatile long height;
};

static long area(struct settings *settings)
{
	long sum = 0;
	while (RUNNING)
		sum += settings->width * settings->height;
	return sum;
}

int main(int argc, char **argv)
{
	struct settings *settings = NEW_ALIGNED(struct settings);
	RUN_PAIR(argv, area, settings, area, settings);
}
