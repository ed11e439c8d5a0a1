/* x86-64 instructions, through Zydis. */
#include "arch/insn.h"

#include <Zydis/Zydis.h>

#include "arch/x86/regs.h"
#include "arch/x86/text.h"

struct decoded {
	ZydisDecodedInstruction insn;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static bool run_zydis(const uint8_t *bytes, size_t size, struct decoded *ret)
{
	ZydisDecoder decoder;
	ZydisDecoderContext context;
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	ret->operands[0].type = ret->operands[1].type = ZYDIS_OPERAND_TYPE_UNUSED;
	return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, &context, bytes, size,
							  &ret->insn)) &&
	       ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&decoder, &context, &ret->insn,
						       ret->operands, ret->insn.operand_count));
}

static bool is_high_byte(ZydisRegister reg)
{
	return reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH;
}

/* The integer register that `reg` is a part of. */
static uint8_t enclosing(ZydisRegister reg)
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
static uint8_t reg_of(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && !is_high_byte(operand->reg.value)
		       ? enclosing(operand->reg.value)
		       : ARCH_NO_REG;
}

static bool is_memory(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_MEMORY;
}

static bool is_immediate(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
}

static struct insn_sum address_of(const ZydisDecodedOperandMem *memory, const struct insn *insn)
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

static bool is_vector_register(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
	       operand->reg.value >= ZYDIS_REGISTER_ST0 &&
	       operand->reg.value <= ZYDIS_REGISTER_ZMM31;
}

/* xmm3, ymm3 and zmm3 are all 3. */
static uint8_t vector_number(const ZydisDecodedOperand *operand)
{
	return is_vector_register(operand) && operand->reg.value >= ZYDIS_REGISTER_XMM0
		       ? ZydisRegisterGetId(operand->reg.value)
		       : ARCH_NO_REG;
}

static bool is_vector_move(ZydisMnemonic mnemonic)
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

