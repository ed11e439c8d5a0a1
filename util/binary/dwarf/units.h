/* A binary's compilation units, and the files that they refer to. Any thread may ask. */
#pragma once

#include "util/binary/dwarf/unit_list.h"

struct dwarf_units {
	struct unit_list own;	 /* is whole */
	struct unit_list shared; /* of the file that dwz shares; may be empty */
	struct once indexed;
	struct range_index by_code; /* value: an index of `own.units` */
	bool has_skeletons;
};

/* null if the binary has no DWARF. */
struct dwarf_units *binary_units(struct binary *binary);
/* The same, while other threads decompress what names, and perhaps lines, will need. */
struct dwarf_units *binary_prepare_units(struct binary *binary, bool with_lines);

/* The name of a function or an inlined call: mangled, if it has such a name. Or null. */
const char *dwarf_units_name(struct dwarf_units *units, struct listed_unit *listed, uint64_t entry);
