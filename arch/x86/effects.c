/* What an x86-64 instruction leaves in the integer registers that it writes. */
#include "arch/x86/decoded.h"

static enum insn_extend extension(unsigned int bits, bool is_signed)
{
	return bits >= 64 ? EXTEND_NONE
			  : (is_signed ? EXTEND_S8 : EXTEND_U8) + __builtin_ctz(bits / 8);
}

static bool fits_scale(int64_t factor)
{
	return factor == (int32_t)factor;
}

/* `op dest, immediate`, as a sum or a mask. */
static enum insn_op with_immediate(const struct decoded *d, uint8_t dest, struct insn_sum *sum)
{
	int64_t value = d->operands[1].imm.value.s;
	*sum = sum_of(dest, value);
	switch (d->insn.mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
		*sum = sum_of(ARCH_NO_REG, d->operands[0].size == 32 ? (uint32_t)value : value);
		return OP_SUM;
	case ZYDIS_MNEMONIC_ADD:
		return OP_SUM;
	case ZYDIS_MNEMONIC_SUB:
		*sum = sum_of(dest, -value);
		return OP_SUM;
	case ZYDIS_MNEMONIC_AND:
		return OP_AND;
	case ZYDIS_MNEMONIC_OR:
		return OP_OR;
	case ZYDIS_MNEMONIC_SHL:
		if (value < 0 || value > 30)
			return OP_NUMBER;
		*sum = sum_indexed(ARCH_NO_REG, dest, EXTEND_NONE, 1 << value);
		return OP_SUM;
	default:
		return OP_NONE;
	}
}

/* `op dest, source`, of two registers. */
static enum insn_op with_register(const struct decoded *d, uint8_t dest, uint8_t source,
				  struct insn_sum *sum)
{
	ZydisMnemonic mnemonic = d->insn.mnemonic;
	*sum = sum_of(ARCH_NO_REG, 0);
	switch (mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_XCHG:
		*sum = sum_of(source, 0);
		return OP_SUM;
	case ZYDIS_MNEMONIC_MOVZX:
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_CDQE:
	case ZYDIS_MNEMONIC_CWDE:
		*sum = sum_indexed(ARCH_NO_REG, source,
				   extension(d->operands[1].size, mnemonic != ZYDIS_MNEMONIC_MOVZX),
				   1);
		return OP_SUM;
	case ZYDIS_MNEMONIC_ADD:
		*sum = source == dest ? sum_indexed(ARCH_NO_REG, dest, EXTEND_NONE, 2)
				      : sum_indexed(dest, source, EXTEND_NONE, 1);
		return OP_SUM;
	case ZYDIS_MNEMONIC_SUB:
		if (source != dest)
			*sum = sum_indexed(dest, source, EXTEND_NONE, -1);
		return OP_SUM;
	case ZYDIS_MNEMONIC_XOR:
		return source == dest ? OP_SUM : OP_NUMBER;
	case ZYDIS_MNEMONIC_AND:
	case ZYDIS_MNEMONIC_OR:
		return OP_NUMBER;
	case ZYDIS_MNEMONIC_IMUL:
		if (d->insn.operand_count_visible == 2) {
			*sum = sum_indexed(ARCH_NO_REG, dest, EXTEND_NONE, 1);
			return OP_PRODUCT;
		}
		if (d->insn.operand_count_visible != 3 || !fits_scale(d->operands[2].imm.value.s))
			return OP_NONE;
		*sum = sum_indexed(ARCH_NO_REG, source, EXTEND_NONE, d->operands[2].imm.value.s);
		return OP_SUM;
	default:
		*sum = sum_of(dest, 0);
		return d->insn.meta.category == ZYDIS_CATEGORY_CMOV ? OP_SELECT : OP_NONE;
	}
}