static unsigned int access_flags(const struct decoded *d, const ZydisDecodedOperand *memory)
{
	ZydisInstructionCategory category = d->insn.meta.category;
	if (category == ZYDIS_CATEGORY_PREFETCH || category == ZYDIS_CATEGORY_PREFETCHWT1)
		return ACCESS_PREFETCH;
	unsigned int flags = (memory->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? ACCESS_LOAD : 0) |
			     (memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? ACCESS_STORE : 0);
	if (d->insn.attributes & ZYDIS_ATTRIB_HAS_LOCK || d->insn.mnemonic == ZYDIS_MNEMONIC_XCHG)
		flags |= ACCESS_ATOMIC;
	if (memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
		flags |= ACCESS_SCATTERED;
	if (category == ZYDIS_CATEGORY_STRINGOP)
		flags |= ACCESS_REPEATED;
	if (memory->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
	    memory->mem.segment == ZYDIS_REGISTER_SS)
		flags |= ACCESS_STACK;
	for (unsigned int i = 0; i < d->insn.operand_count; i++)
		if (is_vector_register(&d->operands[i]))
			flags |= ACCESS_VECTOR;
	if (flags & ACCESS_LOAD && is_vector_move(d->insn.mnemonic))
		flags |= ACCESS_VECTOR_MOVE;
	if (memory->element_count == 1 && (memory->element_type == ZYDIS_ELEMENT_TYPE_FLOAT32 ||
					   memory->element_type == ZYDIS_ELEMENT_TYPE_FLOAT64))
		flags |= ACCESS_FLOAT;
	return flags;
}

static void decode_access(const struct decoded *d, const ZydisDecodedOperand *memory,
			  struct insn *insn)
{
	struct insn_access *access = &insn->access;
	ZydisInstructionCategory category = d->insn.meta.category;
	access->flags = access_flags(d, memory);
	access->address = address_of(&memory->mem, insn);
	if (category != ZYDIS_CATEGORY_XSAVE && category != ZYDIS_CATEGORY_XSAVEOPT)
		access->size = memory->size / 8;
	if (access->flags & ACCESS_STACK && access->flags & ACCESS_STORE)
		access->address.displacement = -(int64_t)access->size;
	if (d->insn.mnemonic == ZYDIS_MNEMONIC_LEAVE)
		access->address = sum_of(X86_BP, 0);
}

static void decode_operands(const struct decoded *d, struct insn *insn)
{
	for (unsigned int i = 0; i < d->insn.operand_count; i++) {
		const ZydisDecodedOperand *operand = &d->operands[i];
		if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
			uint8_t reg = enclosing(operand->reg.value);
			if (reg != ARCH_NO_REG &&
			    operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
				insn->writes |= REG_BIT(reg);
		} else if (is_memory(operand) && !insn->access.flags &&
			   (operand->mem.type == ZYDIS_MEMOP_TYPE_MEM ||
			    operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB)) {
			decode_access(d, operand, insn);
		}
	}
	if (d->insn.operand_count && d->operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
		insn->vector_written = vector_number(&d->operands[0]);
	/* Zydis leaves the pointers of cmps and scas out. */
	for (unsigned int i = 0; insn->access.flags & ACCESS_REPEATED && i < 2; i++)
		if (is_memory(&d->operands[i]))
			insn->writes |= REG_BIT(enclosing(d->operands[i].mem.base));
	const ZydisAccessedFlags *flags = d->insn.cpu_flags;
	if (flags && (flags->modified | flags->set_0 | flags->set_1 | flags->undefined))
		insn->traits |= INSN_SETS_FLAGS;
}

static void move_stack(struct insn *insn, uint8_t from, int64_t distance)
{
	insn_add_effect(insn, OP_SUM, X86_SP, 8, sum_of(from, distance), ARCH_NO_REG);
}

/* Which registers an access fills or empties. */
static void decode_transfer(const struct decoded *d, struct insn *insn)
{
	struct insn_access *access = &insn->access;
	uint8_t first = reg_of(&d->operands[0]), second = reg_of(&d->operands[1]);
	switch (d->insn.mnemonic) {
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVSXD:
		access->flags |= ACCESS_SIGNED;
		access->loaded[0] = first;
		break;
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVZX:
	case ZYDIS_MNEMONIC_MOVNTI:
		access->loaded[0] = first;
		access->stored[0] = second;
		break;
	case ZYDIS_MNEMONIC_XCHG:
		access->loaded[0] = access->stored[0] = MIN(first, second);
		break;
	case ZYDIS_MNEMONIC_XADD:
		access->loaded[0] = second;
		break;
	case ZYDIS_MNEMONIC_CMPXCHG:
		access->loaded[0] = X86_AX;
		access->stored[0] = second;
		break;
	case ZYDIS_MNEMONIC_PUSH:
		access->stored[0] = first;
		move_stack(insn, X86_SP, -(d->insn.operand_width / 8));
		break;
	case ZYDIS_MNEMONIC_POP:
		access->loaded[0] = first;
		if (first != X86_SP)
			move_stack(insn, X86_SP, d->insn.operand_width / 8);
		break;
	case ZYDIS_MNEMONIC_PUSHFQ:
		move_stack(insn, X86_SP, -8);
		break;
	case ZYDIS_MNEMONIC_POPFQ:
		move_stack(insn, X86_SP, 8);
		break;
	case ZYDIS_MNEMONIC_LEAVE:
		access->loaded[0] = X86_BP;
		move_stack(insn, X86_BP, 8);
		break;
	default:
		break;
	}
}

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

static void decode_effects(const struct decoded *d, struct insn *insn)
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

static void decode_condition(const ZydisDecodedInstruction *decoded, struct insn *insn)
{
	bool is_jcc = decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT ? decoded->opcode >> 4 == 7
								      : decoded->opcode >> 4 == 8;
	insn->condition = is_jcc ? CONDITION_FLAGS : CONDITION_UNDECIDED;
	insn->condition_code = is_jcc ? decoded->opcode & 0xf : 0;
	if (decoded->mnemonic == ZYDIS_MNEMONIC_JRCXZ) {
		insn->condition = CONDITION_ZERO;
		insn->tested = X86_CX;
		insn->tested_mask = UINT64_MAX;
	}
}

static enum insn_flow flow_of(const ZydisDecodedInstruction *insn)
{
	switch (insn->mnemonic) {
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_HLT:
		return FLOW_STOP;
	case ZYDIS_MNEMONIC_XEND:
	case ZYDIS_MNEMONIC_XABORT:
		return FLOW_NEXT;
	default:
		break;
	}
	switch (insn->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return FLOW_BRANCH;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return FLOW_JUMP;
	case ZYDIS_CATEGORY_CALL:
		return FLOW_CALL;
	case ZYDIS_CATEGORY_RET:
	case ZYDIS_CATEGORY_SYSRET:
		return FLOW_RETURN;
	case ZYDIS_CATEGORY_SYSCALL:
	case ZYDIS_CATEGORY_INTERRUPT:
		return FLOW_SYSTEM_CALL;
	default:
		return FLOW_NEXT;
	}
}

static uint64_t target_of(const ZydisDecodedInstruction *insn, uint64_t address)
{
	return insn->raw.imm[0].is_relative ? address + insn->length + insn->raw.imm[0].value.u : 0;
}

static struct insn_outline outline(const uint8_t *bytes, size_t size, uint64_t address)
{
	ZydisDecoder decoder;
	ZydisDecodedInstruction insn;
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, true);
	if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &insn)))
		return (struct insn_outline){ 0, 1, FLOW_STOP };
	return (struct insn_outline){ target_of(&insn, address), insn.length, flow_of(&insn) };
}

