#include "util/binary/needs.h"

#include <dwarf.h>

#include "util/binary/debug_info.h"
#include "util/binary/files/search.h"
#include "util/binary/internal.h"
#include "util/binary/symbols/kernel.h"

bool binary_find_files(struct binary *binary)
{
	binary_alt_file(binary); /* which takes the main file and the debug file */
	if (binary->origin.kind == BINARY_KERNEL && kernel_kallsyms(binary))
		return true;
	size_t count;
	binary_symbols(binary, &count);
	return count || binary_main_file(binary);
}

void binary_list_files(struct binary *binary, bundle_file_vec *files)
{
	HOLD(&binary->lock);
	vec_append(files, binary->used_files.at, binary->used_files.len);
}

bool binary_has_split_dwarf(struct binary *binary)
{
	AUTO(dwarf_loan_return)
	struct dwarf_loan loan = binary_borrow_dwarf(binary, DWARF_FOR_SCOPES);
	uint8_t type;
	for (Dwarf_CU *cu = NULL;
	     loan.dwarf && !dwarf_get_units(loan.dwarf, cu, &cu, NULL, &type, NULL, NULL);)
		if (type == DW_UT_skeleton)
			return true;
	return false;
}
