/* Finds the entry of .eh_frame that covers an address, which libdw does not show. */
#pragma once

#include "util/binary/contents.h"

/* All are addresses as the file was linked. */
struct fde {
	uint64_t start, end; /* the code that it covers: usually one function */
	uint64_t entry;
};

bool binary_fde(struct binary *binary, uint64_t address, struct fde *ret);
