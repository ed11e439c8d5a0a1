#include "util/binary/types/objects.h"

#include "util/binary/types/casts.h"

enum {
	PAGE_BYTES = 4096, /* what adrp rounds to */
};

/* A value, as a place in an object of known type. */
struct located {
	struct value value; /* a VALUE_OBJECT */
	enum storage storage;
	const char *variable;
	const struct stack_home *home;
};

static bool home_is_live(const struct stack_home *home, uint64_t address)
{
	vec_for_each(span, &home->spans) {
		if (address >= span->start && address < span->end)
			return true;
	}
	return false;
}

/* How far into a home a stack address is. Beyond its size if that is unknown. */
static uint64_t offset_in_home(const struct viewpoint *view, const struct stack_home *home,
			       struct value address)
{
	struct value anchor = home->anchor == view->sp_reg   ? view->sp
			      : home->anchor == view->fp_reg ? view->fp
			      : home->anchor == ANCHOR_CFA   ? value_at(VALUE_FRAME, 0)
							     : value_at(VALUE_UNSET, 0);
	if (anchor.kind != VALUE_FRAME || anchor.symbol != address.symbol || anchor.strides[0])
		return UINT64_MAX;
	return address.offset - anchor.offset - home->offset;
}

static enum type_gap locate_in_frame(const struct viewpoint *view, struct value address,
				     struct located *ret)
{
	const struct stack_home *best = NULL;
	vec_for_each(home, &view->locals->homes) {
		if (offset_in_home(view, home, address) >= home->size ||
		    !home_is_live(home, view->address))
			continue;
		/* Variables share a place when one is a copy of, or a part of, the other. */
		if (!best || home->is_spill < best->is_spill ||
		    (home->is_spill == best->is_spill && home->size >= best->size))
			best = home;
	}
	if (!best)
		return GAP_STACK;
	*ret = (struct located){
		.value = { .type = best->type,
			   .offset = best->piece_start + offset_in_home(view, best, address) },
		.storage = STORAGE_STACK,
		.variable = best->name,
		.home = best,
	};
	return GAP_NONE;
}

static const placed_die_vec *variables_in(const struct die_index *index, enum value_kind kind)
{
	return kind == VALUE_GLOBAL ? &index->globals : &index->thread_locals;
}

/* Asks the function's own unit first, since indexing all of them is slow. */
static bool find_static(const struct viewpoint *view, enum value_kind kind, uint64_t address,
			struct typed_global *ret)
{
	struct type_reader *reader = view->reader;
	if (type_reader_variable(reader, variables_in(type_reader_unit(reader, view->unit), kind),
				 address, ret))
		return true;
	const struct symbol *symbol = kind == VALUE_GLOBAL
					      ? binary_variable(reader->binary, address)
					      : linkage_thread_symbol(view->linkage, address);
	Dwarf_Die die;
	if (!symbol)
		return false;
	if (type_reader_symbol(reader, view->unit, symbol->name, &die)) {
		*ret = (struct typed_global){ dwarf_diename(&die) ?: symbol->name,
					      type_reader_type_of(reader, &die), symbol->start };
		if (type_covers(ret->type, address - ret->address))
			return true;
	}
	return type_reader_variable(reader, variables_in(die_index_of_binary(reader->binary), kind),
				    address, ret);
}

static enum type_gap locate_static(const struct viewpoint *view, struct value address,
				   struct located *ret)
{
	struct typed_global global;
	bool is_global = address.kind == VALUE_GLOBAL;
	if (is_global && linkage_in_got(view->linkage, address.offset))
		return GAP_LINKER_TABLE;
	if (!find_static(view, address.kind, address.offset, &global))
		return GAP_UNNAMED_GLOBAL;
	*ret = (struct located){
		.value = { .type = global.type, .offset = address.offset - global.address },
		.storage = is_global ? STORAGE_GLOBAL : STORAGE_THREAD,
		.variable = global.name,
	};
	return GAP_NONE;
}

static enum type_gap locate(const struct viewpoint *view, struct value address, struct located *ret)
{
	if (!value_is_address(address))
		return address.gap ?: GAP_NO_VARIABLE;
	*ret = (struct located){ .value = address };
	if (address.kind == VALUE_OBJECT)
		return GAP_NONE;
	enum type_gap gap = address.kind == VALUE_FRAME ? locate_in_frame(view, address, ret)
							: locate_static(view, address, ret);
	ret->value.kind = VALUE_OBJECT;
	memcpy(ret->value.strides, address.strides, sizeof(address.strides));
	return gap;
}

