#include "util/binary/types/merge.h"

enum {
	PAGE_BYTES = 4096, /* what adrp rounds to */
};

/* Whether two offsets in a type lie in one array, or in an array of that type. */
static bool in_one_array(const struct data_type *type, uint64_t a, uint64_t b)
{
	if (type->size && distance(a, b) % type_innermost(type)->size == 0)
		return true;
	struct field field;
	type_find_field(type, MIN(a, b), 0, &field);
	for (size_t i = 0; i < field.depth; i++) {
		const struct field_step *step = &field.steps[i];
		uint64_t start = i ? field.steps[i - 1].start : 0;
		/* A pointer may stand just past its array's end. */
		if (!step->member && distance(a, b) % step->type->size == 0 &&
		    type_covers(step->parent, MAX(a, b) - start - 1))
			return true;
	}
	return false;
}

/* The same place, seen as part of the member or element at `step`. */
static struct value narrowed(struct value value, const struct field_step *step)
{
	struct value inner = value_object(step->type, value.offset - step->start);
	if (value.strides[0])
		value_add_stride(&inner, step->member ? 0 : step->type->size);
	return inner;
}

/* Whether `outer` points into an object of inner's type, at the same place within it. */
static bool holds(struct value outer, struct value inner)
{
	uint64_t start = outer.offset - inner.offset;
	if (!type_covers(outer.type, start) && value_steps_over(&outer, outer.type->size))
		start = offset_in_element(start, outer.type->size);
	return type_covers(outer.type, start) && type_contains(outer.type, start, inner.type);
}

/* The largest part that both point into. Two objects that merely start alike share no scalar. */
static struct value common_part(struct value a, struct value b)
{
	if (holds(b, a))
		return a;
	if (holds(a, b))
		return b;
	/* A cursor over scalars is often computed from a struct that lies among them. */
	if (!type_has_members(a.type) && object_is_astray(b))
		return a;
	if (!type_has_members(b.type) && object_is_astray(a))
		return b;
	struct field field;
	type_find_field(a.type, a.offset, 0, &field);
	for (size_t i = 0; i < field.depth && type_covers(a.type, a.offset); i++) {
		if (!type_has_members(field.steps[i].type))
			continue;
		struct value part = narrowed(a, &field.steps[i]);
		if (holds(b, part))
			return part;
	}
	return value_unknown(GAP_PATHS_DISAGREE);
}

static struct value widened(struct value known, struct value arriving)
{
	value_add_strides(&known, arriving);
	value_add_stride(&known, distance(known.offset, arriving.offset));
	return known;
}

static struct value join_numbers(struct value known, struct value arriving)
{
	if (known.symbol != arriving.symbol || known.factor != arriving.factor ||
	    known.offset != arriving.offset)
		known.symbol = known.factor = 0;
	known.gap = MAX(known.gap, arriving.gap);
	known = widened(known, arriving);
	if (known.strides[0] == 1 && !known.symbol)
		known.offset = 0;
	return known;
}

/*
 * A path that knows nothing does not contradict one that knows a type: the code where they meet is
 * written for one type.
 */
static struct value join_with_number(const struct viewpoint *view, struct value address,
				     struct value number)
{
	struct located at;
	if (number.gap == GAP_PATHS_DISAGREE)
		return value_unknown(GAP_PATHS_DISAGREE);
	return object_locate(view, address, &at) ? value_unknown(number.gap) : at.value;
}

struct value value_join(const struct viewpoint *view, struct value known, struct value arriving,
			bool loops)
{
	if (arriving.kind == VALUE_UNSET || (value_is_null(arriving) && value_is_address(known)))
		return known;
	if (known.kind == VALUE_UNSET || (value_is_null(known) && value_is_address(arriving)))
		return arriving;
	if (known.kind == VALUE_NUMBER && arriving.kind == VALUE_NUMBER)
		return join_numbers(known, arriving);
	if (known.kind == VALUE_DIFFERENCE || arriving.kind == VALUE_DIFFERENCE)
		return value_at(VALUE_DIFFERENCE, 0);
	bool same_base = known.kind == arriving.kind && known.symbol == arriving.symbol &&
			 (known.kind != VALUE_OBJECT || known.type->id == arriving.type->id);
	if (same_base && (loops || known.offset == arriving.offset))
		return widened(known, arriving);

	if (known.kind == VALUE_NUMBER)
		return join_with_number(view, arriving, known);
	if (arriving.kind == VALUE_NUMBER)
		return join_with_number(view, known, arriving);

	struct located a, b;
	if (object_locate(view, known, &a) || object_locate(view, arriving, &b))
		return value_unknown(GAP_PATHS_DISAGREE);
	if (a.value.type->id != b.value.type->id ||
	    (a.value.offset != b.value.offset &&
	     !in_one_array(a.value.type, a.value.offset, b.value.offset)))
		return common_part(a.value, b.value);
	bool same_variable =
		same_base && known.offset - a.value.offset == arriving.offset - b.value.offset;
	return same_variable ? widened(known, arriving) : widened(a.value, b.value);
}

/* Code takes any object for bytes, and an opaque pointer says no more than void does. */
static bool says_little(const struct data_type *type)
{
	return type->is_incomplete || (type->kind == TYPE_SCALAR && type->size == 1);
}

/* Whether the value's strides keep it on objects of the declared type. */
static bool strides_suit(const struct viewpoint *view, struct value value, struct value declared)
{
	value.offset -= declared.offset;
	uint32_t size = type_has_members(declared.type) ? 0 : declared.type->size;
	return !value.strides[0] || object_fits(view, value, size);
}

/* gcc takes a sequence that reaches a thread-local variable for one instruction. */
static bool is_linker_address(const struct viewpoint *view, struct value value)
{
	const struct section *got = &view->linkage->got, *got_plt = &view->linkage->got_plt;
	uint64_t first = got->size ? got->address : got_plt->address;
	uint64_t end = MAX(got->address + got->size, got_plt->address + got_plt->size);
	return value.kind == VALUE_GLOBAL &&
	       (linkage_in_got(view->linkage, value.offset) ||
		(value.offset % PAGE_BYTES == 0 && value.offset + PAGE_BYTES > first &&
		 value.offset < end));
}

struct value value_refine(const struct viewpoint *view, struct value inferred,
			  struct value declared, bool is_derived)
{
	if (declared.kind != VALUE_OBJECT) {
		if (inferred.kind == VALUE_NUMBER && inferred.strides[0] && declared.gap)
			inferred.gap = MAX(inferred.gap, declared.gap);
		return inferred;
	}
	/* A register that holds 0 may be an index too. */
	if (value_is_null(inferred) || is_linker_address(view, inferred))
		return inferred;
	struct located at;
	if (object_locate(view, inferred, &at)) {
		bool is_believed = !is_derived || (inferred.kind == VALUE_NUMBER &&
						   (inferred.strides[0] == 1 || !declared.offset));
		return is_believed ? declared : inferred;
	}
	struct value known = at.value;
	if (holds(known, declared) && strides_suit(view, inferred, declared))
		return inferred;
	if (known.type->id == declared.type->id && declared.type->size &&
	    distance(known.offset, declared.offset) % declared.type->size == 0 &&
	    known.offset != declared.offset) {
		value_add_stride(&declared, declared.type->size);
		return declared;
	}
	bool is_usable = type_covers(known.type, known.offset) && !says_little(known.type) &&
			 strides_suit(view, inferred, value_object(known.type, 0));
	if (is_usable && (says_little(declared.type) || (is_derived && !holds(declared, known))))
		return inferred;
	return declared;
}
