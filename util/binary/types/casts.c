#include "util/binary/types/casts.h"

#include "util/binary/types/wrappers.h"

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

/* A struct that has another as a member or base. */
struct holder {
	uint64_t held; /* the other's entry */
	uint64_t offset;
	Dwarf_Die die, named;
};

typedef VEC(struct holder) holder_vec;

static void add_holder(holder_vec *holders, Dwarf_Die *named)
{
	struct holder holder = { .die = *named, .named = *named };
	if (dwarf_tag(named) == DW_TAG_typedef && !die_type(named, &holder.die))
		return;
	die_for_each_child(child, &holder.die)
	{
		Dwarf_Die held;
		struct wrappers wrappers;
		int tag = dwarf_tag(&child);
		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    dwarf_hasattr(&child, DW_AT_declaration) ||
		    !unwrap_type_of(&child, &wrappers, &held) ||
		    !tag_has_members(dwarf_tag(&held)) || !member_offset(&child, &holder.offset))
			continue;
		holder.held = DIE_KEY(&held);
		vec_push(holders, holder);
	}
}

static int compare_holders(const void *left, const void *right)
{
	return COMPARE(((const struct holder *)left)->held, ((const struct holder *)right)->held);
}

/* The structs of a unit that hold a struct. */
static const struct holder *find_holders(struct type_reader *reader, uint64_t unit,
					 const struct data_type *type, size_t *count)
{
	/* A unit does not list the type units that its casts use. */
	Dwarf_Die held_die = type_reader_entry(type), its_unit;
	*count = 0;
	if (!dwarf_diecu(&held_die, &its_unit, nullptr, nullptr) ||
	    dwarf_tag(&its_unit) == DW_TAG_type_unit)
		return nullptr;
	uint32_t known = reader->holders.len;
	uint64_t *list = keymap_at(&reader->holders, KEY(unit));
	if (reader->holders.len > known) {
		AUTO_VEC holder_vec found = {};
		Dwarf_Die die;
		const struct die_index *index = type_reader_unit(reader, unit);
		vec_for_each(ref, &index->structs) {
			if (die_ref_open(&reader->loan, *ref, &die))
				add_holder(&found, &die);
		}
		vec_sort(&found, compare_holders);
		list[0] = found.len ? (uintptr_t)arena_copy(&reader->arena, found.at,
							    found.len * sizeof(*found.at))
				    : 0;
		list[1] = found.len;
	}
	const struct holder *all = (const struct holder *)list[0];
	uint64_t held = DIE_KEY(&held_die);
	size_t first = PARTITION_POINT(list[1], i, all[i].held < held);
	*count = PARTITION_POINT(list[1], i, all[i].held <= held) - first;
	return *count ? all + first : nullptr;
}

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
		find_holders(search->reader, search->unit, inner.type, &count);
	for (size_t i = 0; i < count && search->tries_left; i++) {
		search->tries_left--;
		Dwarf_Die die = holders[i].die, named = holders[i].named;
		bool in_header = search->header && die_file(&die) == search->header;
		if (search->all.has_several && !in_header)
			continue;
		struct cast_access outer = inner;
		outer.type = type_reader_named(search->reader, &die, &named);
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
	Dwarf_Die die = type_reader_entry(access->type);
	if (search.all.has_several && (!header || die_file(&die) == header))
		return false;
	try_holders(&search, *access);
	const struct candidates *left =
		search.in_header.first.type ? &search.in_header : &search.all;
	if (!search.tries_left || !left->first.type || left->has_several)
		return false;
	*access = left->first;
	return true;
}
