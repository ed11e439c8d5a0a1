/* x86-64 instructions, through Zydis. */
#include "arch/x86/decoded.h"
#include "arch/x86/outline.h"
#include "arch/x86/text.h"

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

static void decode_flow(const struct decoded *d, struct insn *insn)
{
	insn->flow = x86_flow_of(&d->insn);
	insn->target = x86_target_of(&d->insn, insn->address);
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
		x86_decode_effects(&d, ret);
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
	.outline = x86_outline,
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
		.stack_guard = 0x28,
	},
};
