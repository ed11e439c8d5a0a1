/*
 * The data-type result model: for each event, its types; for each type, its fields; for each field,
 * the instructions that touch it. It points into the profile's binaries, and must not outlive them.
 */
#pragma once

#include "util/analysis/data_types/attribution.h"

struct heat {
	uint64_t samples, period;
	uint64_t reads, writes; /* samples; a read-modify-write counts as both */
};

/* An instruction that touches memory. */
struct heat_site {
	struct place place;
	struct typed_access access;
	struct heat heat;
	uint32_t field; /* the innermost row that it falls in, or HEAT_NO_FIELD */
};

typedef VEC(struct heat_site) heat_site_vec;

constexpr uint32_t HEAT_NO_FIELD = UINT32_MAX;

/*
 * A row of a type's layout. The members of a member follow it, one level deeper, if it is anonymous
 * or has samples; for an array they are those of its first element.
 */
struct heat_field {
	const struct type_member *member;
	uint64_t offset; /* in the outermost type */
	uint64_t hole;	 /* unused bytes after it */
	uint32_t depth;
	uint32_t end;	  /* the index of the first later row that is not inside it */
	struct heat heat; /* with that of the rows inside it */
	/* Some of its samples could as well belong to the bit-fields or union members after it. */
	bool is_shared;
};

struct heat_type {
	const struct data_type *type;
	uint32_t dso; /* of its hottest instruction */
	struct heat heat;
	VEC(struct heat_field) fields;
	heat_site_vec sites;	      /* hottest first */
	struct layout_advice *advice; /* advice.h; null if there is none */
};

struct heat_event {
	const char *name;
	struct heat total;	     /* every sample, also those that the options leave out */
	struct heat gaps[GAP_COUNT]; /* GAP_NONE has the typed samples */
	struct heat off_stack, off_stack_typed; /* memory accesses, except to the stack */
	VEC(struct heat_type) types;		/* hottest first */
	heat_site_vec untyped;			/* the same; without stack operations */
};

struct heat_map {
	const struct profile *profile;
	VEC(struct heat_event) events; /* those that have samples */
};

/* Which samples count. An empty list lets all through. */
struct heat_options {
	string_vec dsos, symbols;
};

/* Scans the recording. */
struct error *heat_map_create(struct profile *profile, const struct heat_options *options,
			      struct heat_map **ret);
void heat_map_destroy(struct heat_map *map);
DEFINE_DROP(heat_map, heat_map_destroy)

static inline double heat_share(const struct heat *part, const struct heat *whole)
{
	return whole->period ? 100.0 * (double)part->period / (double)whole->period : 0;
}

static inline void heat_add(struct heat *sum, const struct heat *more)
{
	sum->samples += more->samples;
	sum->period += more->period;
	sum->reads += more->reads;
	sum->writes += more->writes;
}

/* Whether a name, as a user writes it, means the type: "ledger", "struct ledger" or a typedef. */
bool type_answers_to(const struct data_type *type, const char *name);
