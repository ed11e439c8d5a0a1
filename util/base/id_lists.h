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
	struct keymap ids; /* from a 128-bit hash to a start and a length in `items` */
	u32_vec items;
};

uint32_t id_lists_add(struct id_lists *lists, const uint32_t *items, size_t count);
void id_lists_release(struct id_lists *lists);

static inline uint32_t id_lists_count(const struct id_lists *lists)
{
	return lists->ids.len;
}

/* Valid until the next list is added. */
static inline struct id_list id_lists_get(const struct id_lists *lists, uint32_t id)
{
	uint64_t range = *keymap_value(&lists->ids, id);
	return (struct id_list){ lists->items.at + (range >> 24), range & 0xffffff };
}
