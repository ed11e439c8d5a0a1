/*
 * Where the places of a function differ only by their offset, one text serves them all. There are
 * far fewer functions than places, so these texts stay in the CPU's cache. One worker owns each
 * set.
 */
#pragma once

#include "util/view/script/place_text.h"

enum {
	TEXT_BLOCK = 32,
	RANGE_BITS = 8, /* a range lies within an aligned block of this many address bits */
	RANGE_SET_BITS = 13,
	RANGE_WAYS = 2,
};

struct function_text {
	uint32_t name_size, rest_size; /* what comes before the offset, and after it */
	bool has_offset;	       /* false for addresses that no function has */
	char bytes[];		       /* with TEXT_BLOCK bytes of slack */
};

/* Addresses that have one answer. */
struct function_range {
	uint64_t start;
	const struct function_text *text; /* null if each place needs its own */
	layout_id layout;
	uint32_t style;
	uint32_t size;
	uint32_t symbol_offset; /* of `start` */
};

struct function_texts {
	struct place_texts *places;
	struct keymap texts; /* by symbol, binary and style */
	struct function_range *ranges;
	struct function_range unmapped;
};

/* The texts are made by the renderer of `places`, and last as long as it does. */
void function_texts_init(struct function_texts *texts, struct place_texts *places);
void function_texts_release(struct function_texts *texts);

/* The slow half of function_range(). */
const struct function_range *function_range_find(struct function_texts *texts,
						 struct scanner *scanner, uint64_t address,
						 unsigned int mode, uint32_t style);

static inline struct function_range *function_range_set(const struct function_texts *texts,
							uint64_t address, layout_id layout)
{
	uint64_t hash = ((address >> RANGE_BITS) + ((uint64_t)layout << 24)) * 0x9e3779b97f4a7c15;
	return &texts->ranges[(hash >> (64 - RANGE_SET_BITS)) * RANGE_WAYS];
}

static inline void function_range_prefetch(const struct function_texts *texts,
					   const struct scanner *scanner, uint64_t address,
					   unsigned int mode)
{
	__builtin_prefetch(function_range_set(texts, address, task_layout(scanner->task, mode)));
}

/* Valid until the next call. The style has FIELD_SYM, and neither dsoff nor srcline. */
static inline const struct function_range *function_range(struct function_texts *texts,
							  struct scanner *scanner, uint64_t address,
							  unsigned int mode, uint32_t style)
{
	layout_id layout = task_layout(scanner->task, mode);
	const struct function_range *set = function_range_set(texts, address, layout);
	for (const struct function_range *range = set; range < set + RANGE_WAYS; range++) {
		if (address - range->start < range->size && range->layout == layout &&
		    range->style == style)
			return range;
	}
	return function_range_find(texts, scanner, address, mode, style);
}
