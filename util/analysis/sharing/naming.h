/* Says what data and what code the sampled accesses are. */
#pragma once

#include "util/analysis/sharing/spots.h"
#include "util/binary/types/types.h"

/* A spot of a contended line, on its way to a finding. */
struct named_spot {
	const struct spot *spot;
	uint32_t line_offset, size; /* within the line; at least one byte */
	struct sharing_data data;
	bool overlaps;
	enum verdict verdict; /* of its cost: never VERDICT_BOTH */
};
typedef VEC(struct named_spot) named_spot_vec;

struct namer {
	struct contention *contention;
	struct keymap places;
	VEC(struct type_query) queries; /* by the id of the place */
	struct keymap fields;		/* from a type, an offset and a size to a name */
	struct keymap names;		/* from a name's address to its printable copy */
};

struct namer namer_create(struct contention *contention);
void namer_release(struct namer *namer);

/* Ask for every place first, so that namer_resolve() can type them all in parallel. */
void namer_ask(struct namer *namer, struct place place);
void namer_resolve(struct namer *namer);

/* What an instruction touches, by its type alone. */
struct sharing_data namer_data(struct namer *namer, struct place place);
/* Appends the spots that took part in the line's contention. */
void namer_line(struct namer *namer, const struct contended_line *line, named_spot_vec *ret);
struct sharing_code namer_code(struct namer *namer, struct place place);

/* An atomic or a lock: it has members, but they are of no use to its user. */
bool type_is_opaque(const struct data_type *type);

/* A struct of the user's. */
static inline bool type_is_telling(const struct data_type *type)
{
	return type && type_has_members(type) && !type_is_opaque(type);
}

/* overlap.c: sets `overlaps` and `verdict` for the spots of one line. */
void classify_overlaps(struct named_spot *spots, size_t count, uint32_t span);

/* fix.c and distance.c: complete a finding that has its accesses. */
void suggest_fix(struct sharing *sharing, struct sharing_finding *finding);
void measure_distance(const struct features *features, struct sharing_finding *finding);

static inline void sorted_insert(u32_vec *sorted, uint32_t number)
{
	size_t at = PARTITION_POINT(sorted->len, i, sorted->at[i] < number);
	if (at < sorted->len && sorted->at[at] == number)
		return;
	vec_push(sorted, 0);
	memmove(sorted->at + at + 1, sorted->at + at, (sorted->len - 1 - at) * sizeof(number));
	sorted->at[at] = number;
}