/* The forms that are left: one operand, or a memory one. */
static enum insn_op with_other(const struct decoded *d, uint8_t dest, const struct insn *insn,
			       struct insn_sum *sum)
{
	*sum = sum_of(dest, 0);
	switch (d->insn.mnemonic) {
	case ZYDIS_MNEMONIC_LEA:
		*sum = address_of(&d->operands[1].mem, insn);
		return d->insn.address_width == 64 || d->operands[0].size <= 32 ? OP_SUM : OP_NONE;
	case ZYDIS_MNEMONIC_INC:
	case ZYDIS_MNEMONIC_DEC:
		sum->displacement = d->insn.mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1;
		return OP_SUM;
	case ZYDIS_MNEMONIC_NEG:
		*sum = sum_indexed(ARCH_NO_REG, dest, EXTEND_NONE, -1);
		return OP_SUM;
	case ZYDIS_MNEMONIC_RDFSBASE:
		*sum = sum_of(ARCH_NO_REG, 0);
		sum->origin = ORIGIN_THREAD;
		return OP_SUM;
	case ZYDIS_MNEMONIC_ADD:
		return is_memory(&d->operands[1]) ? OP_ADD_LOADED : OP_NONE;
	case ZYDIS_MNEMONIC_IMUL:
		if (d->insn.operand_count_visible < 3)
			return OP_NONE;
		*sum = sum_of(ARCH_NO_REG, d->operands[2].imm.value.s);
		return OP_SCALE_LOADED;
	default:
		return d->insn.meta.category == ZYDIS_CATEGORY_CMOV ? OP_SELECT_LOADED : OP_NONE;
	}
}

static bool gives_numbers(const ZydisDecodedInstruction *insn)
{
	switch (insn->mnemonic) {
	case ZYDIS_MNEMONIC_DIV:
	case ZYDIS_MNEMONIC_IDIV:
	case ZYDIS_MNEMONIC_MUL:
	case ZYDIS_MNEMONIC_IMUL:
	case ZYDIS_MNEMONIC_SBB:
	case ZYDIS_MNEMONIC_NOT:
	case ZYDIS_MNEMONIC_POPCNT:
	case ZYDIS_MNEMONIC_PMOVMSKB:
	case ZYDIS_MNEMONIC_VPMOVMSKB:
		return true;
	default:
		break;
	}
	switch (insn->meta.category) {
	case ZYDIS_CATEGORY_SHIFT:
	case ZYDIS_CATEGORY_SETCC:
	case ZYDIS_CATEGORY_CONVERT:
	case ZYDIS_CATEGORY_LZCNT:
	case ZYDIS_CATEGORY_BITBYTE:
	case ZYDIS_CATEGORY_BMI1:
	case ZYDIS_CATEGORY_BMI2:
		return true;
	default:
		return false;
	}
}

void x86_decode_effects(const struct decoded *d, struct insn *insn)
{
	const ZydisDecodedOperand *first = &d->operands[0], *second = &d->operands[1];
	uint8_t dest = reg_of(first), source = reg_of(second), size = first->size / 8;
	enum insn_op op = OP_NONE;
	struct insn_sum sum;
	if (dest != ARCH_NO_REG && first->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
		op = is_immediate(second)    ? with_immediate(d, dest, &sum)
		     : source != ARCH_NO_REG ? with_register(d, dest, source, &sum)
					     : with_other(d, dest, insn, &sum);
	if (op != OP_NONE) {
		insn_add_effect(insn, op, dest, size, sum,
				op == OP_PRODUCT || op == OP_SELECT ? source : ARCH_NO_REG);
		if (d->insn.mnemonic == ZYDIS_MNEMONIC_XCHG)
			insn_add_effect(insn, OP_SUM, source, size, sum_of(dest, 0), ARCH_NO_REG);
	} else if (is_vector_move(d->insn.mnemonic)) {
		insn_add_effect(insn, OP_FROM_VECTOR, dest, size, sum_of(ARCH_NO_REG, 0),
				vector_number(second));
	} else if (gives_numbers(&d->insn)) {
		for (uint64_t left = insn->writes; left; left &= left - 1)
			insn_add_effect(insn, OP_NUMBER, __builtin_ctzll(left), 8,
					sum_of(ARCH_NO_REG, 0), ARCH_NO_REG);
	}
}