static void decode_flow(const struct decoded *d, struct insn *insn)
{
	insn->flow = flow_of(&d->insn);
	insn->target = target_of(&d->insn, insn->address);
	if (insn->flow == FLOW_BRANCH)
		decode_condition(&d->insn, insn);
	if (insn->flow == FLOW_JUMP || insn->flow == FLOW_CALL)
		insn->target_reg = reg_of(&d->operands[0]);
	if (insn->flow == FLOW_CALL || insn->flow == FLOW_RETURN)
		insn->writes &= ~REG_BIT(X86_SP);
	if (insn->flow == FLOW_SYSTEM_CALL)
		insn->writes |= REG_BIT(X86_AX);
}

static void decode_compare(const struct decoded *d, struct insn *insn)
{
	const ZydisDecodedOperand *first = &d->operands[0], *second = &d->operands[1];
	ZydisMnemonic mnemonic = d->insn.mnemonic;
	bool steps = mnemonic == ZYDIS_MNEMONIC_INC || mnemonic == ZYDIS_MNEMONIC_DEC;
	bool adds = mnemonic == ZYDIS_MNEMONIC_INC || mnemonic == ZYDIS_MNEMONIC_ADD;
	bool by_constant = steps || is_immediate(second);
	if (reg_of(first) == ARCH_NO_REG || first->size < 32 ||
	    (!by_constant && (adds || reg_of(second) == ARCH_NO_REG)))
		return;
	int64_t constant = steps ? 1 : by_constant ? second->imm.value.s : 0;
	insn->compare = (struct insn_compare){
		.constant = adds ? -constant : constant,
		.left = reg_of(first),
		.right = by_constant ? ARCH_NO_REG : reg_of(second),
		.size = first->size / 8,
		.masks = mnemonic == ZYDIS_MNEMONIC_TEST || mnemonic == ZYDIS_MNEMONIC_AND,
		.carry_differs = steps || adds,
	};
}

