#include "util/binary/types/reader.h"

#include "util/base/sort.h"
#include "util/binary/types/wrappers.h"

enum {
	POINTER_BYTES = 8,
	MOST_DIMENSIONS = 16,
};

/* Pointers are followed only on demand, which keeps most of a program's types unread. */
struct type_node {
	struct data_type type;
	Dwarf_Die die, named;
	const struct data_type *target; /* or, for a declaration, the definition */
};

typedef VEC(struct type_member) member_vec;

static const struct data_type void_type = { .name = "void", .alignment = 1 };

struct type_reader *type_reader_create(struct binary *binary)
{
	struct dwarf_loan loan = binary_borrow_dwarf(binary, DWARF_FOR_TYPES);
	if (!loan.dwarf) {
		dwarf_loan_return(&loan);
		return nullptr;
	}
	struct type_reader reader = {
		.binary = binary,
		.loan = loan,
		.speller = SPELLER,
		.types = KEYMAP(2, 1),
		.declarations = KEYMAP(1, 1),
		.holders = KEYMAP(1, 2),
	};
	return xmemdup(&reader, sizeof(reader));
}

void type_reader_destroy(struct type_reader *reader)
{
	keymap_release(&reader->holders);
	keymap_release(&reader->types);
	keymap_release(&reader->declarations);
	speller_release(&reader->speller);
	arena_release(&reader->arena);
	dwarf_loan_return(&reader->loan);
	free(reader);
}

const struct die_index *type_reader_unit(struct type_reader *reader, uint64_t unit)
{
	return die_index_of_unit(reader->binary, &reader->loan, unit);
}

static const char *keep_text(struct type_reader *reader, struct text *text)
{
	const char *kept = text->len ? arena_strndup(&reader->arena, text->at, text->len) : "";
	text->len = 0;
	return kept;
}

static uint32_t natural_alignment(uint64_t size)
{
	return size ? MIN(size & -size, 16) : 1;
}

static void place_bit_field(Dwarf_Die *die, struct type_member *member)
{
	uint64_t bit = die_number(die, DW_AT_data_bit_offset, member->offset * 8);
	Dwarf_Attribute attribute;
	/* Before DWARF 4, bits count down from the top of a storage unit. */
	if (dwarf_attr(die, DW_AT_bit_offset, &attribute))
		bit += die_number(die, DW_AT_byte_size, member->size) * 8 -
		       die_number(die, DW_AT_bit_offset, 0) - member->bit_size;
	member->offset = bit / 8 % MOST_TYPE_BYTES;
	member->bit_offset = bit % 8;
	member->size = howmany(member->bit_offset + member->bit_size, 8);
}

/* What follows from a member's declared type alone. Many members share one. */
static const struct type_member *declared_as(struct type_reader *reader, Dwarf_Die *die,
					     Dwarf_Die *declared)
{
	uint32_t id = keymap_add(&reader->declarations, KEY(DIE_KEY(declared)));
	const struct type_member *known =
		(const struct type_member *)*keymap_value(&reader->declarations, id);
	Dwarf_Die plain;
	struct wrappers wrappers;
	if (known || !unwrap_type_of(die, &wrappers, &plain))
		return known;
	struct type_member member = { .type = type_reader_type_of(reader, die) };
	member.size = member.type->size;
	member.alignment = wrappers.alignment ?: member.type->alignment;
	if (wrappers.is_atomic && powerof2(member.size))
		member.alignment = MAX(member.alignment, natural_alignment(member.size));
	AUTO_TEXT struct text text = {};
	spell_before(&reader->speller, declared, SPELL_SOURCE, &text);
	member.before = keep_text(reader, &text);
	spell_after(&reader->speller, declared, SPELL_SOURCE, &text);
	member.after = keep_text(reader, &text);
	known = arena_copy(&reader->arena, &member, sizeof(member));
	*keymap_value(&reader->declarations, id) = (uintptr_t)known;
	return known;
}

