#include "arch/arch.h"

#include <elf.h>

#include "arch/x86/parts.h"
#include "arch/x86/regs.h"

static uint8_t reg_from_dwarf(unsigned int number)
{
	static const uint8_t regs[] = {
		X86_AX, X86_DX,	 X86_CX,  X86_BX,  X86_SI,  X86_DI,  X86_BP,  X86_SP, X86_R8,
		X86_R9, X86_R10, X86_R11, X86_R12, X86_R13, X86_R14, X86_R15, X86_IP,
	};
	return number < sizeof(regs) ? regs[number] : ARCH_NO_REG;
}

const struct arch arch_x86 = {
	.name = "x86",
	.machine = "x86_64",
	.elf_machine = EM_X86_64,
	.pc = X86_IP,
	.sp = X86_SP,
	.fp = X86_BP,
	.lr = ARCH_NO_REG,
	.flags = X86_FLAGS,
	.sampled_regs = 0xff0fff, /* a 64-bit kernel refuses DS, ES, FS and GS */
	.reg_names = { "AX", "BX",    "CX",  "DX",  "SI",  "DI",  "BP",	 "SP",
		       "IP", "FLAGS", "CS",  "SS",  "DS",  "ES",  "FS",	 "GS",
		       "R8", "R9",    "R10", "R11", "R12", "R13", "R14", "R15" },
	.reg_from_dwarf = reg_from_dwarf,
	.insn = &x86_insn_ops,
	.frames = &x86_frame_ops,
	.linking = &x86_link_ops,
	.mem_events = &x86_mem_event_ops,
};
