/* How to step from one address to its caller, reduced to a few bytes. */
#pragma once

#include "arch/frames.h"
#include "util/binary/binary.h"

enum rule_kind {
	RULE_NOT_CODE,	    /* nothing executable is mapped there */
	RULE_FROM_SP,	    /* the frame's top, its CFA, is at a distance from the stack pointer */
	RULE_FROM_FP,	    /* or from the frame pointer */
	RULE_GENERAL,	    /* the table says something that does not fit here */
	RULE_FIRST,	    /* the thread's first frame */
	RULE_SIGNAL,	    /* a signal trampoline */
	RULE_CLONE,	    /* RULE_FIRST in a new thread, and RULE_FROM_SP in its parent */
	RULE_FRAME_POINTER, /* there is no table */
	RULE_ENTRY,	    /* the same, at a binary's entry point */
	RULE_NO_BINARY,
};

struct rule {
	int32_t cfa_offset;
	/* Where the two are saved, from the CFA; 0 if the register still holds the value. */
	int32_t return_slot, fp_slot;
	uint8_t kind;
	bool is_signal; /* a general rule whose caller was interrupted */
};

/*
 * The rule for the instruction at an offset or, for a return address, for the call before it.
 * Remembered for each binary.
 */
struct rule binary_rule(struct binary *binary, const struct arch *arch, uint64_t offset,
			bool is_return);
