/* Steps that follow a call-frame row in full, with every register. */
#pragma once

#include "arch/frames.h"
#include "util/binary/binary.h"

/* Numbered as perf events number them. */
struct registers {
	uint64_t known; /* a bit for each */
	uint64_t value[ARCH_MAX_REGS];
};

static inline bool registers_get(const struct registers *regs, unsigned int reg, uint64_t *ret)
{
	if (reg >= ARCH_MAX_REGS || !(regs->known >> reg & 1))
		return false;
	*ret = regs->value[reg];
	return true;
}

static inline void registers_set(struct registers *regs, unsigned int reg, uint64_t value)
{
	regs->known |= UINT64_C(1) << reg;
	regs->value[reg] = value;
}

struct step {
	const struct arch *arch;
	const struct stack_copy *stack;
	struct binary *binary;
	uint64_t address; /* of the row, as the binary was linked */
	const struct registers *callee;

	/* Results. A caller with a program counter of 0 is none. */
	struct registers caller;
	bool lacked_register;
	uint64_t missed; /* the last address that was wanted from outside the copy, or 0 */
};

/* The callee's register with a DWARF number. The program counter is as linked. */
bool step_register(struct step *step, unsigned int dwarf_reg, uint64_t *ret);
bool step_stack_word(struct step *step, uint64_t address, uint64_t *ret);

typedef bool step_recover_fn(void *context, unsigned int dwarf_reg, uint64_t *ret);
/* Gives the caller the registers that a call preserves. */
void step_restore_preserved(struct step *step, step_recover_fn *recover, void *context);

/* With libdw's expressions: for any architecture, and for .debug_frame. */
bool step_by_expressions(struct step *step);

/* With libunwind: for the host's architecture, and for .eh_frame. One for each thread. */
struct host_stepper;

struct host_stepper *host_stepper_create(void);
void host_stepper_destroy(struct host_stepper *stepper);
/* False also where libunwind cannot be used. */
bool step_by_libunwind(struct host_stepper *stepper, struct step *step);
