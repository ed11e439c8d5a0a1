/* x86 assembly text, with objdump's mnemonics where Zydis has others. */
#pragma once

#include <Zydis/Zydis.h>

#include "util/base/text.h"

/* False, and nothing, if Zydis cannot format it. */
bool x86_add_text(struct text *text, ZydisFormatterStyle style, ZydisDecodedInstruction *insn,
		  const ZydisDecodedOperand *operands, uint64_t address);
