/* Says what data and what code the sampled accesses are. */
#pragma once

#include "util/analysis/sharing/known_types.h"
#include "util/analysis/sharing/spots.h"
#include "util/binary/types/types.h"

/* A spot of a contended line, on its way to a finding. */
struct named_spot {
	const struct spot *spot;
	uint32_t line_offset;
	uint32_t start, size; /* the bytes of the line that it stands for: at least one */
	struct sharing_data data;
	bool overlaps;
	double false_share, true_share; /* of its cost; both are 0 if no rival was seen */
};
typedef VEC(struct named_spot) named_spot_vec;

struct namer {
	struct contention *contention;
	struct keymap places;
	VEC(struct type_query) queries; /* by the id of the place */
	struct keymap fields;		/* by type, offset and size */
	VEC(struct spelling) spellings; /* by the id of the field */
	struct strtab names;
	string_vec copies; /* printable, by the id of the name */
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

/* Where in the line an access starts, or the atomic or lock that it is inside of. */
static inline int64_t unit_start(const struct sharing_data *data, uint32_t line_offset)
{
	return (int64_t)line_offset -
	       (data->unit_size ? (int64_t)(data->offset - data->unit_offset) : 0);
}

/* overlap.c: sets `overlaps` and the shares for the spots of one line. */
void classify_overlaps(struct named_spot *spots, size_t count, uint32_t span);

/* fix.c and distance.c: complete a finding that has its accesses. */
void suggest_fix(struct sharing *sharing, struct sharing_finding *finding);
void measure_distance(const struct features *features, struct sharing_finding *finding);
