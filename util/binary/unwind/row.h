/* The row of a binary's call-frame table for one address, from .eh_frame or .debug_frame. */
#pragma once

#include "util/binary/debug_info.h"

/* libdw's tables are for one thread at a time, so a row holds its table's lock. */
struct row {
	Dwarf_Frame *frame; /* null if no table covers the address */
	int return_column;
	bool is_signal;
	pthread_mutex_t *lock;
};

/* Write: AUTO(row_release) struct row row = row_find(...); */
struct row row_find(struct binary *binary, uint64_t address);
void row_release(struct row *row);

/* How to find the caller's value of a register. With no operations, it is the same or lost. */
struct column {
	Dwarf_Op *ops;
	size_t count;
	bool is_undefined;
	Dwarf_Op room[3];
};

bool row_column(const struct row *row, int dwarf_reg, struct column *ret);