static bool steps_over(const struct value *value, uint64_t size)
{
	return size && ((value->strides[0] && value->strides[0] % size == 0) ||
			(value->strides[1] && value->strides[1] % size == 0));
}

/* Clears the strides that an array of such elements explains. */
static void explain_strides(uint32_t *strides, const struct data_type *element, uint32_t size)
{
	for (int i = 0; i < VALUE_STRIDES; i++) {
		/* An index in bytes is believed if the access is of one whole scalar. */
		bool is_whole = element->size == size && !type_has_members(element);
		if (element->size && (strides[i] % element->size == 0 || is_whole))
			strides[i] = 0;
	}
}

/*
 * Whether the access treats a scalar as what it is: tests take part of one, and wide accesses span
 * several. A wide access at a fixed distance from a byte pointer is more likely to a struct.
 */
static bool suits_scalar(struct value element, bool is_displaced, uint32_t size)
{
	uint64_t whole = element.type->size;
	return element.offset + size <= whole ||
	       (!element.offset && size % whole == 0 && (size >= 16 || whole > 1 || !is_displaced));
}

/* Takes the arrays off a located value's type, and brings the offset within one element. */
static enum type_gap enter_element(struct located *at, uint32_t size, struct typed_access *ret)
{
	struct value *value = &at->value;
	bool is_array = value->type->kind == TYPE_ARRAY;
	const struct data_type *type = type_innermost(value->type);
	if (!type->size && !type->is_open_ended)
		return type->is_incomplete ? GAP_INCOMPLETE_TYPE : GAP_OUTSIDE_TYPE;
	/*
	 * A pointer to a scalar is often an array. One to a struct that leaves the struct was more
	 * likely cast, unless it moves in steps of that struct.
	 */
	bool may_be_array =
		is_array || (!at->storage && !type->is_open_ended &&
			     (!type_has_members(type) || steps_over(value, type->size)));
	if (may_be_array && type->size) {
		ret->in_array = is_array || value->strides[0] || value->offset >= type->size;
		value->offset = offset_in_element(value->offset, type->size);
		explain_strides(value->strides, type, size);
	} else if (!type_covers(type, value->offset)) {
		return GAP_OUTSIDE_TYPE;
	}
	value->type = type;
	return GAP_NONE;
}

/* Explains what strides are left by arrays among the members. */
static enum type_gap enter_field(struct value *value, uint32_t size, struct typed_access *ret)
{
	if (!value->strides[0] && !value->strides[1])
		return GAP_NONE;
	struct field field;
	type_find_field(value->type, value->offset, size, &field);
	uint64_t offset = value->offset;
	for (size_t i = 0; i < field.depth; i++) {
		const struct field_step *step = &field.steps[i];
		if (step->member)
			continue;
		explain_strides(value->strides, step->type, size);
		offset -= step->start - field.steps[i - 1].start;
	}
	value->offset = offset;
	ret->is_indexed = true;
	return value->strides[0] || value->strides[1] ? GAP_UNKNOWN_INDEX : GAP_NONE;
}

static enum type_gap try_access(const struct viewpoint *view, struct value address, uint32_t size,
				struct typed_access *ret)
{
	struct located at;
	enum type_gap gap = locate(view, address, &at);
	if (gap || (at.home && at.home->is_spill))
		return gap ?: GAP_STACK;
	at.value.type = type_reader_complete(view->reader, at.value.type);
	struct typed_access access = *ret;
	bool is_displaced = at.value.offset && !at.value.strides[0];
	gap = enter_element(&at, size, &access) ?: enter_field(&at.value, size, &access);
	if (gap)
		return gap;
	const struct data_type *type = at.value.type;
	if (!type_has_members(type) && !at.storage && !suits_scalar(at.value, is_displaced, size))
		return GAP_OUTSIDE_TYPE;
	access.type = type;
	access.offset = at.value.offset;
	access.storage = at.storage;
	access.variable = at.variable;
	*ret = access;
	return GAP_NONE;
}

/* Whether the access lies in an array whose elements have this size. */
static bool indexes_by(const struct typed_access *access, uint64_t stride)
{
	struct field field;
	type_find_field(access->type, access->offset, access->size, &field);
	for (size_t i = 0; i < field.depth; i++) {
		if (!field.steps[i].member && field.steps[i].type->size == stride)
			return true;
	}
	return access->type->size == stride;
}

