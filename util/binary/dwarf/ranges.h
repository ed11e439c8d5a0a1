/* Finds which of some DWARF entries covers an address. All zeros is an empty index. */
#pragma once

#include "util/base/vec.h"

struct range {
	uint64_t start, end;
	uint64_t value;
};

struct range_index {
	VEC(struct range) ranges;
};

/* Leaves out an empty range, and discarded code. */
void range_index_add(struct range_index *index, struct range range);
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
