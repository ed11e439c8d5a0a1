/* A binary's symbols in order, and the readers that fill such a table. */
#pragma once

#include "util/binary/files/elf_file.h"
#include "util/binary/internal.h"

struct symbol_table {
	VEC(struct symbol) symbols; /* by rising start */
	struct arena names;	    /* those that no file holds as a string */
	struct elf_file *embedded;  /* MiniDebugInfo */
	/* Optional: how many symbols start before each multiple of 1 << `shift` from the first. */
	u32_vec signposts;
	unsigned int shift;
};

void symbol_table_destroy(struct symbol_table *table);
DEFINE_DROP(symbol_table, symbol_table_destroy)

/* Restores the order after symbols were appended. Stable. */
void symbol_table_sort(struct symbol_table *table);
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t place);

/* Each fills an empty table. */
void elf_read_functions(struct binary *binary, struct symbol_table *table);
void elf_read_variables(struct binary *binary, struct symbol_table *table);

/* Adds NAME@plt for each stub, to a table of functions by file offset. */
void plt_add_stubs(const struct elf_file *file, struct symbol_table *table);
