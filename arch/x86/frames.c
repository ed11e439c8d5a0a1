#include "arch/frames.h"

#include "arch/x86/regs.h"

#define STARTS_WITH(code, bytes)                                                                   \
	((code).left >= sizeof(bytes) - 1 && !memcmp((code).at, bytes, sizeof(bytes) - 1))

/* glibc ends the table entry of clone() before the system call: test; jl; jz; ret. */
static bool follows_clone(struct cursor code)
{
	return STARTS_WITH(code, "\x48\x85\xc0\x7c") && cursor_take(&code, 5, 1) &&
	       STARTS_WITH(code, "\x74\x01\xc3");
}

static enum frame_shape shape(struct cursor code, bool in_stub)
{
	/* An entry's one direct jump follows its push of the symbol's index. */
	if (in_stub)
		return STARTS_WITH(code, "\xe9") || STARTS_WITH(code, "\xf2\xe9") ? SHAPE_PUSHED
										  : SHAPE_BARE;
	if (STARTS_WITH(code, "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05")) /* mov $15,%rax; syscall */
		return SHAPE_SIGNAL;
	if (follows_clone(code))
		return SHAPE_CLONE;
	if (STARTS_WITH(code, "\xf3\x0f\x1e\xfa")) /* endbr64 */
		cursor_take(&code, 4, 1);
	if (STARTS_WITH(code, "\x55\x48\x89\xe5") || STARTS_WITH(code, "\xc3")) /* prologue, ret */
		return SHAPE_BARE;
	if (STARTS_WITH(code, "\x48\x89\xe5")) /* mov %rsp,%rbp */
		return SHAPE_PUSHED;
	return SHAPE_UNKNOWN;
}

/* The stack pointer is at a ucontext_t. */
static int signal_slot(unsigned int reg)
{
	enum {
		MCONTEXT = 40
	};
	static const uint8_t order[] = {
		X86_R8, X86_R9, X86_R10, X86_R11, X86_R12, X86_R13, X86_R14, X86_R15, X86_DI,
		X86_SI, X86_BP, X86_BX,	 X86_DX,  X86_AX,  X86_CX,  X86_SP,  X86_IP,
	};
	const uint8_t *found = memchr(order, (int)reg, sizeof(order));
	return found ? MCONTEXT + 8 * (int)(found - order) : -1;
}

const struct frame_ops x86_frame_ops = {
	.address_mask = UINT64_MAX,
	.call_pushes = 8,
	.result_reg = X86_AX,
	.record_ends_frame = true,
	.preserved = { 3, 12, 13, 14, 15 },
	.preserved_count = 5,
	.dwarf_fp = 6,
	.shape = shape,
	.signal_slot = signal_slot,
};
