/* Sorting by an integer in linear time, for lists too long for qsort(). */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct ranked {
	uint64_t key;
	uint64_t value;
};

/* For a few items of any struct: ascending by a member, and stable. */
#define SORT_FEW(items, count, member)                                                             \
	for (size_t next_ = 1; next_ < (count); next_++) {                                         \
		auto item_ = (items)[next_];                                                       \
		size_t at_ = next_;                                                                \
		for (; at_ && (items)[at_ - 1].member > item_.member; at_--)                       \
			(items)[at_] = (items)[at_ - 1];                                           \
		(items)[at_] = item_;                                                              \
	}

/* Ascending by key, and stable. */
void sort_ranked(struct ranked *items, size_t count);

/* Gives each string its place in strcmp() order. Equal strings get the same place. */
void rank_strings(const char *const *strings, size_t count, uint32_t *ranks);
