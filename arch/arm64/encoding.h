/* What the parts of the arm64 decoder share: the fields of an instruction word. */
#pragma once

#include "arch/arm64/regs.h"
#include "arch/insn.h"
#include "util/base/cursor.h"

static inline uint32_t bits_of(uint32_t word, unsigned int high, unsigned int low)
{
	return word >> low & ((2U << (high - low)) - 1);
}

static inline bool bit_of(uint32_t word, unsigned int bit)
{
	return word >> bit & 1;
}

static inline int64_t signed_bits_of(uint32_t word, unsigned int high, unsigned int low)
{
	return (int32_t)(word << (31 - high)) >> (31 - high + low);
}

/* A register field in which 31 is the stack pointer. */
static inline uint8_t reg_or_sp(uint32_t word, unsigned int low)
{
	return word >> low & 31;
}

/* One in which 31 is the zero register. */
static inline uint8_t reg_or_zero(uint32_t word, unsigned int low)
{
	return reg_or_sp(word, low) == ARM64_SP ? ARCH_NO_REG : reg_or_sp(word, low);
}

static inline void note_write(struct insn *insn, uint8_t reg)
{
	if (reg != ARCH_NO_REG)
		insn->writes |= REG_BIT(reg);
}

static inline enum insn_extend extend_of(uint32_t word)
{
	unsigned int width = bits_of(word, 14, 13);
	return width == 3 ? EXTEND_NONE : (bit_of(word, 15) ? EXTEND_S8 : EXTEND_U8) + width;
}

/* access.c: the group of loads and stores. */
void arm64_decode_access(uint32_t word, struct insn *insn);

/* sve.c: the groups of SVE and SME. The text is only of what touches memory; else false. */
void arm64_decode_sve(uint32_t word, struct insn *insn);
void arm64_decode_sme(uint32_t word, struct insn *insn);
bool arm64_format_sve(uint32_t word, struct text *text);

/* Appends "x3", "w3", "xzr", or "sp" for ARM64_SP. */
void arm64_add_reg(struct text *text, uint8_t reg, bool wide);
