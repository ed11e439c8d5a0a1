#include "util/binary/types/objects.h"

#include "util/binary/types/casts.h"
#include "util/binary/types/lookup.h"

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
	const struct stack_home *best = nullptr;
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

static bool find_declared(const struct viewpoint *view, const struct symbol *symbol,
			  uint64_t address, struct typed_global *ret)
{
	Dwarf_Die die;
	if (!type_reader_symbol(view->reader, view->unit, symbol->name, &die))
		return false;
	*ret = (struct typed_global){ dwarf_diename(&die) ?: symbol->name,
				      type_reader_type_of(view->reader, &die), symbol->start };
	return type_covers(ret->type, address - ret->address);
}

/* Asks the function's own unit first, since indexing all of them is slow. */
static bool find_static(const struct viewpoint *view, enum value_kind kind, uint64_t address,
			struct typed_global *ret)
{
	struct type_reader *reader = view->reader;
	const struct die_index *own = type_reader_unit(reader, view->unit);
	if (type_reader_variable(reader, variables_in(own, kind), address, ret))
		return true;
	size_t names = 1;
	const struct symbol *symbols =
		kind == VALUE_GLOBAL ? binary_variable(reader->binary, address)
				     : binary_thread_symbols(reader->binary, address, &names);
	for (size_t i = 0; symbols && i < names; i++) {
		if (find_declared(view, &symbols[i], address, ret))
			return true;
	}
	return symbols && !own->declares_all &&
	       type_reader_variable(reader, variables_in(die_index_of_binary(reader->binary), kind),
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

enum type_gap object_locate(const struct viewpoint *view, struct value address, struct located *ret)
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
			     (!type_has_members(type) || value_steps_over(value, type->size)));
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
	enum type_gap gap = object_locate(view, address, &at);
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

bool object_fits(const struct viewpoint *view, struct value address, uint32_t size)
{
	return !try_access(view, address, size, &(struct typed_access){});
}

bool object_is_astray(struct value object)
{
	return type_has_members(object.type) && (!type_covers(object.type, object.offset) ||
						 enter_field(&object, 0, &(struct typed_access){}));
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
		if (object_locate(view, address, &at))
			return value_unknown(GAP_NO_VARIABLE);
		return at.home->is_indirect ? value_object(at.value.type, 0)
					    : pointer_in(view, at.value.type, at.value.offset);
	}
	struct typed_access access = {};
	object_access(view, address, sizeof(uint64_t), &access);
	return access.type ? pointer_in(view, access.type, access.offset)
			   : value_unknown(GAP_NO_VARIABLE);
}

struct value object_stored(const struct viewpoint *view, struct value address)
{
	struct value unknown = value_unknown(GAP_NO_VARIABLE);
	struct located at;
	/* A spill may replace another variable's. */
	if (object_locate(view, address, &at) || (at.home && at.home->is_spill))
		return unknown;
	struct value declared = object_load(view, address);
	/* A member that points to scalars is often given a block that holds something else. */
	bool is_variable = at.home && at.home->type->kind == TYPE_POINTER;
	return declared.kind == VALUE_OBJECT && (is_variable || type_has_members(declared.type))
		       ? declared
		       : unknown;
}

struct value object_of_symbol(const struct viewpoint *view, const char *name)
{
	Dwarf_Die die;
	if (!type_reader_symbol(view->reader, view->unit, name, &die) ||
	    dwarf_tag(&die) != DW_TAG_variable)
		return value_unknown(GAP_UNNAMED_GLOBAL);
	return value_object(type_reader_type_of(view->reader, &die), 0);
}
