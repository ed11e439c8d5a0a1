/* Reorders a struct's members so that its hot fields take fewer cache lines. */
#pragma once

#include "util/analysis/data_types/heat.h"

struct advised_member {
	const struct type_member *member;
	uint64_t offset; /* where the compiler will put it */
	uint8_t bit_offset;
	bool is_hot;
};

struct layout_advice {
	VEC(struct advised_member) members; /* all of them, in the new order */
	uint64_t size;
	uint64_t hot_lines_before, hot_lines_after;
};

/* null if no order that was tried saves a line. `heat` must have been laid out. */
struct layout_advice *layout_advise(const struct heat_type *heat, uint32_t line_size);
void layout_advice_free(struct layout_advice *advice);

/* Whether every object of the type starts on a line border, so that its lines are the cache's. */
static inline bool type_starts_line(const struct data_type *type, uint32_t line_size)
{
	return type->alignment >= line_size;
}
