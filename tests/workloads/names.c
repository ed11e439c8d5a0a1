/* Spends its time in functions whose names are easy to get wrong, and in code inlined into them. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

volatile unsigned long total;

static inline __attribute__((always_inline)) void innermost(unsigned long i)
{
	total += i * i;
}

static inline __attribute__((always_inline)) void middle(void)
{
	for (unsigned long i = 0; i < 100000; i++)
		innermost(i);
}

/* As mangled types, these would be "long long restrict", "unsigned char" and "int". */
#define BUSY(name, step)                                                                           \
	static __attribute__((noinline)) void name(void)                                           \
	{                                                                                          \
		middle();                                                                          \
		total += (step);                                                                   \
	}
BUSY(rx, 1)
BUSY(h, 2)
BUSY(i, 3)

int main(int argc, char **argv)
{
	double seconds = argc > 1 ? atof(argv[1]) : 0.06;
	total = strlen(argv[0]);
	while ((double)clock() < seconds * CLOCKS_PER_SEC) {
		rx();
		h();
		i();
	}
	return 0;
}