void object_access(const struct viewpoint *view, struct value address, uint32_t size,
		   struct typed_access *ret)
{
	ret->gap = try_access(view, address, size, ret);
	/* a[i - 1] starts from just before its array, and a[n - i] may from just after it. */
	static const int8_t steps[] = { 1, -1, 2 };
	uint64_t stride = address.strides[0];
	for (size_t i = 0; i < ARRAY_LEN(steps) && ret->gap && stride >= MAX(size, 1); i++) {
		struct value moved = address;
		moved.offset += steps[i] * stride;
		struct typed_access access = *ret;
		if (value_is_address(address) && !try_access(view, moved, size, &access) &&
		    indexes_by(&access, stride)) {
			*ret = access;
			ret->gap = GAP_NONE;
		}
	}
	if (ret->gap == GAP_OUTSIDE_TYPE && address.kind == VALUE_OBJECT && !stride) {
		struct cast_access cast = { address.type, address.offset, size, view->wants_float };
		if (cast_by_elimination(view->reader, view->unit,
					locals_header_at(view->locals, view->address), &cast))
			ret->gap =
				try_access(view, value_object(cast.type, cast.offset), size, ret);
	}
	if (address.kind == VALUE_FRAME) {
		ret->storage = STORAGE_STACK;
		ret->gap = ret->gap ? GAP_STACK : GAP_NONE;
	}
}

static struct value pointer_in(const struct viewpoint *view, const struct data_type *type,
			       uint64_t offset)
{
	const struct data_type *pointer = type_pointer_at(type, offset);
	return pointer ? value_object(type_reader_target(view->reader, pointer), 0)
		       : value_unknown(GAP_NO_VARIABLE);
}

struct value object_load(const struct viewpoint *view, struct value address)
{
	struct located at;
	if (address.kind == VALUE_FRAME && !address.strides[0]) {
		if (locate(view, address, &at))
			return value_unknown(GAP_NO_VARIABLE);
		return at.home->is_indirect ? value_object(at.value.type, 0)
					    : pointer_in(view, at.value.type, at.value.offset);
	}
	struct typed_access access = { 0 };
	object_access(view, address, sizeof(uint64_t), &access);
	return access.type ? pointer_in(view, access.type, access.offset)
			   : value_unknown(GAP_NO_VARIABLE);
}

struct value object_of_symbol(const struct viewpoint *view, const char *name)
{
	Dwarf_Die die;
	if (!type_reader_symbol(view->reader, view->unit, name, &die) ||
	    dwarf_tag(&die) != DW_TAG_variable)
		return value_unknown(GAP_UNNAMED_GLOBAL);
	return value_object(type_reader_type_of(view->reader, &die), 0);
}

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
	if (!type_covers(outer.type, start) && steps_over(&outer, outer.type->size))
		start = offset_in_element(start, outer.type->size);
	return type_covers(outer.type, start) && type_contains(outer.type, start, inner.type);
}

/* Whether the value points at nothing in its struct: it is outside, or just beside an array. */
static bool is_astray(struct value value)
{
	return type_has_members(value.type) &&
	       (!type_covers(value.type, value.offset) ||
		enter_field(&value, 0, &(struct typed_access){ 0 }));
}

/* The largest part that both point into. Two objects that merely start alike share no scalar. */
static struct value common_part(struct value a, struct value b)
{
	if (holds(b, a))
		return a;
	if (holds(a, b))
		return b;
	/* A cursor over scalars is often computed from a struct that lies among them. */
	if (!type_has_members(a.type) && is_astray(b))
		return a;
	if (!type_has_members(b.type) && is_astray(a))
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
	return locate(view, address, &at) ? value_unknown(number.gap) : at.value;
}

struct value object_join(const struct viewpoint *view, struct value known, struct value arriving,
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
	if (locate(view, known, &a) || locate(view, arriving, &b))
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
	struct typed_access access = { 0 };
	value.offset -= declared.offset;
	uint32_t size = type_has_members(declared.type) ? 0 : declared.type->size;
	return !value.strides[0] || !try_access(view, value, size, &access);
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

struct value object_refine(const struct viewpoint *view, struct value inferred,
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
	if (locate(view, inferred, &at)) {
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
