/* Finds the inlined calls of one unit by address. A function's are indexed when it is first asked
 * for. */
#pragma once

#include "util/binary/dwarf/outline.h"

/* One thread at a time may use it. */
struct inlines {
	const struct unit *unit;
	const struct outline *outline;
	struct range_index functions;
	struct keymap indexed;		/* a function -> an id */
	VEC(struct range_index) bodies; /* by id; value: the innermost call */
};

void inlines_init(struct inlines *inlines, const struct unit *unit, const struct outline *outline);
void inlines_release(struct inlines *inlines);

/* The innermost call at an address, or NO_CALL. */
uint32_t inlines_find(struct inlines *inlines, uint64_t address);
