/*
 * Lists of numbers with a weight, such as stacks. Sorting them adds up those that are equal, and
 * gives an order that does not depend on which worker saw which sample. All zeros is empty.
 */
#pragma once

#include "util/base/vec.h"

struct chain {
	uint64_t first; /* in `items` */
	uint32_t len;
	uint64_t samples, period;
};

struct chains {
	struct chain *at;
	size_t len, cap;
	u32_vec items;
	size_t closed; /* the items that belong to a chain */
};

/* Makes a chain of the items that were pushed since the last. */
void chains_close(struct chains *chains, uint64_t samples, uint64_t period);
/* As words in a dictionary. */
void chains_sort(struct chains *chains);
void chains_release(struct chains *chains);

static inline const uint32_t *chain_items(const struct chains *chains, const struct chain *chain)
{
	return chains->items.at + chain->first;
}