static void add_member(struct type_reader *reader, Dwarf_Die *die, member_vec *members)
{
	Dwarf_Die declared;
	uint64_t offset;
	if (dwarf_hasattr(die, DW_AT_declaration) || !member_offset(die, &offset) ||
	    !die_type(die, &declared))
		return;
	const struct type_member *model = declared_as(reader, die, &declared);
	if (!model)
		return;
	struct type_member *member = vec_push(members, *model);
	member->name = dwarf_diename(die);
	member->offset = offset;
	/* A Rust enum's tag has no name. */
	if (!member->name && member->type->kind == TYPE_SCALAR &&
	    dwarf_hasattr(die, DW_AT_artificial))
		member->name = "discriminant";
	member->is_base = dwarf_tag(die) == DW_TAG_inheritance;
	if (member->is_base && !member->type->member_count)
		member->size = 0;
	uint32_t stated = stated_alignment(die);
	member->is_aligned = stated;
	member->alignment = stated ?: member->alignment;
	member->bit_size = die_number(die, DW_AT_bit_size, 0);
	if (member->bit_size)
		place_bit_field(die, member);
}

static void add_members(struct type_reader *reader, Dwarf_Die *parent, int depth,
			member_vec *members)
{
	die_for_each_child(child, parent)
	{
		int tag = dwarf_tag(&child);
		if (tag == DW_TAG_member || tag == DW_TAG_inheritance)
			add_member(reader, &child, members);
		else if ((tag == DW_TAG_variant_part || tag == DW_TAG_variant) &&
			 depth < DIE_MOST_DEPTH)
			add_members(reader, &child, depth + 1, members);
	}
}

static const struct type_member *keep_sorted(struct type_reader *reader, const member_vec *members)
{
	AUTO_FREE struct ranked *order = xcalloc(members->len, sizeof(*order));
	for (size_t i = 0; i < members->len; i++)
		order[i] =
			(struct ranked){ members->at[i].offset * 8 + members->at[i].bit_offset, i };
	sort_ranked(order, members->len);
	struct type_member *sorted = arena_alloc(&reader->arena, members->len * sizeof(*sorted));
	for (size_t i = 0; i < members->len; i++)
		sorted[i] = members->at[order[i].value];
	return sorted;
}

/* A member whose class is defined in no unit is taken to reach to the next one. */
static void stretch_incomplete(member_vec *members, uint64_t size)
{
	for (size_t i = 0; i < members->len; i++) {
		struct type_member *member = &members->at[i];
		uint64_t next = i + 1 < members->len ? member[1].offset : size;
		if (member->type->is_incomplete && next > member->offset)
			member->size = next - member->offset;
	}
}

static bool is_misplaced(const struct type_member *member)
{
	if (!member->bit_size)
		return member->offset % member->alignment;
	uint64_t bit = member->offset % member->alignment * 8 + member->bit_offset;
	return bit + member->bit_size > member->type->size * 8;
}

static void read_members(struct type_reader *reader, Dwarf_Die *die, struct data_type *type)
{
	AUTO_VEC member_vec members = {};
	add_members(reader, die, 0, &members);
	stretch_incomplete(&members, type->size);
	type->member_count = members.len;
	type->members = members.len ? keep_sorted(reader, &members) : nullptr;
	type->alignment = 1;
	uint32_t packed_alignment = 1;
	for (size_t i = 0; i < type->member_count; i++) {
		const struct type_member *member = &type->members[i];
		type->alignment = MAX(type->alignment, member->alignment);
		if (member->is_aligned)
			packed_alignment = MAX(packed_alignment, member->alignment);
		type->is_packed |= is_misplaced(member);
		type->is_open_ended = member->type->is_open_ended ||
				      (type->kind == TYPE_UNION && type->is_open_ended);
		type->id = hash_name(type->id, member->name ?: "");
		type->id = hash_mix(type->id, member->type->id);
		type->id = hash_mix(type->id, member->offset * 8 + member->bit_offset);
		type->id = hash_mix(type->id, member->bit_size);
	}
	type->is_packed |= type->size % type->alignment != 0;
	if (type->is_packed)
		type->alignment = packed_alignment;
}

