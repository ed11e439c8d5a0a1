/* Each step waits for a `far` that misses the cache, and then reads a `near` that does not. */
#include <stdlib.h>
#include <time.h>

enum {
	NODES = 1 << 18,
};

struct far {
	char before[128];
	struct far *next;
};

struct near {
	volatile long step;
};

__attribute__((noinline)) static struct far *chase(struct far *far, struct near *near)
{
	for (int i = 0; i < NODES; i++) {
		far = far->next;
		(void)near->step;
	}
	return far;
}

int main(void)
{
	struct far *nodes = calloc(NODES, sizeof(*nodes)), *at = nodes;
	struct near *near = calloc(1, sizeof(*near));
	/* A congruence with a full period visits every node, in an order that no prefetcher sees.
	 */
	for (unsigned long i = 0; i < NODES; i++)
		nodes[i].next = &nodes[(i * 1664525 + 1013904223) % NODES];
	for (clock_t end = clock() + CLOCKS_PER_SEC / 3; clock() < end;)
		at = chase(at, near);
	return !at;
}
