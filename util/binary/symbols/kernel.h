/* Chooses where the names of a kernel and its modules come from. Another kernel's are never used.
 */
#pragma once

#include "util/binary/symbols/kallsyms.h"

/* null if the names must come from a vmlinux, or from nowhere. */
struct kallsyms *kernel_kallsyms(struct binary *kernel);

/* Each fills an empty table. */
void kernel_read_symbols(struct binary *kernel, struct symbol_table *table);
void module_read_symbols(struct binary *module, struct symbol_table *table);
