/*
 * Interned strings: equal strings get one dense id and one address, which lasts as long as the
 * table. All zeros is an empty table. One thread at a time may add.
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/keymap.h"
#include "util/base/vec.h"

struct strtab {
	struct keymap ids;  /* by 128-bit hash */
	string_vec strings; /* by id */
	struct arena arena;
};

uint32_t strtab_add(struct strtab *table, const char *string);
/* The string's id, or KEYMAP_ABSENT. */
uint32_t strtab_find(const struct strtab *table, const char *string);
/* The table's copy of the string. */
const char *strtab_intern(struct strtab *table, const char *string);
void strtab_release(struct strtab *table);

static inline const char *strtab_string(const struct strtab *table, uint32_t id)
{
	return table->strings.at[id];
}
