#include "util/binary/needs.h"

#include "util/binary/dwarf/units.h"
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
	const struct dwarf_units *units = binary_units(binary);
	return units && units->has_skeletons;
}
