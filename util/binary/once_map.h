/* Things that are made once for each key, by whichever thread first needs them. */
#pragma once

#include "util/base/arena.h"
#include "util/base/keymap.h"
#include "util/base/workers.h"

struct once_slot {
	struct once made;
	void *value;
};

struct once_map {
	pthread_mutex_t lock;
	struct keymap slots;
	struct arena arena;
	void (*destroy)(void *value);
};

/* `destroy` is not called for null. */
struct once_map *once_map_create(uint32_t key_words, void (*destroy)(void *value));
void once_map_destroy(struct once_map *map);

/* It lasts as long as the map. Set its value between once_begin() and once_end(). */
struct once_slot *once_map_slot(struct once_map *map, const uint64_t *key);
