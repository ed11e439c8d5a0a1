/* What an architecture's linkers write: relocations, and the stubs of the PLT. */
#pragma once

#include "arch/arch.h"
#include "util/base/cursor.h"
#include "util/base/vec.h"

enum relocation_kind {
	RELOCATION_OTHER,
	RELOCATION_ABSOLUTE_32,
	RELOCATION_ABSOLUTE_64,
	RELOCATION_RELATIVE,	      /* an address in the same binary */
	RELOCATION_INDIRECT,	      /* what an ifunc's resolver chooses */
	RELOCATION_GLOBAL,	      /* a symbol's address, in the global offset table */
	RELOCATION_THREAD_OFFSET,     /* a variable's distance from the thread pointer */
	RELOCATION_THREAD_DESCRIPTOR, /* calling through it gives that distance */
	RELOCATION_THREAD_MODULE,     /* the first word of what __tls_get_addr() takes */
	RELOCATION_KINDS,
};

struct plt_stub {
	uint64_t start, size; /* within the section */
	uint64_t slot;	      /* the address that it jumps through */
	bool is_lazy;	      /* then `slot` is instead an index of .rela.plt */
};

typedef VEC(struct plt_stub) plt_stub_vec;

struct link_ops {
	uint32_t relocations[RELOCATION_KINDS]; /* ELF's number for each */
	/* Appends the stubs, in order, of a section that was linked at `address`. */
	void (*find_stubs)(struct cursor code, uint64_t address, plt_stub_vec *stubs);
};

/* `arch` may be null. */
static inline enum relocation_kind relocation_kind_of(const struct arch *arch, uint32_t type)
{
	for (int kind = RELOCATION_OTHER + 1; arch && kind < RELOCATION_KINDS; kind++)
		if (arch->linking->relocations[kind] == type)
			return kind;
	return RELOCATION_OTHER;
}
