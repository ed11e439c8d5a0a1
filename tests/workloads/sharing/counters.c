/* Plain counters in a nested struct. */
/* Expect: false-sharing stats.hits stats.misses */
#include "pair.h"

struct cache {
	long capacity;
	struct {
		volatile long hits;
		volatile long misses;
	} stats;
};

static void hit(struct cache *cache)
{
	while (RUNNING)
		cache->stats.hits++;
}

static void miss(struct cache *cache)
{
	while (RUNNING)
		cache->stats.misses++;
}

int main(int argc, char **argv)
{
	struct cache *cache = NEW_ALIGNED(struct cache);
	RUN_PAIR(argv, hit, cache, miss, cache);
}
