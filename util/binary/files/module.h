/* A kernel module is not linked yet. This does as much of the linking as names and lines need. */
#pragma once

#include "util/binary/files/elf_file.h"

enum {
	/* Where its code is taken to start. Not 0, which in DWARF marks discarded code. */
	MODULE_START = 0x10000,
};

/*
 * Gives each section an address. Code is laid out as the kernel does it, one aligned section after
 * the other; what the kernel puts elsewhere or frees is far above.
 */
void module_lay_out(struct elf_file *file);
/* Applies to a section's `contents` the absolute relocations, which are all that DWARF has. */
void module_relocate(const struct elf_file *file, struct elf_section *section);
