#include "arch/x86/text.h"

#include "util/base/parse.h"

struct spelling {
	const char *zydis, *usual;
};

static const struct spelling conditions[] = {
	{ "z", "e" },
	{ "nz", "ne" },
	{ "nb", "ae" },
	{ "nbe", "a" },
	{ "nl", "ge" },
	{ "nle", "g" },
	{},
};

static const struct spelling att_widenings[] = {
	{ "cbw", "cbtw" },
	{ "cwde", "cwtl" },
	{ "cdqe", "cltq" },
	{ "cwd", "cwtd" },
	{ "cdq", "cltd" },
	{ "cqo", "cqto" },
	{},
};

static const char *respell(const struct spelling *table, const char *name)
{
	for (; table->zydis; table++) {
		if (!strcmp(table->zydis, name))
			return table->usual;
	}
	return name;
}

static bool add_conditional(struct text *text, const char *name)
{
	const char *stem = name[0] == 'j' ? "j" : name[0] == 's' ? "set" : "cmov";
	if (!starts_with(name, stem))
		return false;
	text_puts(text, stem);
	text_puts(text, respell(conditions, name + strlen(stem)));
	return true;
}

static char size_letter(const ZydisDecodedOperand *operand)
{
	return "bwlq"[MIN(__builtin_ctz(operand->size / 8 | 8), 3)];
}

static bool has_vector_register(const ZydisDecodedInstruction *insn,
				const ZydisDecodedOperand *operands)
{
	for (unsigned int i = 0; i < insn->operand_count_visible; i++) {
		if (operands[i].type != ZYDIS_OPERAND_TYPE_REGISTER)
			continue;
		ZydisRegisterClass class = ZydisRegisterGetClass(operands[i].reg.value);
		if (class >= ZYDIS_REGCLASS_MMX && class <= ZYDIS_REGCLASS_ZMM)
			return true;
	}
	return false;
}

static bool only_suffix_gives_size(const ZydisDecodedInstruction *insn, const char *name)
{
	switch (insn->mnemonic) {
	case ZYDIS_MNEMONIC_NOP:
	case ZYDIS_MNEMONIC_INC:
	case ZYDIS_MNEMONIC_DEC:
	case ZYDIS_MNEMONIC_NEG:
	case ZYDIS_MNEMONIC_NOT:
	case ZYDIS_MNEMONIC_MUL:
	case ZYDIS_MNEMONIC_IMUL:
	case ZYDIS_MNEMONIC_DIV:
	case ZYDIS_MNEMONIC_IDIV:
		return insn->operand_count_visible == 1;
	default:
		return strstr(name, "si2");
	}
}

/* `suffix` is the size that Zydis put after the name. It also does where a register tells it. */
static void add_att_mnemonic(struct text *text, const ZydisDecodedInstruction *insn,
			     const ZydisDecodedOperand *operands, const char *name,
			     const char *suffix, size_t suffix_length)
{
	if (insn->mnemonic == ZYDIS_MNEMONIC_MOVZX || insn->mnemonic == ZYDIS_MNEMONIC_MOVSX ||
	    insn->mnemonic == ZYDIS_MNEMONIC_MOVSXD) {
		text_printf(text, "%.4s%c%c", name, size_letter(&operands[1]),
			    size_letter(&operands[0]));
		return;
	}
	text_puts(text, respell(att_widenings, name));
	const ZydisDecodedOperand *last = &operands[MAX(insn->operand_count_visible, 1) - 1];
	if (only_suffix_gives_size(insn, name) && last->type == ZYDIS_OPERAND_TYPE_MEMORY)
		text_putc(text, size_letter(last));
	else if (insn->mnemonic != ZYDIS_MNEMONIC_CALL && !has_vector_register(insn, operands))
		text_add(text, suffix, suffix_length);
}

static bool run_formatter(ZydisFormatterStyle style, const ZydisDecodedInstruction *insn,
			  const ZydisDecodedOperand *operands, uint64_t address, char *line,
			  size_t size)
{
	static const struct {
		ZydisFormatterProperty property;
		ZyanUPointer value;
	} like_objdump[] = {
		{ ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE },
		{ ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE },
		{ ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED },
	};
	ZydisFormatter formatter;
	ZydisFormatterInit(&formatter, style);
	for (size_t i = 0; i < ARRAY_LEN(like_objdump); i++)
		ZydisFormatterSetProperty(&formatter, like_objdump[i].property,
					  like_objdump[i].value);
	return ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&formatter, insn, operands,
							    insn->operand_count_visible, line, size,
							    address, nullptr));
}

bool x86_add_text(struct text *text, ZydisFormatterStyle style, ZydisDecodedInstruction *insn,
		  const ZydisDecodedOperand *operands, uint64_t address)
{
	/* Zydis also shows the unused register field of a long nop. */
	if (insn->mnemonic == ZYDIS_MNEMONIC_NOP)
		insn->operand_count_visible = MIN(insn->operand_count_visible, 1);
	char line[256];
	if (!run_formatter(style, insn, operands, address, line, sizeof(line)))
		return false;
	const char *name = ZydisMnemonicGetString(insn->mnemonic);
	const char *start = strstr(line, name);
	if (!start || (start > line && start[-1] != ' ')) {
		text_puts(text, line);
		return true;
	}
	const char *suffix = start + strlen(name), *rest = strchrnul(suffix, ' ');
	bool is_att = style == ZYDIS_FORMATTER_STYLE_ATT;
	text_add(text, line, start - line);
	if (!add_conditional(text, name)) {
		if (is_att)
			add_att_mnemonic(text, insn, operands, name, suffix, rest - suffix);
		else
			text_add(text, start, rest - start);
	}
	bool is_indirect =
		(insn->mnemonic == ZYDIS_MNEMONIC_CALL || insn->mnemonic == ZYDIS_MNEMONIC_JMP) &&
		operands->type != ZYDIS_OPERAND_TYPE_IMMEDIATE;
	if (is_att && is_indirect && rest[0] && rest[1] != '*') {
		text_puts(text, " *");
		rest++;
	}
	text_puts(text, rest);
	return true;
}
