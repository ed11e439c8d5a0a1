/*
 * Call chains: addresses, innermost first, between context markers. An address just after a marker
 * is that of an interrupted instruction, and any other is a return address.
 *
 * A chain that perch has unwound, and that is cut, ends in as many PERF_CONTEXT_USER markers as
 * the number of its cause. perf passes over them, where it drops a chain with a marker new to it.
 */
#pragma once

#include <stdint.h>

/* The user part comes in a later record. The word after this marker is that record's cookie. */
constexpr uint64_t CONTEXT_USER_DEFERRED = (uint64_t)-640;

/* Why a stack stops short of its thread's first frame. The numbers are part of the file format. */
enum stack_cut {
	STACK_WHOLE,	  /* or not known to be cut */
	STACK_CUT_COPY,	  /* the next frame lies outside the copied stack */
	STACK_CUT_RULE,	  /* no unwind rule or frame pointer leads on */
	STACK_CUT_BINARY, /* the binary with the next rule cannot be read */
	STACK_CUT_DEPTH,  /* it has as many frames as were asked for */
	STACK_CUTS,
};