static struct data_type array_of(const struct data_type *element, uint64_t count)
{
	if (element->size && count >= MOST_TYPE_BYTES / element->size)
		count = 0;
	return (struct data_type){
		.id = hash_mix(element->id, count),
		.name = element->name,
		.kind = TYPE_ARRAY,
		.language = element->language,
		.size = count * element->size,
		.alignment = element->alignment,
		.is_open_ended = count <= 1,
		.element = element,
		.count = count,
	};
}

static void read_array(struct type_reader *reader, Dwarf_Die *die, struct data_type *type)
{
	uint64_t counts[MOST_DIMENSIONS] = {};
	size_t dimensions = 0;
	die_for_each_child(child, die)
	{
		if (dimensions < MOST_DIMENSIONS)
			counts[dimensions++] = die_dimension(&child);
	}
	const struct data_type *element = type_reader_type_of(reader, die);
	while (dimensions > 1) {
		struct data_type row = array_of(element, counts[--dimensions]);
		element = arena_copy(&reader->arena, &row, sizeof(row));
	}
	const char *name = type->name;
	*type = array_of(element, counts[0]);
	type->name = name;
	if (dwarf_hasattr(die, DW_AT_GNU_vector) && type->size <= MOST_ALIGNMENT && type->size)
		type->alignment = type->size & -type->size;
}

static void name_type(struct type_reader *reader, Dwarf_Die *named, struct data_type *type)
{
	AUTO_TEXT struct text text = {};
	spell_before(&reader->speller, named, SPELL_PLAIN, &text);
	spell_after(&reader->speller, named, SPELL_PLAIN, &text);
	type->name = keep_text(reader, &text);
	spell_before(&reader->speller, named, SPELL_BARE, &text);
	spell_after(&reader->speller, named, SPELL_BARE, &text);
	type->id = hash_name(type->size, text_string(&text));
}

static void read_type(struct type_reader *reader, Dwarf_Die *die, Dwarf_Die *named,
		      struct data_type *type)
{
	int tag = dwarf_tag(die);
	type->size = die_number(die, DW_AT_byte_size, 0) % MOST_TYPE_BYTES;
	if (tag_is_pointer(tag) || tag == DW_TAG_unspecified_type)
		type->size = POINTER_BYTES;
	Dwarf_Die target;
	if (tag == DW_TAG_ptr_to_member_type && die_type(die, &target))
		type->size = POINTER_BYTES << (dwarf_tag(&target) == DW_TAG_subroutine_type);
	type->alignment = natural_alignment(
		type->size >> (die_number(die, DW_AT_encoding, 0) == DW_ATE_complex_float));
	type->is_float = die_number(die, DW_AT_encoding, 0) == DW_ATE_float;
	name_type(reader, named, type);
	type->language = die_language(die, type->name);

	if (tag_has_members(tag)) {
		type->kind = tag == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT;
		type->is_anonymous = !dwarf_diename(named);
		if (dwarf_diename(die) && type->language == LANGUAGE_C)
			type->alias = spell_alias(&reader->speller, die);
		type->is_incomplete = dwarf_hasattr(die, DW_AT_declaration);
		if (!type->is_incomplete)
			read_members(reader, die, type);
	} else if (tag == DW_TAG_array_type) {
		read_array(reader, die, type);
	} else {
		type->kind = tag_is_pointer(tag)	     ? TYPE_POINTER
			     : tag == DW_TAG_subroutine_type ? TYPE_FUNCTION
							     : TYPE_SCALAR;
	}

	type->is_aligned = stated_alignment(die) > type->alignment;
	type->alignment = MAX(type->alignment, stated_alignment(die));
}

/* A unit that only declares a struct leaves its definition to some other one. */
static bool find_definition(struct type_reader *reader, Dwarf_Die *declaration, Dwarf_Die *ret)
{
	if (!tag_has_members(dwarf_tag(declaration)) ||
	    !dwarf_hasattr(declaration, DW_AT_declaration))
		return false;
	AUTO_TEXT struct text name = {};
	spell_qualified(&reader->speller, declaration, &name);
	struct die_ref ref;
	return die_index_find(die_index_of_binary(reader->binary), NAME_OF_TYPE, text_string(&name),
			      &ref) &&
	       die_ref_open(&reader->loan, ref, ret);
}

