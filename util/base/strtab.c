#include "util/base/strtab.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint32_t strtab_add(struct strtab *table, const char *string)
{
	size_t length = strlen(string);
	XXH128_hash_t hash = XXH3_128bits(string, length);
	table->ids.key_words = 2;
	uint32_t id = keymap_add(&table->ids, KEY(hash.low64, hash.high64));
	if (id == table->strings.len)
		vec_push(&table->strings, arena_copy(&table->arena, string, length + 1));
	return id;
}

uint32_t strtab_find(const struct strtab *table, const char *string)
{
	XXH128_hash_t hash = XXH3_128bits(string, strlen(string));
	return keymap_find(&table->ids, KEY(hash.low64, hash.high64));
}

const char *strtab_intern(struct strtab *table, const char *string)
{
	uint32_t id = strtab_add(table, string);
	return strtab_string(table, id);
}

void strtab_release(struct strtab *table)
{
	keymap_release(&table->ids);
	vec_release(&table->strings);
	arena_release(&table->arena);
}
