/* Interned lists of ids, such as stacks: equal lists get one dense id. All zeros is an empty set.
 */
#pragma once

#include "util/base/keymap.h"
#include "util/base/vec.h"

struct id_list {
	const uint32_t *at;
	uint32_t len;
};

struct id_lists {
	u32_vec items;
	u64_vec ends; /* by id, in `items` */
	struct keymap by_hash;
	u32_vec by_hint; /* an id plus 1 */
};

uint32_t id_lists_add(struct id_lists *lists, const uint32_t *items, size_t count);

/*
 * The same without hashing, for the first list to come with its hint. A hint is a small number that
 * is equal for equal lists and seldom for others. Use one of the two functions for a set.
 */
uint32_t id_lists_add_hinted(struct id_lists *lists, const uint32_t *items, size_t count,
			     uint32_t hint);
void id_lists_release(struct id_lists *lists);

static inline uint32_t id_lists_count(const struct id_lists *lists)
{
	return lists->ends.len;
}

/* Valid until the next list is added. */
static inline struct id_list id_lists_get(const struct id_lists *lists, uint32_t id)
{
	uint64_t start = id ? lists->ends.at[id - 1] : 0;
	return (struct id_list){ lists->items.at + start, lists->ends.at[id] - start };
}
