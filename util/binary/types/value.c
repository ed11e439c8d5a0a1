#include "util/binary/types/value.h"

static uint64_t gcd(uint64_t a, uint64_t b)
{
	while (b) {
		uint64_t rest = a % b;
		a = b;
		b = rest;
	}
	return a;
}

static uint64_t lowest_bit(uint64_t bits)
{
	return bits & -bits;
}

struct value value_object(const struct data_type *type, uint64_t offset)
{
	if (type->kind == TYPE_VOID)
		return value_unknown(GAP_VOID_POINTER);
	return (struct value){ .kind = VALUE_OBJECT, .type = type, .offset = offset };
}

void value_add_stride(struct value *value, uint64_t stride)
{
	uint32_t *strides = value->strides;
	if (!stride)
		return;
	if (stride > UINT32_MAX)
		stride = 1;
	if (!strides[0]) {
		strides[0] = stride;
		return;
	}
	/* An address keeps a multiple of its other stride, as a sign that its object is in an
	 * array. */
	bool keeps_multiple = value->kind != VALUE_NUMBER;
	if (stride == strides[0] || (strides[1] && stride % strides[1] == 0) ||
	    (stride % strides[0] == 0 && (strides[1] || !keeps_multiple)))
		return;
	uint32_t other = gcd(strides[1], stride);
	uint32_t low = MIN(strides[0], other), high = MAX(strides[0], other);
	strides[0] = low;
	strides[1] = high % low || (keeps_multiple && high != low) ? high : 0;
}

void value_add_strides(struct value *value, struct value from)
{
	for (int i = 0; i < VALUE_STRIDES; i++)
		value_add_stride(value, from.strides[i]);
}

static struct value with_factor(struct value number, uint64_t factor)
{
	uint64_t stride = distance(factor, 0);
	number.factor = factor;
	number.strides[0] = stride > UINT32_MAX ? 1 : stride;
	number.symbol = factor ? number.symbol : 0;
	return number;
}

static struct value add_numbers(struct value a, struct value b)
{
	a.offset += b.offset;
	if (value_is_constant(b))
		return a;
	if (value_is_constant(a)) {
		b.offset = a.offset;
		return b;
	}
	if (a.symbol && a.symbol == b.symbol)
		return with_factor(a, a.factor + b.factor);
	/* If the sum is an address, the operand that was not scaled was the pointer. */
	a.gap = a.strides[0] == 1 && a.gap != GAP_NO_VARIABLE ? a.gap : b.gap;
	a.symbol = a.factor = 0;
	value_add_strides(&a, b);
	return a;
}

struct value value_add(struct value a, struct value b)
{
	if (a.kind == VALUE_UNSET || b.kind == VALUE_UNSET)
		return value_at(VALUE_UNSET, 0);
	if (a.kind == VALUE_NUMBER && b.kind == VALUE_NUMBER)
		return add_numbers(a, b);
	if (a.kind == VALUE_NUMBER)
		return value_add(b, a);
	if (b.kind == VALUE_NUMBER) {
		a.offset += b.offset;
		value_add_strides(&a, b);
		return a;
	}
	return value_unknown(GAP_NO_VARIABLE);
}

struct value value_subtract(struct value a, struct value b)
{
	if (!value_is_address(b))
		return value_add(a, value_scale(b, -1));
	if (a.kind == VALUE_UNSET)
		return a;
	if (a.kind != VALUE_OBJECT || b.kind != VALUE_OBJECT || a.type->id != b.type->id)
		return value_at(VALUE_DIFFERENCE, 0);
	struct value number = value_unknown(GAP_NO_VARIABLE);
	number.offset = a.offset - b.offset;
	number.strides[0] = a.type->size && a.type->size <= UINT32_MAX ? a.type->size : 1;
	value_add_strides(&number, a);
	value_add_strides(&number, b);
	return number;
}

struct value value_scale(struct value value, uint64_t factor)
{
	if (factor == 1 || value.kind == VALUE_UNSET)
		return value;
	if (value.kind != VALUE_NUMBER && factor == UINT64_MAX)
		return value_at(VALUE_DIFFERENCE, 0);
	if (value.kind != VALUE_NUMBER)
		value = value_unknown(GAP_NO_VARIABLE);
	value.offset *= factor;
	if (value.symbol)
		return with_factor(value, value.factor * factor);
	struct value scaled = value_at(VALUE_NUMBER, value.offset);
	scaled.gap = value.gap;
	for (int i = 0; i < VALUE_STRIDES; i++)
		value_add_stride(&scaled, distance(value.strides[i] * factor, 0));
	return scaled;
}

struct value value_multiply(struct value a, struct value b)
{
	if (value_is_constant(b))
		return value_scale(a, b.offset);
	return value_is_constant(a) ? value_scale(b, a.offset) : value_unknown(GAP_NO_VARIABLE);
}

struct value value_and(struct value value, uint64_t mask)
{
	if (value.kind == VALUE_UNSET)
		return value;
	if (value_is_constant(value) || !mask)
		return value_at(VALUE_NUMBER, value.offset & mask);
	/* Clearing the bits that a pointer's alignment leaves free removes a tag. */
	if (value.kind == VALUE_OBJECT && ~mask < value.type->alignment && !value.strides[0]) {
		value.offset &= mask;
		return value;
	}
	struct value number = value_unknown(GAP_NO_VARIABLE);
	return value_scale(number, lowest_bit(mask));
}

struct value value_or(struct value value, uint64_t bits)
{
	if (value_is_constant(value))
		return value_at(VALUE_NUMBER, value.offset | bits);
	/* Compilers write an addition this way when they know that it cannot carry. */
	uint64_t room = value.kind == VALUE_NUMBER ? lowest_bit(value.strides[0] | value.strides[1])
			: value.kind == VALUE_OBJECT ? value.type->alignment
						     : 4096;
	if (bits >= room || (value.kind == VALUE_NUMBER && value.offset & bits))
		return value_unknown(GAP_NO_VARIABLE);
	return value_add(value, value_at(VALUE_NUMBER, bits));
}
