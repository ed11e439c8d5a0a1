/*
 * Answers questions about the instructions of one binary, on one thread. It holds the large things:
 * decoded code, and every type that a function mentions. So it is meant to last for one compilation
 * unit, and to be asked in the order of addresses. The types in its answers end with it.
 */
#pragma once

#include "util/binary/types/infer.h"

struct inquiry {
	struct binary *binary;
	struct type_reader *reader; /* made on first use */
	/* Of the function that was last asked about: */
	struct code *whole; /* or NULL */
	const struct code *code;
	uint64_t function; /* its DIE_KEY() */
	inferred_access_vec accesses;
};

void inquiry_release(struct inquiry *inquiry);

/* Sets `query->blamed`. False, with the gap set, if that leaves no access to ask about. */
bool inquiry_blame(struct inquiry *inquiry, struct type_query *query);
/* What the instruction that inquiry_blame() has just found touches. */
struct typed_access inquiry_access(struct inquiry *inquiry, uint64_t offset);
