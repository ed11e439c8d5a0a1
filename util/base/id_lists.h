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
	u32_vec by_hint; /* by a largest item: the first list to have it, plus 1 */
};

/* Items should be dense ids themselves, or else have their top bit set. */
uint32_t id_lists_add(struct id_lists *lists, const uint32_t *items, size_t count);
/* The same for lists that lie back to back in `items`. Faster, since their cache misses overlap. */
void id_lists_add_many(struct id_lists *lists, const uint32_t *items, const uint32_t *ends,
		       size_t count, uint32_t *ids);
/* Appends all of `from`, equal lists or not, and releases it. Gives what to add to its ids. */
uint32_t id_lists_move(struct id_lists *lists, struct id_lists *from);
/* Frees what only id_lists_add() needs. A list added later may get a second id. */
void id_lists_seal(struct id_lists *lists);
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
