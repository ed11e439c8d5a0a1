/* How an architecture lays out stack frames, where no unwind table says. */
#pragma once

#include "arch/arch.h"
#include "util/base/cursor.h"

enum {
	MOST_PRESERVED_REGS = 10,
	/* Both architectures point the frame pointer at the caller's, then the return address. */
	FRAME_RECORD_SIZE = 16,
};

/* A copy of the top of a thread's stack. */
struct stack_copy {
	const uint8_t *bytes;
	uint64_t start, size;
};

static inline bool stack_copy_word(const struct stack_copy *copy, uint64_t address, uint64_t *ret)
{
	uint64_t at = address - copy->start;
	if (at >= copy->size || copy->size - at < sizeof(*ret))
		return false;
	*ret = load_u64(copy->bytes + at);
	return true;
}

/* What the instructions at an address show of the frame. */
enum frame_shape {
	SHAPE_UNKNOWN,
	SHAPE_BARE,   /* the stack is as the call left it */
	SHAPE_PUSHED, /* the same, with one more word on it */
	SHAPE_CLONE,  /* bare in the parent, and the first frame in the new thread */
	SHAPE_SIGNAL, /* the trampoline that a signal handler returns to */
};

struct frame_ops {
	/* Removes the pointer-authentication code from a user address. */
	uint64_t address_mask;
	uint8_t call_pushes; /* bytes */
	uint8_t result_reg;  /* where a system call leaves its result */
	/* The frame record is the top of its frame, so it gives the caller's stack pointer too. */
	bool record_ends_frame;
	/* The DWARF numbers of the registers that a call preserves, besides the frame pointer. */
	uint8_t preserved[MOST_PRESERVED_REGS], preserved_count;
	uint8_t dwarf_fp;

	/* `code` starts at the address. `in_stub` says that this is in a PLT entry. */
	enum frame_shape (*shape)(struct cursor code, bool in_stub);
	/* Where a signal frame keeps a register, from the trampoline's stack pointer; or -1. */
	int (*signal_slot)(unsigned int reg);
	/* Optional: knows a signal frame by its contents, for a trampoline that cannot be read. */
	bool (*is_signal_frame)(const struct stack_copy *stack, uint64_t sp, uint64_t fp);
};
