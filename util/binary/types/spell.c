#include "util/binary/types/spell.h"

enum {
	/* Types that name each other twice over could spell out to any length. */
	MOST_SPELLED = 16384,
};

/* A namespace or a class that has children. */
struct parent_die {
	Dwarf_Die die;
	uint64_t end; /* the DIE_KEY() of its next sibling, or UINT64_MAX */
};

void speller_release(struct speller *speller)
{
	keymap_release(&speller->children);
	vec_release(&speller->parents);
	keymap_release(&speller->names);
	text_release(&speller->text);
	keymap_release(&speller->aliases);
}

bool die_may_be_scoped(Dwarf_Die *die)
{
	int language = die_unit_language(die);
	return language != DW_LANG_C89 && language != DW_LANG_C && language != DW_LANG_C99 &&
	       language != DW_LANG_C11;
}

static bool looks_like_cxx(Dwarf_Die *type, const char *name)
{
	if (dwarf_tag(type) == DW_TAG_class_type || strpbrk(name, ":<&"))
		return true;
	die_for_each_child(child, type)
	{
		if (dwarf_tag(&child) == DW_TAG_inheritance ||
		    dwarf_tag(&child) == DW_TAG_subprogram)
			return true;
	}
	return false;
}

enum type_language die_language(Dwarf_Die *type, const char *name)
{
	switch (die_unit_language(type)) {
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_03:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
		return LANGUAGE_CXX;
	case DW_LANG_Rust:
		return LANGUAGE_RUST;
	case -1: /* the units that dwz makes do not say */
		return looks_like_cxx(type, name) ? LANGUAGE_CXX : LANGUAGE_C;
	default:
		return LANGUAGE_C;
	}
}

const char *die_scope_name(Dwarf_Die *die)
{
	int tag = dwarf_tag(die);
	if (tag == DW_TAG_namespace)
		return dwarf_diename(die) ?: "(anonymous namespace)";
	return tag_has_members(tag) ? dwarf_diename(die) : nullptr;
}

static void list_parents(struct speller *speller, Dwarf_Die *parent)
{
	struct parent_die *last = nullptr;
	die_for_each_child(child, parent)
	{
		if (last)
			last->end = DIE_KEY(&child);
		int tag = dwarf_tag(&child);
		last = (tag == DW_TAG_namespace || tag_has_members(tag)) &&
				       dwarf_haschildren(&child) > 0
			       ? vec_push(&speller->parents,
					  (struct parent_die){ child, UINT64_MAX })
			       : nullptr;
	}
}

/* The child that is `die` or has it within, of those that are scopes. */
static bool find_child_around(struct speller *speller, Dwarf_Die *parent, const Dwarf_Die *die,
			      Dwarf_Die *ret)
{
	uint32_t known = speller->children.len;
	uint64_t *span = keymap_at(&speller->children, KEY(DIE_KEY(parent)));
	if (speller->children.len > known) {
		span[0] = speller->parents.len;
		list_parents(speller, parent);
		span[1] = speller->parents.len - span[0];
	}
	size_t before = PARTITION_POINT(
		span[1], i, DIE_KEY(&speller->parents.at[span[0] + i].die) <= DIE_KEY(die));
	if (!before)
		return false;
	const struct parent_die *child = &speller->parents.at[span[0] + before - 1];
	*ret = child->die;
	return child->end > DIE_KEY(die);
}

static void spell_scopes(struct speller *speller, Dwarf_Die *die, struct text *text)
{
	Dwarf_Die scope, inner;
	if (!die_may_be_scoped(die) || !dwarf_diecu(die, &scope, nullptr, nullptr))
		return;
	while (find_child_around(speller, &scope, die, &inner) && inner.addr != die->addr) {
		const char *name = die_scope_name(&inner);
		if (!name)
			return;
		text_puts(text, name);
		text_puts(text, "::");
		scope = inner;
	}
}

void spell_qualified(struct speller *speller, Dwarf_Die *die, struct text *text)
{
	struct text *known = &speller->text;
	uint64_t *span = keymap_at(&speller->names, KEY(DIE_KEY(die)));
	if (!span[1]) {
		span[0] = known->len;
		Dwarf_Die declared;
		spell_scopes(speller,
			     die_follow(die, DW_AT_specification, &declared) ? &declared : die,
			     known);
		text_puts(known, dwarf_diename(die) ?: "{...}");
		span[1] = known->len - span[0];
	}
	if (span[1])
		text_add(text, known->at + span[0], span[1]);
}

