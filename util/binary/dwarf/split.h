/* With split DWARF, a program has only a skeleton of each unit. The rest is in a .dwo file. */
#pragma once

#include "util/binary/dwarf/unit_list.h"

struct split_unit {
	struct elf_file *file;
	struct unit_list list;
	struct listed_unit *unit;
};

/* null if the unit is no skeleton, or if its .dwo file is missing or from another build. */
struct split_unit *split_unit_open(const struct unit *skeleton);
void split_unit_close(struct split_unit *split);
DEFINE_DROP(split_unit, split_unit_close)
