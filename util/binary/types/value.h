/*
 * What inference knows of a register's contents: some base, plus an offset, plus unknown multiples
 * of up to two strides. Strides come from indexing and from loops, and must later be explained by
 * arrays. Arithmetic wraps, as the machine's does.
 */
#pragma once

#include "util/binary/types/types.h"

enum value_kind {
	VALUE_UNSET,	  /* no path has given it a value yet */
	VALUE_NUMBER,	  /* no base. With a stride of 1, nothing is known */
	VALUE_DIFFERENCE, /* between two objects: added to one, it gives the other */
	VALUE_OBJECT,	  /* an object of `type` */
	VALUE_GLOBAL,	  /* the binary: the offset is a link-time address */
	VALUE_THREAD,	  /* the thread-local block */
	VALUE_FRAME,	  /* the CFA; or, with a `symbol`, a stack pointer that was realigned */
};

enum {
	VALUE_STRIDES = 2,
	VALUE_WORDS = 4,
};

struct value {
	union {
		const struct data_type *type;
		/* A number with a symbol is exactly factor * symbol + offset. */
		uint64_t factor;
	};
	uint64_t offset;
	uint32_t strides[VALUE_STRIDES]; /* 0 for none; a number with a symbol has only the first */
	uint32_t symbol;		 /* names an unknown; 0 for none */
	uint16_t kind;			 /* enum value_kind */
	uint16_t gap;			 /* enum type_gap: why a number has no type */
};

static_assert(sizeof(struct value) == VALUE_WORDS * sizeof(uint64_t), "values are keys");

static inline struct value value_at(enum value_kind kind, uint64_t offset)
{
	return (struct value){ .kind = kind, .offset = offset };
}

static inline struct value value_unknown(enum type_gap gap)
{
	return (struct value){ .kind = VALUE_NUMBER, .strides = { 1 }, .gap = gap };
}

static inline bool value_is_constant(struct value value)
{
	return value.kind == VALUE_NUMBER && !value.strides[0];
}

static inline bool value_is_null(struct value value)
{
	return value_is_constant(value) && !value.offset;
}

static inline bool value_is_address(struct value value)
{
	return value.kind >= VALUE_OBJECT;
}

/* Whether it moves in whole objects of a size. */
static inline bool value_steps_over(const struct value *value, uint64_t size)
{
	return size && ((value->strides[0] && value->strides[0] % size == 0) ||
			(value->strides[1] && value->strides[1] % size == 0));
}

static inline uint64_t distance(uint64_t a, uint64_t b)
{
	return MIN(a - b, b - a);
}

/* A pointer to a type, which may be void. */
struct value value_object(const struct data_type *type, uint64_t offset);
void value_add_stride(struct value *value, uint64_t stride);
void value_add_strides(struct value *value, struct value from);

struct value value_add(struct value a, struct value b);
struct value value_subtract(struct value a, struct value b);
struct value value_scale(struct value value, uint64_t factor);
struct value value_multiply(struct value a, struct value b);
struct value value_and(struct value value, uint64_t mask);
struct value value_or(struct value value, uint64_t bits);
