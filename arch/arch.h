/* An architecture is one table, chosen by the recording and not by the host. */
#pragma once

#include <stdint.h>

enum {
	ARCH_MAX_REGS = 64,
	ARCH_NO_REG = 0xff,
};

/* Registers are numbered as perf events number them. */
struct arch {
	const char *name;
	const char *machine; /* as uname and HEADER_ARCH give it */
	uint16_t elf_machine;

	uint8_t pc, sp, fp, lr, flags; /* ARCH_NO_REG where there is none */
	uint64_t sampled_regs;	       /* every integer register that the kernel can sample */
	const char *reg_names[ARCH_MAX_REGS];
	/* The register with a DWARF number, or ARCH_NO_REG. */
	uint8_t (*reg_from_dwarf)(unsigned int number);

	const struct insn_ops *insn;		/* arch/insn.h */
	const struct frame_ops *frames;		/* arch/frames.h */
	const struct link_ops *linking;		/* arch/linking.h */
	const struct mem_event_ops *mem_events; /* arch/mem_events.h */
};

extern const struct arch arch_x86, arch_arm64;

/* Every architecture, then null. */
extern const struct arch *const architectures[];

/* Each gives null for an architecture that has no table. */
const struct arch *arch_by_name(const char *name_or_machine);
const struct arch *arch_by_elf_machine(unsigned int elf_machine);
const struct arch *arch_host(void);
