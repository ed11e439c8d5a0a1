/*
 * The hash table. A key is a fixed number of 64-bit words; each distinct key gets a dense id, in
 * order of arrival, and a fixed number of value words that start at zero. For a larger value,
 * index a vector by the id. Nothing is ever removed. Look-ups alone may run in parallel.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

constexpr uint32_t KEYMAP_ABSENT = UINT32_MAX;

struct keymap {
	uint32_t key_words, value_words;
	uint32_t len; /* ids run from 0 to len - 1 */
	uint32_t mask;
	uint64_t *slots; /* 0, or the hash above id + 1 */
	uint64_t *rows;	 /* for each id, the key and then the value */
};

#define KEYMAP(keys, values) ((struct keymap){ .key_words = (keys), .value_words = (values) })
/* A key written in place: keymap_add(&map, KEY(pid, address)). */
#define KEY(...) ((const uint64_t[]){ __VA_ARGS__ })

void keymap_release(struct keymap *map);
/* Forgets every key, and keeps the memory. */
void keymap_clear(struct keymap *map);
/* Frees the index. Keys and values can still be had by their ids, but not found or added. */
void keymap_seal(struct keymap *map);
/* The slow half of keymap_add(). */
uint32_t keymap_insert(struct keymap *map, const uint64_t *key, uint32_t hash);

/* Valid until the next key is added. */
static inline uint64_t *keymap_key(const struct keymap *map, uint32_t id)
{
	return map->rows + (size_t)id * (map->key_words + map->value_words);
}

static inline uint64_t *keymap_value(const struct keymap *map, uint32_t id)
{
	return keymap_key(map, id) + map->key_words;
}

/* The first keys, to be read by their ids. It borrows the map's memory. */
static inline struct keymap keymap_prefix(const struct keymap *map, uint32_t len)
{
	return (struct keymap){ map->key_words, map->value_words, len, .rows = map->rows };
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
	unsigned __int128 product =
		(unsigned __int128)(hash ^ word ^ 0x2d358dccaa6c78a5) * 0x9e3779b97f4a7c15;
	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint32_t keymap_hash(const uint64_t *key, uint32_t words)
{
	/* The words are mixed apart from each other, so that the products overlap in the CPU. */
	uint64_t hash = 0;
	for (uint32_t i = 0; i < words; i++)
		hash += hash_mix(i * 0xd6e8feb86659fd93, key[i]);
	return (uint32_t)(hash ^ hash >> 32);
}

static inline uint32_t keymap_probe(const struct keymap *map, const uint64_t *key, uint32_t words,
				    uint32_t hash)
{
	if (!map->slots)
		return KEYMAP_ABSENT;
	for (uint32_t at = hash;; at++) {
		uint64_t slot = map->slots[at & map->mask];
		if (!slot)
			return KEYMAP_ABSENT;
		if (slot >> 32 != hash)
			continue;
		const uint64_t *stored = keymap_key(map, (uint32_t)slot - 1);
		uint64_t difference = 0;
		for (uint32_t i = 0; i < words; i++)
			difference |= stored[i] ^ key[i];
		if (!difference)
			return (uint32_t)slot - 1;
	}
}

/* keymap_add() for a hot loop that knows the key's width at compile time. */
static inline uint32_t keymap_add_sized(struct keymap *map, const uint64_t *key, uint32_t words)
{
	uint32_t hash = keymap_hash(key, words);
	uint32_t id = keymap_probe(map, key, words, hash);
	return id != KEYMAP_ABSENT ? id : keymap_insert(map, key, hash);
}

/* The key's id. A new key gets the old `len`. */
uint32_t keymap_add(struct keymap *map, const uint64_t *key);
/* The key's id, or KEYMAP_ABSENT. */
uint32_t keymap_find(const struct keymap *map, const uint64_t *key);

/*
 * keymap_add() for keys that lie `stride` words apart. Several times faster than one at a time,
 * since their cache misses overlap.
 */
void keymap_add_many(struct keymap *map, const uint64_t *keys, size_t stride, size_t count,
		     uint32_t *ids);

/* The value of a key, which is added if it is new. */
static inline uint64_t *keymap_at(struct keymap *map, const uint64_t *key)
{
	uint32_t id = keymap_add(map, key);
	return keymap_value(map, id);
}
