#include "util/base/id_lists.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint32_t id_lists_add(struct id_lists *lists, const uint32_t *items, size_t count)
{
	XXH128_hash_t hash = XXH3_128bits(items, count * sizeof(*items));
	lists->ids.key_words = 2;
	lists->ids.value_words = 1;
	uint32_t known = lists->ids.len;
	uint32_t id = keymap_add_sized(&lists->ids, KEY(hash.low64, hash.high64), 2);
	if (id == known) {
		*keymap_value(&lists->ids, id) = (uint64_t)lists->items.len << 24 | count;
		vec_reserve(&lists->items, 1);
		vec_append(&lists->items, items, count);
	}
	return id;
}

void id_lists_release(struct id_lists *lists)
{
	keymap_release(&lists->ids);
	vec_release(&lists->items);
}
