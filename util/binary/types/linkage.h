/* What the linker arranged: the slots of the global offset table, and the thread-local block. */
#pragma once

#include "util/base/keymap.h"
#include "util/base/vec.h"
#include "util/binary/contents.h"

enum slot_kind {
	SLOT_ADDRESS,
	SLOT_THREAD_OFFSET,	/* a variable's distance from the thread pointer */
	SLOT_THREAD_DESCRIPTOR, /* calling through it gives that distance */
	SLOT_THREAD_INDEX,	/* __tls_get_addr() turns it into the variable's address */
};

struct got_slot {
	enum slot_kind kind;
	const char *import; /* the symbol, if another binary defines it */
	uint64_t value;	    /* else an address, or an offset in the thread-local block */
};

struct linkage {
	struct section got, got_plt;
	struct keymap slot_ids; /* by address */
	VEC(struct got_slot) slots;
	/* Where the program lies if it cannot move, so that a constant can be an address in it. */
	uint64_t fixed_start, fixed_end;
	int64_t thread_pointer; /* as an offset in a program's thread-local block */
};

/* Never null. */
const struct linkage *binary_linkage(struct binary *binary);

/* The names of the thread-local variable at an offset in the block, or null. */
const struct symbol *binary_thread_symbols(struct binary *binary, uint64_t offset, size_t *count);
bool linkage_in_got(const struct linkage *linkage, uint64_t address);
/* False outside the table, and for a slot that neither a relocation nor the file fills. */
bool linkage_slot(const struct linkage *linkage, uint64_t address, struct got_slot *ret);
