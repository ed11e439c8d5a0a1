/*
 * What a unit says of functions: where their code is, what was inlined into it, and their names.
 * It is a fraction of the unit's size, needs none of its bytes, and never changes.
 */
#pragma once

#include "util/binary/dwarf/unit.h"

constexpr uint32_t NO_CALL = UINT32_MAX;

struct outlined_function {
	struct extent code;
	uint32_t first_call, end_call; /* among these lie the calls of nested functions too */
};

struct inlined_call {
	struct extent code;
	uint32_t function;
	uint32_t parent; /* the call that this is within, or NO_CALL; always an earlier one */
	uint32_t entry;	 /* from the start of the unit */
	uint32_t file, line;
};

struct outline {
	VEC(struct outlined_function) functions;
	VEC(struct inlined_call) calls;
	VEC(struct naming) namings; /* by entry */
	struct arena texts;
};

/* Keeps what comes before any damage. */
void outline_read(struct outline *outline, const struct unit *unit, struct cursor bytes,
		  struct entry_reader *reader);
void outline_release(struct outline *outline);

/* An entry with a linkage name has neither of the others. */
struct entry_names {
	struct form_value linkage_name, name;
	struct form_value origin; /* the entry that it is an instance or the definition of */
};

/* Of a function or an inlined call. */
struct entry_names outline_names(const struct outline *outline, uint64_t entry);
