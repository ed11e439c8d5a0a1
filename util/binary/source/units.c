/*
 * Which compilation unit has an address. The units' own ranges are read, not .debug_aranges: clang
 * and rustc leave that out, and a program linked from several compilers' objects has part of one.
 */
#include <dwarf.h>

#include "util/binary/debug_info.h"
#include "util/binary/part.h"
#include "util/binary/source/ranges.h"

enum {
	MOST_MAPPED = 4 << 20, /* of .debug_info, while its units are listed */
};

static struct range_index *index_units(struct binary *binary)
{
	struct range_index *index = xcalloc(1, sizeof(*index));
	AUTO(dwarf_loan_end) struct dwarf_loan loan = binary_borrow_dwarf(binary, DWARF_FOR_SCOPES);
	Dwarf_Die unit;
	uint8_t type;
	uint64_t parked = 0;
	for (Dwarf_CU *cu = NULL;
	     loan.dwarf && !dwarf_get_units(loan.dwarf, cu, &cu, NULL, &type, &unit, NULL);) {
		if (type == DW_UT_compile || type == DW_UT_skeleton)
			range_index_add_entry(index, &unit, dwarf_dieoffset(&unit));
		if (dwarf_dieoffset(&unit) - parked > MOST_MAPPED) {
			parked = dwarf_dieoffset(&unit);
			binary_park_files(binary);
		}
	}
	range_index_finish(index);
	binary_park_files(binary);
	return index;
}

static void destroy_index(struct range_index *index)
{
	range_index_release(index);
	free(index);
}

DEFINE_BINARY_PART(units_part, struct range_index, index_units, destroy_index)

uint64_t binary_unit_at(struct binary *binary, uint64_t address)
{
	const struct range *range = range_index_find(units_part(binary), address);
	return range ? range->value : NO_UNIT;
}
