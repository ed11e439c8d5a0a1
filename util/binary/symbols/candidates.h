/* Sorts ELF symbols, and picks the name that perf would where an address has several. */
#pragma once

#include "util/binary/symbols/table.h"

/* All zeros is the first state. */
struct candidates {
	VEC(struct candidate) all;
	/* MiniDebugInfo has only what .dynsym lacks, so there can be two. */
	struct name_table {
		const struct elf_file *file;
		struct cursor names;
	} tables[2];
	unsigned int table_count;
};

void candidates_begin_table(struct candidates *candidates, const struct elf_file *file,
			    const struct elf_symbols *symbols);
/* `room` is the distance to the end of the symbol's section. */
void candidates_add(struct candidates *candidates, const GElf_Sym *symbol, uint64_t start,
		    uint64_t room);
/* Fills an empty table, which takes over the candidates' memory. */
void candidates_choose(struct candidates *candidates, struct symbol_table *table);
