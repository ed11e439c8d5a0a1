/* Writes DWARF types as C declares them. */
#pragma once

#include "util/base/arena.h"
#include "util/base/text.h"
#include "util/binary/types/die.h"
#include "util/binary/types/type.h"

/* What is remembered to find the scopes around an entry, since DWARF links only downwards. */
struct speller {
	struct keymap children; /* by entry: the first in `parents`, and the count */
	VEC(struct parent_die) parents;
	struct keymap names; /* by entry: where its qualified name is in `text`, and the length */
	struct text text;
	/* By the entry that a typedef names. A unit is listed once it has been read. */
	struct keymap aliases;
};

#define SPELLER                                                                                    \
	((struct speller){                                                                         \
		.children = KEYMAP(1, 2), .names = KEYMAP(1, 2), .aliases = KEYMAP(1, 1) })

void speller_release(struct speller *speller);

enum spelling {
	SPELL_SOURCE, /* with typedefs and qualifiers */
	SPELL_PLAIN,  /* without them, and without spaces before stars */
	SPELL_BARE,   /* nor `struct` or `class`, on which a declaration and a definition may differ
		       */
};

/* What goes before and after a name declared with a type. null is void. */
void spell_before(struct speller *speller, Dwarf_Die *type, enum spelling how, struct text *text);
void spell_after(struct speller *speller, Dwarf_Die *type, enum spelling how, struct text *text);

/* The whole name of a pointer to a type, for which there need be no entry. */
void spell_pointer_to(struct speller *speller, Dwarf_Die *type, enum spelling how,
		      struct text *text);

/* An entry's name after those of the namespaces and classes around it. */
void spell_qualified(struct speller *speller, Dwarf_Die *die, struct text *text);

/* The name of the first typedef, in the same unit, of a type. null if it has none. */
const char *spell_alias(struct speller *speller, Dwarf_Die *type);

/* How a scope appears in a qualified name; null if the entry is no such scope. */
const char *die_scope_name(Dwarf_Die *die);
/* False in C, which has one scope for tags. */
bool die_may_be_scoped(Dwarf_Die *die);
/* `name` is the type's, as spelled. */
enum type_language die_language(Dwarf_Die *type, const char *name);
