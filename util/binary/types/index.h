/* Finds entries by address and by name, in one compilation unit or in a whole binary. */
#pragma once

#include "util/base/vec.h"
#include "util/binary/types/die.h"

/* Names an entry for any handle on the binary. */
struct die_ref {
	uint64_t unit; /* for dwarf_loan_unit(); NO_UNIT for the file that dwz shares */
	uint64_t offset;
};

struct placed_die {
	uint64_t start, end; /* a variable's `end` is not known here */
	struct die_ref ref;
};

typedef VEC(struct placed_die) placed_die_vec;

enum name_space {
	NAME_OF_TYPE,	/* the definition of a struct, class or union, by its qualified name; in a
			   binary's index */
	NAME_OF_SYMBOL, /* a variable or function, defined or declared, by its name in ELF */
};

struct die_index {
	placed_die_vec functions, globals, thread_locals;
	struct keymap names;
	bool declares_all; /* the unit has an entry for each variable that its code uses */
	/* Of one unit only: definitions, and the typedefs that name anonymous ones. */
	VEC(struct die_ref) structs;
};

/* Each is built on first use, and shared by all threads. */
const struct die_index *die_index_of_unit(struct binary *binary, const struct dwarf_loan *loan,
					  uint64_t unit);
/* Every unit's variables and type definitions. */
const struct die_index *die_index_of_binary(struct binary *binary);

/* False if there is none, or if several different types have the name. */
bool die_index_find(const struct die_index *index, enum name_space space, const char *name,
		    struct die_ref *ret);
/* The last entry that does not start after the address, or null. */
const struct placed_die *placed_die_before(const placed_die_vec *dies, uint64_t address);
bool die_ref_open(const struct dwarf_loan *loan, struct die_ref ref, Dwarf_Die *ret);