const struct data_type *type_reader_named(struct type_reader *reader, Dwarf_Die *die,
					  Dwarf_Die *named)
{
	uint32_t known = reader->types.len;
	uint32_t id = keymap_add(&reader->types, KEY(DIE_KEY(die), DIE_KEY(named)));
	/* A type that contains itself finds no answer here yet. */
	if (id != known)
		return (const struct data_type *)*keymap_value(&reader->types, id) ?: &void_type;
	const struct data_type *type;
	Dwarf_Die definition;
	/* C needs a definition only where it is used. Finding one means reading every unit. */
	if (die_may_be_scoped(die) && find_definition(reader, die, &definition)) {
		type = type_reader_named(reader, &definition, &definition);
	} else {
		struct type_node *node = arena_new(&reader->arena, struct type_node);
		node->die = *die;
		node->named = *named;
		read_type(reader, die, named, &node->type);
		type = &node->type;
	}
	*keymap_value(&reader->types, id) = (uintptr_t)type;
	return type;
}

const struct data_type *type_reader_type_of(struct type_reader *reader, Dwarf_Die *die)
{
	Dwarf_Die plain;
	struct wrappers wrappers;
	if (reader->depth >= DIE_MOST_DEPTH || !unwrap_type_of(die, &wrappers, &plain))
		return &void_type;
	int tag = dwarf_tag(&plain);
	bool takes_typedef_name = (tag_has_members(tag) || tag == DW_TAG_enumeration_type) &&
				  wrappers.last_typedef.addr && !dwarf_diename(&plain);
	reader->depth++;
	const struct data_type *type = type_reader_named(
		reader, &plain, takes_typedef_name ? &wrappers.last_typedef : &plain);
	reader->depth--;
	return type;
}

const struct data_type *type_reader_target(struct type_reader *reader, const struct data_type *type)
{
	struct type_node *node = (struct type_node *)type;
	if (!node->target)
		node->target = type_reader_type_of(reader, &node->die);
	return node->target;
}

const struct data_type *type_reader_complete(struct type_reader *reader,
					     const struct data_type *type)
{
	if (!type->is_incomplete)
		return type;
	struct type_node *node = (struct type_node *)type;
	Dwarf_Die definition;
	if (!node->target)
		node->target = find_definition(reader, &node->die, &definition)
				       ? type_reader_named(reader, &definition, &definition)
				       : type;
	return node->target;
}

static struct type_node *made_up(struct type_reader *reader, enum type_kind kind, uint64_t size,
				 const char *bare_name)
{
	struct type_node *node = arena_new(&reader->arena, struct type_node);
	node->type = (struct data_type){
		.id = hash_name(size, bare_name),
		.kind = kind,
		.size = size,
		.alignment = natural_alignment(size),
	};
	return node;
}

const struct data_type *type_reader_pointer_to(struct type_reader *reader,
					       const struct data_type *target)
{
	Dwarf_Die storage, *named = nullptr;
	if (target != &void_type) {
		storage = ((const struct type_node *)target)->named;
		named = &storage;
	}
	AUTO_TEXT struct text text = {};
	spell_pointer_to(&reader->speller, named, SPELL_BARE, &text);
	struct type_node *node = made_up(reader, TYPE_POINTER, POINTER_BYTES, text_string(&text));
	text.len = 0;
	spell_pointer_to(&reader->speller, named, SPELL_PLAIN, &text);
	node->type.name = keep_text(reader, &text);
	node->type.language = target->language;
	node->target = target;
	return &node->type;
}

const struct data_type *type_reader_scalar(struct type_reader *reader, const char *name,
					   uint64_t size, bool is_float)
{
	struct type_node *node = made_up(reader, TYPE_SCALAR, size, name);
	node->type.name = name;
	node->type.is_float = is_float;
	return &node->type;
}

Dwarf_Die type_reader_entry(const struct data_type *type)
{
	return ((const struct type_node *)type)->die;
}
