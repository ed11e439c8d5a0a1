#include "util/binary/types/casts.h"

enum {
	MOST_STRUCTS_TRIED = 1024,
};

struct candidates {
	struct cast_access first;
	bool has_several;
};

struct elimination {
	struct type_reader *reader;
	uint64_t unit, header;
	struct candidates all, in_header;
	unsigned int tries_left;
};

static bool fits_field(const struct cast_access *access)
{
	struct field field;
	type_find_field(access->type, access->offset, access->size, &field);
	if (field.is_ambiguous)
		return !access->is_float || !field.first_candidate->bit_size;
	if (!field.depth)
		return false;
	const struct field_step *last = &field.steps[field.depth - 1];
	if (last->member && last->member->bit_size)
		return !access->is_float;
	return last->start == access->offset && last->type->size == access->size &&
	       !type_has_members(last->type) && (last->type->is_float || !access->is_float);
}

static void add_candidate(struct candidates *candidates, struct cast_access access)
{
	const struct cast_access *first = &candidates->first;
	if (!first->type)
		candidates->first = access;
	candidates->has_several |=
		first->type->id != access.type->id || first->offset != access.offset;
}

static void try_holders(struct elimination *search, struct cast_access inner)
{
	size_t count;
	const struct holder *holders =
		type_reader_holders(search->reader, search->unit, inner.type, &count);
	for (size_t i = 0; i < count && search->tries_left; i++) {
		search->tries_left--;
		Dwarf_Die die = holders[i].die;
		bool in_header = search->header && die_file(&die) == search->header;
		if (search->all.has_several && !in_header)
			continue;
		struct cast_access outer = inner;
		outer.type = type_reader_holder_type(search->reader, &holders[i]);
		outer.offset += holders[i].offset;
		if (!type_has_members(outer.type))
			continue;
		if (!type_covers(outer.type, outer.offset)) {
			try_holders(search, outer);
		} else if (fits_field(&outer)) {
			add_candidate(&search->all, outer);
			if (in_header)
				add_candidate(&search->in_header, outer);
		}
	}
}

bool cast_by_elimination(struct type_reader *reader, uint64_t unit, uint64_t header,
			 struct cast_access *access)
{
	if (access->type->kind != TYPE_STRUCT || !access->type->size || !access->size)
		return false;
	struct elimination search = { reader, unit, header, .tries_left = MOST_STRUCTS_TRIED };
	struct cast_access element = *access;
	element.offset = offset_in_element(access->offset, access->type->size);
	search.all.has_several = fits_field(&element);
	/* A header that declares the struct itself may as well index an array of it. */
	if (search.all.has_several && (!header || type_reader_file(access->type) == header))
		return false;
	try_holders(&search, *access);
	const struct candidates *left =
		search.in_header.first.type ? &search.in_header : &search.all;
	if (!search.tries_left || !left->first.type || left->has_several)
		return false;
	*access = left->first;
	return true;
}