static void decode_traits(const struct decoded *d, struct insn *insn)
{
	switch (d->insn.mnemonic) {
	case ZYDIS_MNEMONIC_CMP:
	case ZYDIS_MNEMONIC_TEST:
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
	case ZYDIS_MNEMONIC_AND:
	case ZYDIS_MNEMONIC_INC:
	case ZYDIS_MNEMONIC_DEC:
		decode_compare(d, insn);
		/* No CPU fuses a write to memory. */
		if (!(insn->access.flags & ACCESS_STORE))
			insn->traits |= INSN_FUSES;
		break;
	case ZYDIS_MNEMONIC_MFENCE:
	case ZYDIS_MNEMONIC_LFENCE:
	case ZYDIS_MNEMONIC_SFENCE:
	case ZYDIS_MNEMONIC_PAUSE:
		insn->traits |= INSN_BARRIER;
		break;
	case ZYDIS_MNEMONIC_INT3:
		insn->traits |= INSN_PADDING;
		break;
	default:
		break;
	}
}

static void decode(const uint8_t *bytes, size_t size, uint64_t address, struct insn *ret)
{
	struct decoded d;
	bool valid = run_zydis(bytes, size, &d);
	insn_reset(ret, address, valid ? d.insn.length : 1);
	if (!valid) {
		ret->flow = FLOW_STOP;
		ret->traits = INSN_INVALID;
		return;
	}
	if (d.insn.mnemonic == ZYDIS_MNEMONIC_NOP) {
		ret->traits = INSN_PADDING;
		return;
	}
	decode_operands(&d, ret);
	if (ret->access.flags)
		decode_transfer(&d, ret);
	if (ret->writes)
		decode_effects(&d, ret);
	decode_flow(&d, ret);
	decode_traits(&d, ret);
}

static void format_as(ZydisFormatterStyle style, const uint8_t *bytes, size_t size,
		      uint64_t address, struct text *text)
{
	struct decoded d;
	if (!run_zydis(bytes, size, &d) || !x86_add_text(text, style, &d.insn, d.operands, address))
		text_puts(text, "(bad)");
}

static void format(const uint8_t *bytes, size_t size, uint64_t address, struct text *text)
{
	format_as(ZYDIS_FORMATTER_STYLE_ATT, bytes, size, address, text);
}

static void format_intel(const uint8_t *bytes, size_t size, uint64_t address, struct text *text)
{
	format_as(ZYDIS_FORMATTER_STYLE_INTEL, bytes, size, address, text);
}

static bool flags_satisfy(uint64_t flags, uint8_t condition_code)
{
	bool carry = flags & 1, parity = flags >> 2 & 1, zero = flags >> 6 & 1;
	bool sign = flags >> 7 & 1, overflow = flags >> 11 & 1, less = sign != overflow;
	const bool holds[] = { overflow, carry,	 zero, carry || zero,
			       sign,	 parity, less, less || zero };
	return holds[condition_code >> 1 & 7] != (condition_code & 1);
}

static uint64_t flags_register(struct insn_flags flags, bool masks)
{
	return flags.borrow | flags.parity << 2 | flags.zero << 6 | flags.negative << 7 |
	       flags.overflow << 11;
}

const struct insn_ops x86_insn_ops = {
	.decode = decode,
	.outline = outline,
	.format = format,
	.format_intel = format_intel,
	.flags_satisfy = flags_satisfy,
	.flags_register = flags_register,
	.abi = {
		.call_clobbers = REG_BIT(X86_AX) | REG_BIT(X86_CX) | REG_BIT(X86_DX) |
				 REG_BIT(X86_SI) | REG_BIT(X86_DI) | REG_BIT(X86_R8) |
				 REG_BIT(X86_R9) | REG_BIT(X86_R10) | REG_BIT(X86_R11),
		.arguments = { X86_DI, X86_SI, X86_DX, X86_CX, X86_R8, X86_R9 },
		.argument_count = 6,
		.result = X86_AX,
.second_result = X86_DX,
.result_address = X86_DI,
		.return_address_size = 8,
	},
};
