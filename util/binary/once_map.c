#include "util/binary/once_map.h"

#include "util/base/alloc.h"

struct once_map *once_map_create(uint32_t key_words, void (*destroy)(void *value))
{
	struct once_map map = { .slots = KEYMAP(key_words, 1), .destroy = destroy };
	return xmemdup(&map, sizeof(map));
}

void once_map_destroy(struct once_map *map)
{
	for (uint32_t id = 0; id < map->slots.len; id++) {
		const struct once_slot *slot = (struct once_slot *)*keymap_value(&map->slots, id);
		if (slot->value)
			map->destroy(slot->value);
	}
	keymap_release(&map->slots);
	arena_release(&map->arena);
	free(map);
}

struct once_slot *once_map_slot(struct once_map *map, const uint64_t *key)
{
	HOLD(&map->lock);
	uint64_t *slot = keymap_at(&map->slots, key);
	if (!*slot)
		*slot = (uintptr_t)arena_new(&map->arena, struct once_slot);
	return (struct once_slot *)*slot;
}
