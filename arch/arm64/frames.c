#include "arch/frames.h"

#include "arch/arm64/regs.h"

/* From the start of the kernel's signal frame: a siginfo_t, then a ucontext_t. */
enum {
	SIGNAL_REGS = 128 + 176 + 8,
	SIGNAL_EXTENSIONS = 128 + 176 + 288,
	FPSIMD_MAGIC = 0x46508001,
};

static enum frame_shape shape(struct cursor code, bool in_stub)
{
	if (in_stub)
		return SHAPE_BARE;
	uint32_t insn = cursor_u32(&code);
	if (insn == 0xd2801168 && cursor_u32(&code) == 0xd4000001) /* mov x8, #139; svc #0 */
		return SHAPE_SIGNAL;
	switch (insn) {
	case 0xd503233f: /* paciasp */
	case 0xd503237f: /* pacibsp */
	case 0xd503245f: /* bti c */
	case 0xd65f03c0: /* ret */
	case 0xd65f0bff: /* retaa */
	case 0xd65f0fff: /* retab */
		return SHAPE_BARE;
	default: /* stp x29, x30, [sp, #-N]! */
		return (insn & 0xffe07fff) == 0xa9a07bfd ? SHAPE_BARE : SHAPE_UNKNOWN;
	}
}

static int signal_slot(unsigned int reg)
{
	return reg <= ARM64_PC ? SIGNAL_REGS + 8 * (int)reg : -1;
}

/* The kernel also points the frame pointer at a copy of the interrupted x29 and x30. */
static bool is_signal_frame(const struct stack_copy *stack, uint64_t sp, uint64_t fp)
{
	uint64_t magic, saved_fp, saved_lr, record_fp, record_lr;
	return stack_copy_word(stack, sp + SIGNAL_EXTENSIONS, &magic) &&
	       (uint32_t)magic == FPSIMD_MAGIC &&
	       stack_copy_word(stack, sp + signal_slot(ARM64_FP), &saved_fp) &&
	       stack_copy_word(stack, sp + signal_slot(ARM64_LR), &saved_lr) &&
	       stack_copy_word(stack, fp, &record_fp) &&
	       stack_copy_word(stack, fp + 8, &record_lr) && record_fp == saved_fp &&
	       record_lr == saved_lr;
}

const struct frame_ops arm64_frame_ops = {
	/* Linux maps nothing above 48 bits unless the program asks for an address there. */
	.address_mask = (UINT64_C(1) << 48) - 1,
	.result_reg = 0,
	.preserved = { 19, 20, 21, 22, 23, 24, 25, 26, 27, 28 },
	.preserved_count = 10,
	.dwarf_fp = ARM64_FP,
	.shape = shape,
	.signal_slot = signal_slot,
	.is_signal_frame = is_signal_frame,
};
