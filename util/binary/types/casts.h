/*
 * A cast inside an expression leaves no variable behind. But its type is among the unit's types, so
 * an access outside a struct can sometimes be named by elimination.
 */
#pragma once

#include "util/binary/types/reader.h"

struct cast_access {
	const struct data_type *type;
	uint64_t offset; /* may be negative */
	uint32_t size;
	bool is_float;
};

/*
 * Looks at each struct of the unit that embeds `access->type`, and at an array of that type. If
 * exactly one of them has a field that the access fits, rewrites the access in its terms.
 *
 * `header` is the file that the code was inlined from, or 0. If it declares any of those structs,
 * only they count: such code is their accessor.
 */
bool cast_by_elimination(struct type_reader *reader, uint64_t unit, uint64_t header,
			 struct cast_access *access);
