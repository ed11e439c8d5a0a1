/* From the entry of a member or a variable to its plain type and its place. */
#pragma once

#include "util/binary/types/die.h"

constexpr uint64_t MOST_TYPE_BYTES = UINT64_C(1) << 48;

enum {
	MOST_ALIGNMENT = 1 << 28,
};

/* What the typedefs and qualifiers on the way to a type say. */
struct wrappers {
	Dwarf_Die last_typedef; /* `addr` is null without one */
	uint32_t alignment;
	bool is_atomic;
};

/* The entry's type, without those. False for void. */
bool unwrap_type_of(Dwarf_Die *die, struct wrappers *wrappers, Dwarf_Die *ret);
/* 0 if the entry has none. */
uint32_t stated_alignment(Dwarf_Die *die);
/* False for a virtual base, whose place only the running program knows. */
bool member_offset(Dwarf_Die *die, uint64_t *ret);
