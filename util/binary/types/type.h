/*
 * The layout of a program's types, free of libdw. A type lasts as long as its binary, never
 * changes, and may be read on any thread. Typedefs and qualifiers are seen through.
 *
 * Compare types by `id`, not by address: it is equal for one type in any compilation unit or
 * binary, and differs between types that share only a name. Names are not escaped.
 */
#pragma once

#include "util/base/text.h"

enum type_kind {
	TYPE_VOID,
	TYPE_SCALAR, /* integers, enumerations, floating point */
	TYPE_POINTER,
	TYPE_FUNCTION,
	TYPE_ARRAY,
	TYPE_STRUCT, /* classes too; the variants of a Rust enum are members that overlap */
	TYPE_UNION,
};

enum type_language {
	LANGUAGE_C,
	LANGUAGE_CXX,
	LANGUAGE_RUST,
};

struct type_member {
	const char *name; /* null for an anonymous member and for a base class */
	const struct data_type *type;
	/* The declaration as the source has it, around the name: "void (*" and ")(int)". */
	const char *before, *after;
	uint64_t offset, size; /* for a bit-field, the bytes that hold its bits */
	uint32_t alignment;
	uint16_t bit_size;  /* 0 unless it is a bit-field */
	uint8_t bit_offset; /* from the lowest bit of the byte at `offset` */
	bool is_base;
	bool is_aligned; /* the source asks for `alignment` */
};

struct data_type {
	uint64_t id;
	/* "struct ledger", "long int", "char*"; for a struct without a tag, its typedef's name. */
	const char *name;
	const char *alias; /* the first typedef of a C struct or union that has a tag, or null */
	enum type_kind kind;
	enum type_language language;
	uint64_t size;
	uint32_t alignment;
	bool is_aligned; /* the source asks for `alignment` */
	bool is_packed;
	bool is_float;
	bool is_anonymous;  /* a struct or union with neither tag nor typedef */
	bool is_incomplete; /* only declared: the size is 0 */
	/* It is, or ends in, an array that may run past its size: x[], x[0] or the older x[1]. */
	bool is_open_ended;

	const struct type_member *members; /* by offset */
	size_t member_count;

	const struct data_type *element; /* of an array */
	uint64_t count;			 /* 0 for a flexible array */
};

static inline bool type_has_members(const struct data_type *type)
{
	return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

/* What is left when all array dimensions are taken off. */
static inline const struct data_type *type_innermost(const struct data_type *type)
{
	while (type->kind == TYPE_ARRAY)
		type = type->element;
	return type;
}

/* Whether an offset, which may be negative, lies in the type or in its open end. */
static inline bool type_covers(const struct data_type *type, uint64_t offset)
{
	return offset < type->size || (type->is_open_ended && (int64_t)offset >= 0);
}

/* The remainder, for an offset that may be negative. */
static inline uint64_t offset_in_element(uint64_t offset, uint64_t size)
{
	int64_t rest = (int64_t)offset % (int64_t)size;
	return rest < 0 ? rest + size : (uint64_t)rest;
}

/* The length of the "struct ", "class ", "union " or "enum " that a name starts with, or 0. */
size_t type_keyword_length(const char *name);

/* gcc's name for an integer type that clang and people write shorter; any other name as it is. */
const char *type_usual_name(const char *name);

static inline bool type_member_is_vtable_pointer(const struct type_member *member)
{
	return member->name &&
	       (!strncmp(member->name, "_vptr.", 6) || !strncmp(member->name, "_vptr$", 6));
}

/* The unused bytes between a struct's member and the next one, or the struct's end. */
uint64_t type_hole_after(const struct data_type *type, size_t member);

/* The pointer that starts at an offset. null if there is none, or a union has different ones. */
const struct data_type *type_pointer_at(const struct data_type *type, uint64_t offset);
/* Whether an `inner` starts at an offset in `outer`: itself, a member, a base or an element. */
bool type_contains(const struct data_type *outer, uint64_t offset, const struct data_type *inner);

/* One level on the way from a type down to a field. */
struct field_step {
	const struct data_type *parent;
	const struct type_member *member; /* null if `parent` is an array */
	const struct data_type *type;	  /* the member's or the element's */
	uint64_t start;			  /* of the member or element, in the outermost type */
};

enum {
	FIELD_MOST_STEPS = 32,
};

struct field {
	struct field_step steps[FIELD_MOST_STEPS];
	size_t depth;
	/* The way ends early: several members of a union, or several bit-fields, fit as well. */
	bool is_ambiguous;
	const struct type_member *first_candidate; /* of those */
};

/* Finds the innermost field that an access starts in. `size` may be 0 if it is unknown. */
void type_find_field(const struct data_type *type, uint64_t offset, uint64_t size,
		     struct field *ret);

/*
 * Appends that field's printable name, dotted when nested and without subscripts: "stats.hits".
 * Members that the access cannot tell apart read "a|b". False, and nothing, if there is no name.
 */
bool type_add_field_name(struct text *text, const struct data_type *type, uint64_t offset,
			 uint64_t size);
