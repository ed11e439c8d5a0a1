/*
 * A binary's DWARF, through libdw. A libdw handle is for one thread at a time, so each binary lends
 * them from a pool. They share the sections' bytes, which are decompressed once. A Dwarf_Die is
 * good only while its handle is borrowed, but strings and blocks last as long as the binary.
 */
#pragma once

#include <elfutils/libdw.h>

#include "util/binary/contents.h"

/* Which sections a handle has. The others are never decompressed. */
enum dwarf_need {
	DWARF_FOR_TYPES,  /* entries, and all that they refer to but line tables */
	DWARF_FOR_FRAMES, /* only .debug_frame, of the main file or else the debug file */
	DWARF_NEEDS,
};

struct dwarf_loan {
	Dwarf *dwarf; /* null if the binary has no DWARF */
	struct dwarf_pool *pool;
};

/* Decompresses the sections now, in parallel. Optional. */
void binary_prepare_dwarf(struct binary *binary, enum dwarf_need need);

/* Write: AUTO(dwarf_loan_return) struct dwarf_loan loan = binary_borrow_dwarf(...); */
struct dwarf_loan binary_borrow_dwarf(struct binary *binary, enum dwarf_need need);
void dwarf_loan_return(struct dwarf_loan *loan);

constexpr uint64_t NO_UNIT = UINT64_MAX;

/* The offset of the entry of the compilation unit that has the code at an address, or NO_UNIT. */
uint64_t binary_unit_at(struct binary *binary, uint64_t address);

/* The entry whose children describe such a unit: for split DWARF, the one in the .dwo file. */
bool dwarf_loan_unit(const struct dwarf_loan *loan, uint64_t unit, Dwarf_Die *ret);
