/* One pointer that a function casts to two unrelated structs: an access may be to either. */
#pragma once

#include "util/binary/types/seeds.h"
#include "util/binary/types/types.h"

struct rivalry {
	const struct register_fact *sides[2];
};

struct rivals {
	const struct seeds *seeds;
	const struct graph *graph;
	const struct locals *locals;
	VEC(struct rivalry) pairs;
};

/* After seeds_place(). Keeps its arguments. */
void rivals_find(struct rivals *rivals, const struct seeds *seeds, const struct graph *graph,
		 const struct locals *locals);
void rivals_release(struct rivals *rivals);

/* Whether an instruction's access fits a rival of the type that it was given. */
bool rivals_contest(const struct rivals *rivals, uint32_t at, const struct typed_access *access);
