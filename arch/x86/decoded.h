/* An instruction as Zydis gives it, and its operands in perch's terms. Private to the decoder. */
#pragma once

#include <Zydis/Zydis.h>

#include "arch/insn.h"
#include "arch/x86/regs.h"

struct decoded {
	ZydisDecodedInstruction insn;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static inline bool is_high_byte(ZydisRegister reg)
{
	return reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH;
}

/* The integer register that `reg` is a part of. */
static inline uint8_t enclosing(ZydisRegister reg)
{
	static const uint8_t by_encoding[] = {
		X86_AX, X86_CX, X86_DX,	 X86_BX,  X86_SP,  X86_BP,  X86_SI,  X86_DI,
		X86_R8, X86_R9, X86_R10, X86_R11, X86_R12, X86_R13, X86_R14, X86_R15,
	};
	if (reg < ZYDIS_REGISTER_AL || reg > ZYDIS_REGISTER_R15)
		return ARCH_NO_REG;
	if (reg >= ZYDIS_REGISTER_AX)
		return by_encoding[(reg - ZYDIS_REGISTER_AX) % 16];
	return by_encoding[reg - ZYDIS_REGISTER_AL - (reg >= ZYDIS_REGISTER_AH ? 4 : 0)];
}

/* The register of an operand that is the low part of one. */
static inline uint8_t reg_of(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && !is_high_byte(operand->reg.value)
		       ? enclosing(operand->reg.value)
		       : ARCH_NO_REG;
}

static inline bool is_memory(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_MEMORY;
}

static inline bool is_immediate(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
}

static inline struct insn_sum address_of(const ZydisDecodedOperandMem *memory,
					 const struct insn *insn)
{
	struct insn_sum sum = sum_indexed(enclosing(memory->base), enclosing(memory->index),
					  EXTEND_NONE, memory->scale ?: 1);
	sum.displacement = memory->disp.value;
	if (memory->base == ZYDIS_REGISTER_RIP) {
		sum.origin = ORIGIN_PC;
		sum.displacement = insn->address + insn->length + sum.displacement;
	}
	if (memory->type != ZYDIS_MEMOP_TYPE_AGEN && memory->segment == ZYDIS_REGISTER_FS)
		sum.origin = ORIGIN_THREAD;
	if (memory->type != ZYDIS_MEMOP_TYPE_AGEN && memory->segment == ZYDIS_REGISTER_GS)
		sum.origin = ORIGIN_PER_CPU;
	return sum;
}

static inline bool is_vector_register(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
	       operand->reg.value >= ZYDIS_REGISTER_ST0 &&
	       operand->reg.value <= ZYDIS_REGISTER_ZMM31;
}

/* xmm3, ymm3 and zmm3 are all 3. */
static inline uint8_t vector_number(const ZydisDecodedOperand *operand)
{
	return is_vector_register(operand) && operand->reg.value >= ZYDIS_REGISTER_XMM0
		       ? ZydisRegisterGetId(operand->reg.value)
		       : ARCH_NO_REG;
}

static inline bool is_vector_move(ZydisMnemonic mnemonic)
{
	switch (mnemonic) {
	case ZYDIS_MNEMONIC_MOVQ:
	case ZYDIS_MNEMONIC_MOVDQA:
	case ZYDIS_MNEMONIC_MOVDQU:
	case ZYDIS_MNEMONIC_MOVAPS:
	case ZYDIS_MNEMONIC_MOVUPS:
	case ZYDIS_MNEMONIC_VMOVQ:
	case ZYDIS_MNEMONIC_VMOVDQA:
	case ZYDIS_MNEMONIC_VMOVDQU:
	case ZYDIS_MNEMONIC_VMOVAPS:
	case ZYDIS_MNEMONIC_VMOVUPS:
		return true;
	default:
		return false;
	}
}

/* Adds the effects of an instruction whose `writes` are known. */
void x86_decode_effects(const struct decoded *d, struct insn *insn);
