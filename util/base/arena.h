/* Many small allocations that are released together. All zeros is an empty arena. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct arena {
	struct arena_block *blocks;
	uint8_t *next;
	size_t left;
	size_t total;
};

/* Zeroed, and aligned for a uint64_t. */
void *arena_alloc(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_strndup(struct arena *arena, const char *string, size_t length);
char *arena_strdup(struct arena *arena, const char *string);
void arena_release(struct arena *arena);

#define arena_new(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