const char *spell_alias(struct speller *speller, Dwarf_Die *type)
{
	Dwarf_Die unit, target;
	uint32_t known = speller->aliases.len;
	if (dwarf_diecu(type, &unit, nullptr, nullptr) &&
	    keymap_add(&speller->aliases, KEY(DIE_KEY(&unit))) == known) {
		die_for_each_child(child, &unit)
		{
			if (dwarf_tag(&child) != DW_TAG_typedef || !die_type(&child, &target))
				continue;
			uint64_t *name = keymap_at(&speller->aliases, KEY(DIE_KEY(&target)));
			*name = *name ?: (uintptr_t)dwarf_diename(&child);
		}
	}
	return (const char *)*keymap_at(&speller->aliases, KEY(DIE_KEY(type)));
}

static const char *keyword(int tag)
{
	switch (tag) {
	case DW_TAG_structure_type:
		return "struct ";
	case DW_TAG_class_type:
		return "class ";
	case DW_TAG_union_type:
		return "union ";
	case DW_TAG_enumeration_type:
		return "enum ";
	case DW_TAG_const_type:
		return "const ";
	case DW_TAG_volatile_type:
		return "volatile ";
	case DW_TAG_restrict_type:
		return "restrict ";
	case DW_TAG_atomic_type:
		return "_Atomic ";
	default:
		return "";
	}
}

struct spell {
	struct speller *speller;
	enum spelling how;
	struct text *text;
	int depth;
};

static bool names_anonymous_type(Dwarf_Die *alias)
{
	Dwarf_Die target;
	return die_type(alias, &target) && *keyword(dwarf_tag(&target)) &&
	       !tag_is_qualifier(dwarf_tag(&target)) && !dwarf_diename(&target);
}

/* Skips what this spelling leaves out. `ret` may be `die`. */
static Dwarf_Die *skip_unspelled(Dwarf_Die *die, enum spelling how, bool qualifiers, Dwarf_Die *ret)
{
	for (int depth = 0; die && depth < DIE_MOST_DEPTH; depth++) {
		int tag = dwarf_tag(die);
		bool skips = tag == DW_TAG_typedef
				     ? how != SPELL_SOURCE && !names_anonymous_type(die)
				     : tag_is_qualifier(tag) && (how != SPELL_SOURCE || qualifiers);
		if (!skips)
			return die;
		Dwarf_Die target;
		if (!die_type(die, &target))
			break;
		*ret = target;
		die = ret;
	}
	return nullptr;
}

/* The tag that decides on parentheses and on where a qualifier goes. */
static int shape_of(Dwarf_Die *die, enum spelling how)
{
	Dwarf_Die storage;
	die = skip_unspelled(die, how, true, &storage);
	return die ? dwarf_tag(die) : 0;
}

static bool needs_parentheses(Dwarf_Die *target, enum spelling how)
{
	int tag = shape_of(target, how);
	return tag == DW_TAG_array_type || tag == DW_TAG_subroutine_type;
}

static void add_word(struct spell spell, const char *word)
{
	text_puts(spell.text, word);
	if (spell.how == SPELL_SOURCE)
		text_putc(spell.text, ' ');
}

static void add_before(struct spell spell, Dwarf_Die *die);

static void add_qualified_type(struct spell spell, int tag, Dwarf_Die *target)
{
	int shape = shape_of(target, spell.how);
	/* The elements of an array repeat its qualifiers. */
	if (!tag_is_pointer(shape) && shape != DW_TAG_array_type)
		text_puts(spell.text, keyword(tag));
	add_before(spell, target);
	if (tag_is_pointer(shape))
		text_puts(spell.text, keyword(tag));
}

static void add_pointer(struct spell spell, int tag, Dwarf_Die *target)
{
	/* C cannot name an anonymous struct a second time. */
	if (spell.how == SPELL_SOURCE && target && tag_has_members(dwarf_tag(target)) &&
	    !dwarf_diename(target))
		target = nullptr;
	add_before(spell, target);
	if (needs_parentheses(target, spell.how))
		text_putc(spell.text, '(');
	text_puts(spell.text, tag == DW_TAG_reference_type	    ? "&"
			      : tag == DW_TAG_rvalue_reference_type ? "&&"
			      : tag == DW_TAG_ptr_to_member_type    ? "::*"
								    : "*");
}

