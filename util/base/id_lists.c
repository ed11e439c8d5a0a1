#include "util/base/id_lists.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
	LARGEST_HINT = 1 << 26,
};

static uint32_t append(struct id_lists *lists, const uint32_t *items, size_t count)
{
	vec_reserve(&lists->items, 1);
	vec_append(&lists->items, items, count);
	vec_push(&lists->ends, lists->items.len);
	return lists->ends.len - 1;
}

/* A list is known by 96 bits of its hash: the key, and the 32 that the map keeps beside it. */
static uint32_t add_hashed(struct id_lists *lists, const uint32_t *items, size_t count)
{
	XXH128_hash_t hash = XXH3_128bits(items, count * sizeof(*items));
	struct keymap *map = &lists->by_hash;
	map->key_words = map->value_words = 1;
	uint32_t entry = keymap_probe(map, &hash.low64, 1, hash.high64);
	if (entry != KEYMAP_ABSENT)
		return *keymap_value(map, entry);
	entry = keymap_insert(map, &hash.low64, hash.high64);
	return *keymap_value(map, entry) = append(lists, items, count);
}

/* Most new lists come with an item that is new too, and so the largest. Those need no hashing. */
static uint32_t hint_of(struct id_lists *lists, const uint32_t *items, size_t count)
{
	uint32_t hint = 0;
	for (size_t i = 0; i < count; i++)
		hint = items[i] < LARGEST_HINT ? MAX(hint, items[i]) : hint;
	if (hint >= lists->by_hint.len)
		vec_resize(&lists->by_hint, hint + 1);
	return hint;
}

static uint32_t add_hinted(struct id_lists *lists, const uint32_t *items, size_t count,
			   uint32_t hint)
{
	uint32_t *first = &lists->by_hint.at[hint];
	if (!*first) {
		*first = append(lists, items, count) + 1;
		return *first - 1;
	}
	struct id_list list = id_lists_get(lists, *first - 1);
	if (list.len == count && (!count || !memcmp(list.at, items, count * sizeof(*items))))
		return *first - 1;
	return add_hashed(lists, items, count);
}

uint32_t id_lists_add(struct id_lists *lists, const uint32_t *items, size_t count)
{
	return add_hinted(lists, items, count, hint_of(lists, items, count));
}

void id_lists_add_many(struct id_lists *lists, const uint32_t *items, const uint32_t *ends,
		       size_t count, uint32_t *ids)
{
	uint32_t *hints = ids;
	for (size_t i = 0, start = 0; i < count; start = ends[i++]) {
		hints[i] = hint_of(lists, items + start, ends[i] - start);
		__builtin_prefetch(&lists->by_hint.at[hints[i]]);
	}
	for (size_t i = 0; i < count; i++) {
		uint32_t first = lists->by_hint.at[hints[i]];
		if (first)
			__builtin_prefetch(id_lists_get(lists, first - 1).at);
	}
	for (size_t i = 0, start = 0; i < count; start = ends[i++])
		ids[i] = add_hinted(lists, items + start, ends[i] - start, hints[i]);
}

uint32_t id_lists_move(struct id_lists *lists, struct id_lists *from)
{
	uint32_t first = id_lists_count(lists);
	if (!first) {
		id_lists_release(lists);
		id_lists_seal(from);
		*lists = *from;
		*from = (struct id_lists){};
		return 0;
	}
	vec_for_each(end, &from->ends)
		vec_push(&lists->ends, lists->items.len + *end);
	vec_reserve(&lists->items, 1);
	vec_append(&lists->items, from->items.at, from->items.len);
	id_lists_release(from);
	return first;
}

void id_lists_seal(struct id_lists *lists)
{
	keymap_release(&lists->by_hash);
	vec_release(&lists->by_hint);
}

void id_lists_release(struct id_lists *lists)
{
	vec_release(&lists->items);
	vec_release(&lists->ends);
	id_lists_seal(lists);
}
