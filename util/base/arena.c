#include "util/base/arena.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/base/alloc.h"

enum {
	SMALLEST_BLOCK = 256,
	LARGEST_BLOCK = 256 * 1024,
};

struct arena_block {
	struct arena_block *previous;
	uint8_t bytes[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
	size = roundup(size ?: 1, sizeof(uint64_t));
	if (size > arena->left) {
		size_t usual = MIN(MAX(arena->total, SMALLEST_BLOCK), LARGEST_BLOCK);
		arena->left = MAX(size, usual);
		struct arena_block *block = xcalloc(1, sizeof(*block) + arena->left);
		block->previous = arena->blocks;
		arena->blocks = block;
		arena->next = block->bytes;
		arena->total += arena->left;
	}
	arena->next += size;
	arena->left -= size;
	return arena->next - size;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
	void *copy = arena_alloc(arena, size);
	return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_strndup(struct arena *arena, const char *string, size_t length)
{
	length = strnlen(string, length);
	return memcpy(arena_alloc(arena, length + 1), string, length);
}

char *arena_strdup(struct arena *arena, const char *string)
{
	return arena_copy(arena, string, strlen(string) + 1);
}

void arena_release(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;
		arena->blocks = block->previous;
		free(block);
	}
	*arena = (struct arena){};
}
