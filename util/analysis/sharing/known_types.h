/* The types that are known by their names: atomics, locks and those of standard libraries. */
#pragma once

#include "util/binary/types/type.h"

/* A type's name without its keyword and its scopes: "Vec<u8>" for "struct alloc::vec::Vec<u8>". */
const char *type_bare_name(const char *name);

/* An atomic or a lock: it has members, but they are of no use to its user. */
bool type_is_opaque(const struct data_type *type);

/* One of the C++ or Rust standard library, whose declaration the user cannot edit. */
bool type_is_library(const struct data_type *type);

/* A struct whose members mean something to the user. */
static inline bool type_is_telling(const struct data_type *type)
{
	return type && type_has_members(type) && !type_is_opaque(type);
}
