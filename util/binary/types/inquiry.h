/*
 * Answers questions about the instructions of one binary, on one thread. It holds the large things:
 * decoded code, and every type that a function mentions. So it is meant to last for a few
 * compilation units, and to be asked in the order of addresses. The types in its answers end with
 * it.
 */
#pragma once

#include "util/binary/types/infer.h"

struct inquiry {
	struct binary *binary;
	struct type_reader *reader; /* made on first use */
	/* Of the function that was last asked about: */
	struct code *whole; /* or null */
	const struct code *code;
	uint64_t function; /* its DIE_KEY() */
	inferred_access_vec accesses;
};

void inquiry_release(struct inquiry *inquiry);
/* Keeps only the types. */
void inquiry_forget_function(struct inquiry *inquiry);

/*
 * Sets `query->blamed`, and gives that instruction's index in `inquiry->code`. Gives CODE_NO_INDEX,
 * with the gap set, if that leaves no access to ask about.
 */
uint32_t inquiry_blame(struct inquiry *inquiry, struct type_query *query);
/* What an instruction of `inquiry->code` touches. */
struct typed_access inquiry_access(struct inquiry *inquiry, uint32_t index);
