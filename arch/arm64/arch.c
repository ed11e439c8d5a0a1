#include "arch/arch.h"

#include <elf.h>

#include "arch/arm64/parts.h"
#include "arch/arm64/regs.h"

static uint8_t reg_from_dwarf(unsigned int number)
{
	return number <= ARM64_PC ? number : ARCH_NO_REG;
}

const struct arch arch_arm64 = {
	.name = "arm64",
	.machine = "aarch64",
	.elf_machine = EM_AARCH64,
	.pc = ARM64_PC,
	.sp = ARM64_SP,
	.fp = ARM64_FP,
	.lr = ARM64_LR,
	.flags = ARCH_NO_REG,
	.sampled_regs = (UINT64_C(1) << (ARM64_PC + 1)) - 1,
	.reg_names = { "x0",  "x1",  "x2",  "x3",  "x4",  "x5",	 "x6",	"x7",  "x8",  "x9",  "x10",
		       "x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",
		       "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29", "lr",  "sp",  "pc" },
	.reg_from_dwarf = reg_from_dwarf,
	.insn = &arm64_insn_ops,
	.frames = &arm64_frame_ops,
	.linking = &arm64_link_ops,
	.mem_events = &arm64_mem_event_ops,
};
