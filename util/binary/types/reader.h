/*
 * Turns DWARF entries into types, each on first use. A reader borrows one libdw handle for life,
 * and is for one thread. What it makes lasts as long as it does.
 */
#pragma once

#include "util/binary/types/index.h"
#include "util/binary/types/spell.h"
#include "util/binary/types/types.h"

struct type_reader {
	struct binary *binary;
	struct dwarf_loan loan;
	struct arena arena;
	struct speller speller;
	struct keymap types;	    /* by entry and naming typedef */
	struct keymap declarations; /* by the entry of a member's type */
	struct keymap holders;	    /* for casts.c, by unit: an array and its length */
	int depth;
};

/* null if the binary has no DWARF. */
struct type_reader *type_reader_create(struct binary *binary);
void type_reader_destroy(struct type_reader *reader);
const struct die_index *type_reader_unit(struct type_reader *reader, uint64_t unit);

/* The type of a variable or member, or what a function returns. Never null. */
const struct data_type *type_reader_type_of(struct type_reader *reader, Dwarf_Die *die);
/* What a pointer points to, or a function type returns. `type` must be this reader's. */
const struct data_type *type_reader_target(struct type_reader *reader,
					   const struct data_type *type);
/* The definition of one of this reader's types, if it is incomplete and some unit has one. */
const struct data_type *type_reader_complete(struct type_reader *reader,
					     const struct data_type *type);

/* Types that may have no entry. Each has the id that its entry would give it. */
const struct data_type *type_reader_pointer_to(struct type_reader *reader,
					       const struct data_type *target);
const struct data_type *type_reader_scalar(struct type_reader *reader, const char *name,
					   uint64_t size, bool is_float);

/* The type of an entry, under the name of `named`, which is the entry itself or a typedef of it. */
const struct data_type *type_reader_named(struct type_reader *reader, Dwarf_Die *die,
					  Dwarf_Die *named);
/* The entry of a struct that a reader made. */
Dwarf_Die type_reader_entry(const struct data_type *type);
