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
	struct keymap holders; /* by unit: an array, sorted by what they hold, and its length */
	int depth;
};

/* NULL if the binary has no DWARF. */
struct type_reader *type_reader_create(struct binary *binary);
void type_reader_destroy(struct type_reader *reader);
const struct die_index *type_reader_unit(struct type_reader *reader, uint64_t unit);

/* The type of a variable or member, or what a function returns. Never NULL. */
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

/* die_file() for a struct that a reader made. */
uint64_t type_reader_file(const struct data_type *type);

/* A struct that has another as a member or base. */
struct holder {
	uint64_t held; /* the other's entry */
	uint64_t offset;
	Dwarf_Die die, named;
};

/* The structs of a unit that hold one of this reader's structs. */
const struct holder *type_reader_holders(struct type_reader *reader, uint64_t unit,
					 const struct data_type *type, size_t *count);
const struct data_type *type_reader_holder_type(struct type_reader *reader,
						const struct holder *holder);
