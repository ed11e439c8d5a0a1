/* Finds which of some DWARF entries covers an address. All zeros is an empty index. */
#pragma once

#include <elfutils/libdw.h>

#include "util/base/vec.h"

struct range {
	uint64_t start, end;
	uint64_t value;
};

struct range_index {
	VEC(struct range) ranges;
};

/* Gives the number of ranges added. */
size_t range_index_add_entry(struct range_index *index, Dwarf_Die *entry, uint64_t value);
/* Call after the last addition. Where ranges overlap, the first to start keeps the overlap. */
void range_index_finish(struct range_index *index);
/* The same, but the last to be added keeps it: a child, if entries were added in their order. */
void range_index_finish_nested(struct range_index *index);
const struct range *range_index_find(const struct range_index *index, uint64_t address);
void range_index_release(struct range_index *index);

/* A linker moves the debug information of code that it discards to one of these addresses. */
static inline bool is_discarded_code(uint64_t start)
{
	return start <= 1 || start >= UINT64_MAX - 1;
}
