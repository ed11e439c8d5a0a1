#include "util/base/sort.h"

#include <string.h>

#include "util/base/vec.h"

enum {
	DIGIT_BITS = 8,
	DIGITS = 1 << DIGIT_BITS,
	FEW = 32,
};

static void scatter(const struct ranked *from, struct ranked *to, size_t count, unsigned int shift)
{
	size_t next[DIGITS] = {};
	for (size_t i = 0; i < count; i++)
		next[(from[i].key >> shift) % DIGITS]++;
	for (size_t digit = 0, start = 0; digit < DIGITS; digit++) {
		size_t size = next[digit];
		next[digit] = start;
		start += size;
	}
	for (size_t i = 0; i < count; i++)
		to[next[(from[i].key >> shift) % DIGITS]++] = from[i];
}

void sort_ranked(struct ranked *items, size_t count)
{
	if (count <= FEW) {
		SORT_FEW(items, count, key);
		return;
	}
	uint64_t varying = 0;
	size_t descents = 0;
	for (size_t i = 1; i < count; i++) {
		varying |= items[i].key ^ items[0].key;
		descents += items[i].key < items[i - 1].key;
	}
	if (!descents)
		return;

	AUTO_FREE struct ranked *spare = xreallocarray(nullptr, count, sizeof(*spare));
	struct ranked *from = items, *to = spare;
	while (varying) {
		unsigned int shift = __builtin_ctzll(varying);
		scatter(from, to, count, shift);
		varying &= ~((uint64_t)(DIGITS - 1) << shift);
		struct ranked *sorted = to;
		to = from;
		from = sorted;
	}
	if (from != items)
		memcpy(items, from, count * sizeof(*items));
}

/* The next bytes of a string, as a number that orders like them. */
static uint64_t prefix_key(const char *string)
{
	uint64_t key = 0;
	for (int shift = 56; shift >= 0 && *string; shift -= 8)
		key |= (uint64_t)(unsigned char)*string++ << shift;
	return key;
}

/* Strings that agree in their first `depth` bytes. */
struct run {
	size_t start, count, depth;
};

void rank_strings(const char *const *strings, size_t count, uint32_t *ranks)
{
	AUTO_FREE struct ranked *items = xreallocarray(nullptr, count, sizeof(*items));
	for (size_t i = 0; i < count; i++)
		items[i].value = i;
	AUTO_VEC VEC(struct run) runs = {};
	vec_push(&runs, (struct run){ 0, count, 0 });
	while (runs.len) {
		struct run run = runs.at[--runs.len];
		size_t end = run.start + run.count;
		for (size_t i = run.start; i < end; i++)
			items[i].key = prefix_key(strings[items[i].value] + run.depth);
		sort_ranked(items + run.start, run.count);
		for (size_t first = run.start, next = first; first < end; first = next) {
			while (next < end && items[next].key == items[first].key)
				ranks[items[next++].value] = first;
			if (next - first > 1 && items[first].key & 0xff)
				vec_push(&runs, (struct run){ first, next - first, run.depth + 8 });
		}
	}
}
