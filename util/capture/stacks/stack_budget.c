#include "util/capture/stacks/stack_budget.h"

#include "util/capture/stacks/call_graph.h"

enum {
	KIB = 1 << 10,
	MIB = 1 << 20,
	LEAST_RATE = 125,
	RING_MILLISECONDS = 120,
	SAMPLE_OVERHEAD = 512, /* registers, and a usual kernel chain */
};

static uint64_t safe_rate(size_t ring, size_t bytes)
{
	return ring / (bytes + SAMPLE_OVERHEAD) * 1000 / RING_MILLISECONDS;
}

uint32_t stack_budget_copy(size_t ring, uint64_t rate)
{
	if (safe_rate(ring, MOST_STACK_BYTES) >= (rate ?: 1000) && ring >= MIB)
		return MOST_STACK_BYTES;
	return MIN(32 * KIB, ring / 8);
}

uint64_t stack_budget_rate(size_t ring, size_t bytes)
{
	uint64_t rate = 4000, safe = safe_rate(ring, bytes);
	while (rate > safe && rate > LEAST_RATE)
		rate /= 2;
	return rate;
}

/*
 * Short rounds leave most of the ring free, and let the unwinder open a process's binaries while
 * it still runs.
 */
uint32_t stack_budget_watermark(size_t ring)
{
	return ring / 16;
}
