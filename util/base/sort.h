/* Sorting by an integer in linear time, for lists too long for qsort(). */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct ranked {
	uint64_t key;
	uint64_t value;
};

/* Ascending by key, and stable. */
void sort_ranked(struct ranked *items, size_t count);

/* Gives each string its place in strcmp() order. Equal strings get the same place. */
void rank_strings(const char *const *strings, size_t count, uint32_t *ranks);
