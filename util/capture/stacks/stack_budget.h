/*
 * Fits stack copies to a ring. Each sample takes the room of a whole copy, however shallow its
 * stack, and the ring must outlast the time that the recorder may wait for a busy CPU.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
	STACK_RING_BYTES = 16 << 20, /* what to ask for */
};

/* The bytes to copy. `rate` is the samples a second that the user asked for, or 0. */
uint32_t stack_budget_copy(size_t ring, uint64_t rate);
/* The highest round rate at which `bytes` for each sample are safe. */
uint64_t stack_budget_rate(size_t ring, size_t bytes);
/* How many bytes in the ring should wake the recorder. */
uint32_t stack_budget_watermark(size_t ring);