/* An enumeration with no name is defined where it is used. */
static void add_enumerators(struct text *text, Dwarf_Die *enumeration)
{
	const char *before = "enum { ";
	uint32_t implied = 0;
	die_for_each_child(child, enumeration)
	{
		uint32_t value = die_number(&child, DW_AT_const_value, 0);
		text_printf(text, "%s%s", before, dwarf_diename(&child) ?: "");
		if (value != implied)
			text_printf(text, " = %d", (int)value);
		implied = value + 1;
		before = ", ";
	}
	text_puts(text, *before == ',' ? " } " : "int ");
}

/* Rust names its pointers. */
static bool is_spelled_pointer(Dwarf_Die *die)
{
	int tag = dwarf_tag(die);
	return (tag_is_pointer(tag) || tag == DW_TAG_ptr_to_member_type) && !dwarf_diename(die);
}

static void add_before(struct spell spell, Dwarf_Die *die)
{
	Dwarf_Die storage, inner;
	die = skip_unspelled(die, spell.how, false, &storage);
	if (!die || ++spell.depth > DIE_MOST_DEPTH) {
		add_word(spell, "void");
		return;
	}
	int tag = dwarf_tag(die);
	Dwarf_Die *target = die_type(die, &inner) ? &inner : nullptr;
	const char *name = dwarf_diename(die);
	if (tag_is_qualifier(tag)) {
		add_qualified_type(spell, tag, target);
	} else if (is_spelled_pointer(die)) {
		add_pointer(spell, tag, target);
	} else if (tag == DW_TAG_enumeration_type && !name && spell.how == SPELL_SOURCE &&
		   dwarf_bytesize(die) == sizeof(int)) {
		add_enumerators(spell.text, die);
	} else if (tag == DW_TAG_array_type || tag == DW_TAG_subroutine_type ||
		   (tag == DW_TAG_enumeration_type && !name && target)) {
		add_before(spell, target);
	} else if (tag == DW_TAG_base_type && name) {
		add_word(spell, type_usual_name(name));
	} else {
		if (spell.how != SPELL_BARE)
			text_puts(spell.text, keyword(tag));
		spell_qualified(spell.speller, die, spell.text);
		add_word(spell, "");
	}
}

static void add_after(struct spell spell, Dwarf_Die *die);

static void add_parameters(struct spell spell, Dwarf_Die *function)
{
	struct text *text = spell.text;
	text_putc(text, '(');
	size_t start = text->len;
	die_for_each_child(child, function)
	{
		Dwarf_Die type;
		if (text->len > MOST_SPELLED)
			break;
		if (die_type(&child, &type)) {
			text_puts(text, text->len > start ? ", " : "");
			add_before(spell, &type);
			text->len -= *vec_last(text) == ' ';
			add_after(spell, &type);
		} else if (text->len > start) {
			text_puts(text, ", ...");
		}
	}
	if (text->len == start && spell.how == SPELL_SOURCE && die_has(function, DW_AT_prototyped))
		text_puts(text, "void");
	text_putc(text, ')');
}

static void add_dimensions(struct text *text, Dwarf_Die *array)
{
	die_for_each_child(child, array)
	{
		text_putc(text, '[');
		if (die_dimension(&child) || die_number(&child, DW_AT_count, 1) == 0)
			text_add_decimal(text, die_dimension(&child), 0);
		text_putc(text, ']');
	}
}

static void add_after(struct spell spell, Dwarf_Die *die)
{
	Dwarf_Die storage, inner;
	die = skip_unspelled(die, spell.how, true, &storage);
	if (!die || ++spell.depth > DIE_MOST_DEPTH)
		return;
	Dwarf_Die *target = die_type(die, &inner) ? &inner : nullptr;
	if (dwarf_tag(die) == DW_TAG_array_type)
		add_dimensions(spell.text, die);
	else if (dwarf_tag(die) == DW_TAG_subroutine_type)
		add_parameters(spell, die);
	else if (!is_spelled_pointer(die))
		return;
	else if (needs_parentheses(target, spell.how))
		text_putc(spell.text, ')');
	add_after(spell, target);
}

void spell_before(struct speller *speller, Dwarf_Die *type, enum spelling how, struct text *text)
{
	add_before((struct spell){ speller, how, text }, type);
}

void spell_after(struct speller *speller, Dwarf_Die *type, enum spelling how, struct text *text)
{
	add_after((struct spell){ speller, how, text }, type);
}

void spell_pointer_to(struct speller *speller, Dwarf_Die *type, enum spelling how,
		      struct text *text)
{
	struct spell spell = { speller, how, text };
	add_pointer(spell, DW_TAG_pointer_type, type);
	if (needs_parentheses(type, how))
		text_putc(text, ')');
	add_after(spell, type);
}
