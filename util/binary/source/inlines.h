/* The calls that were inlined in one unit. A function's entries are read when it is first asked
 * for. */
#pragma once

#include "util/base/keymap.h"
#include "util/binary/source/ranges.h"

#define NO_CALL UINT32_MAX

struct inlined_call {
	Dwarf_Off entry;
	uint32_t parent; /* the call that this is within, or NO_CALL; always an earlier one */
	uint32_t file, line;
	const char *name; /* read on first use */
};

/* One thread at a time may use it. All zeros is the first state. */
struct inlines {
	enum {
		FUNCTIONS_UNREAD,
		FUNCTIONS_OUTER,
		FUNCTIONS_ALL
	} progress;
	struct range_index functions;	/* value: the entry's offset */
	struct keymap read_functions;	/* that offset -> an id */
	VEC(struct range_index) bodies; /* by id; value: the innermost call */
	VEC(struct inlined_call) calls;
};

/* The innermost call at an address, or NO_CALL. `unit` is from dwarf_loan_unit(). */
uint32_t inlines_find(struct inlines *inlines, Dwarf_Die *unit, uint64_t address);
/* The name of the function that was called: mangled, if it has such a name. */
const char *inlines_name(struct inlines *inlines, Dwarf_Die *unit, uint32_t call);
void inlines_release(struct inlines *inlines);
