#include "util/base/keymap.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/base/alloc.h"
#include "util/base/scope.h"

enum {
	FIRST_SLOTS = 16,
	MIDDLING_SLOTS = 1 << 15,
	LARGE_SLOTS = 1 << 19,
	KEYS_IN_FLIGHT = 32,
};

static void place(struct keymap *map, uint64_t slot)
{
	uint32_t at = slot >> 32;
	while (map->slots[at & map->mask])
		at++;
	map->slots[at & map->mask] = slot;
}

/* At most half of the slots are in use. */
static void grow(struct keymap *map)
{
	uint64_t *old = map->slots;
	size_t old_count = old ? (size_t)map->mask + 1 : 0;
	/* A middling table skips a size: to grow costs more than its room does. */
	size_t factor = old_count >= MIDDLING_SLOTS && old_count < LARGE_SLOTS ? 4 : 2;
	size_t count = old ? factor * old_count : FIRST_SLOTS;
	if (count > UINT32_MAX)
		out_of_memory();
	/* Not calloc(): a fresh page that is read before it is written faults twice. */
	map->slots = xreallocarray(nullptr, count, sizeof(*map->slots));
	memset(map->slots, 0, count * sizeof(*map->slots));
	map->mask = count - 1;
	for (size_t i = 0; i < old_count; i++)
		if (old[i])
			place(map, old[i]);
	free(old);
	map->rows = xreallocarray(map->rows, count / 2,
				  (map->key_words + map->value_words) * sizeof(*map->rows));
}

uint32_t keymap_insert(struct keymap *map, const uint64_t *key, uint32_t hash)
{
	if (!map->slots || map->len > map->mask / 2)
		grow(map);
	uint32_t id = map->len++;
	place(map, (uint64_t)hash << 32 | (id + 1));
	memcpy(keymap_key(map, id), key, map->key_words * sizeof(*key));
	memset(keymap_value(map, id), 0, map->value_words * sizeof(*key));
	return id;
}

uint32_t keymap_add(struct keymap *map, const uint64_t *key)
{
	return keymap_add_sized(map, key, map->key_words);
}

[[gnu::always_inline]] static inline void add_few(struct keymap *map, const uint64_t *keys,
						  size_t stride, size_t count, uint32_t *ids,
						  uint32_t words)
{
	uint32_t hashes[KEYS_IN_FLIGHT];
	for (size_t i = 0; i < count; i++) {
		hashes[i] = keymap_hash(keys + i * stride, words);
		__builtin_prefetch(&map->slots[hashes[i] & map->mask]);
	}
	for (size_t i = 0; i < count; i++) {
		uint32_t after = map->slots[hashes[i] & map->mask];
		const uint64_t *row = keymap_key(map, after - !!after);
		__builtin_prefetch(row);
		__builtin_prefetch(row + words);
	}
	for (size_t i = 0; i < count; i++) {
		ids[i] = keymap_probe(map, keys + i * stride, words, hashes[i]);
		if (ids[i] == KEYMAP_ABSENT)
			ids[i] = keymap_insert(map, keys + i * stride, hashes[i]);
	}
}

void keymap_add_many(struct keymap *map, const uint64_t *keys, size_t stride, size_t count,
		     uint32_t *ids)
{
	if (!map->slots)
		grow(map);
	for (size_t done = 0; done < count; done += KEYS_IN_FLIGHT) {
		size_t few = MIN(count - done, KEYS_IN_FLIGHT);
		/* The usual widths get loops of known length. */
		if (map->key_words == 1)
			add_few(map, keys + done * stride, stride, few, ids + done, 1);
		else if (map->key_words == 2)
			add_few(map, keys + done * stride, stride, few, ids + done, 2);
		else if (map->key_words == 4)
			add_few(map, keys + done * stride, stride, few, ids + done, 4);
		else
			add_few(map, keys + done * stride, stride, few, ids + done, map->key_words);
	}
}

uint32_t keymap_find(const struct keymap *map, const uint64_t *key)
{
	return keymap_probe(map, key, map->key_words, keymap_hash(key, map->key_words));
}

void keymap_clear(struct keymap *map)
{
	if (map->slots)
		memset(map->slots, 0, ((size_t)map->mask + 1) * sizeof(*map->slots));
	map->len = 0;
}

void keymap_seal(struct keymap *map)
{
	free(STEAL(map->slots));
}

void keymap_release(struct keymap *map)
{
	free(map->slots);
	free(map->rows);
	*map = KEYMAP(map->key_words, map->value_words);
}
