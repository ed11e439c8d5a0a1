/* The text of /proc/kallsyms: the kernel's own symbols, by rising address, and then its modules'.
 */
#pragma once

#include "util/binary/symbols/table.h"

struct kallsyms;

/* Takes over the blob. null if it has no addresses. Give `in_order` for what a kernel wrote. */
struct kallsyms *kallsyms_create(struct blob text, bool in_order);
void kallsyms_destroy(struct kallsyms *kallsyms);
DEFINE_DROP(kallsyms, kallsyms_destroy)

/* Moves the kernel's symbols so that one of them is at an address. Call before any look-up. */
bool kallsyms_anchor(struct kallsyms *kallsyms, const char *name, uint64_t address);

/* Parses only the few lines around the address. Safe on any thread. */
const struct symbol *kallsyms_find(struct kallsyms *kallsyms, uint64_t address);
/* Fills an empty table with copies of all the kernel's own symbols. */
void kallsyms_read_kernel(const struct kallsyms *kallsyms, struct symbol_table *table);
/* The same for a module, by distance from the start of its code, which is given; or 0. */
uint64_t kallsyms_read_module(const struct kallsyms *kallsyms, const char *module,
			      struct symbol_table *table);
