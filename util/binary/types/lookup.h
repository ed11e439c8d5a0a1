/* Finds functions and variables through a reader. */
#pragma once

#include "util/binary/types/reader.h"

/* The function whose code is at an address, and its unit. */
bool type_reader_function(struct type_reader *reader, uint64_t address, uint64_t *unit,
			  Dwarf_Die *ret);
/* A unit's declaration or definition of an ELF symbol. */
bool type_reader_symbol(struct type_reader *reader, uint64_t unit, const char *name,
			Dwarf_Die *ret);
/* The variable of `dies`, which belong to an index, that covers an address. */
bool type_reader_variable(struct type_reader *reader, const placed_die_vec *dies, uint64_t address,
			  struct typed_global *ret);
