#include "util/binary/unwind/step.h"

bool step_register(struct step *step, unsigned int dwarf_reg, uint64_t *ret)
{
	uint8_t reg = step->arch->reg_from_dwarf(dwarf_reg);
	if (reg == step->arch->pc) {
		*ret = step->address;
		return true;
	}
	if (registers_get(step->callee, reg, ret))
		return true;
	step->lacked_register = true;
	return false;
}

bool step_stack_word(struct step *step, uint64_t address, uint64_t *ret)
{
	if (stack_copy_word(step->stack, address, ret))
		return true;
	step->missed = address;
	return false;
}

static void restore(struct step *step, unsigned int dwarf_reg, step_recover_fn *recover,
		    void *context)
{
	uint8_t reg = step->arch->reg_from_dwarf(dwarf_reg);
	uint64_t value;
	step->missed = 0;
	/* In an epilogue, a table still names the slots of registers that have been popped. */
	if (recover(context, dwarf_reg, &value) ||
	    (step->missed && step->missed < step->stack->start &&
	     registers_get(step->callee, reg, &value)))
		registers_set(&step->caller, reg, value);
}

void step_restore_preserved(struct step *step, step_recover_fn *recover, void *context)
{
	const struct frame_ops *ops = step->arch->frames;
	restore(step, ops->dwarf_fp, recover, context);
	for (unsigned int i = 0; i < ops->preserved_count; i++)
		restore(step, ops->preserved[i], recover, context);
}
