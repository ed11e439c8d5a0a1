/*
 * Goes from a code address straight to a number that its user gave it, with one cache miss where
 * finding its place takes several. Each worker has its own.
 */
#pragma once

#include "util/profile/scan.h"

enum {
	ADDRESS_CACHE_BITS = 15,
};

struct cached_address {
	uint64_t address;
	uint32_t setting; /* 0 for what is never found */
	uint32_t id;
};

/* All zeros is an empty one. */
struct address_cache {
	struct cached_address slots[1 << ADDRESS_CACHE_BITS];
};

struct address_lookup {
	struct cached_address *slot;
	uint64_t address;
	uint32_t setting;
	bool found; /* the slot has the address's id */
};

/* An address has one id with `variant` and another without. */
static inline struct address_lookup address_cache_find(struct address_cache *cache,
						       const struct scanner *scanner,
						       uint64_t address, unsigned int mode,
						       bool variant)
{
	bool is_kernel = mode == PERF_RECORD_MISC_KERNEL;
	layout_id layout = task_layout(scanner->task, mode);
	uint32_t setting = layout << 3 | is_kernel << 2 | variant << 1 | 1;
	bool usual = (is_kernel || mode == PERF_RECORD_MISC_USER) && setting >> 3 == layout;
	uint64_t hash = (address + ((uint64_t)setting << 24)) * 0x9e3779b97f4a7c15;
	struct cached_address *slot = &cache->slots[hash >> (64 - ADDRESS_CACHE_BITS)];
	return (struct address_lookup){ slot, address, usual ? setting : 0,
					usual && slot->address == address &&
						slot->setting == setting };
}

/* JIT code is replaced with no change of layout, so it is never found again. */
static inline void address_cache_keep(struct address_lookup lookup, const struct dso *dso,
				      uint32_t id)
{
	*lookup.slot = (struct cached_address){ lookup.address,
						dso->kind == BINARY_JIT ? 0 : lookup.setting, id };
}
