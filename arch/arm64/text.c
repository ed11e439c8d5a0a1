/* arm64 assembly text. Capstone's header takes names that regs.h has too, so it stays in here. */
#include "arch/arm64/text.h"

#include <capstone.h>

#include "util/base/cursor.h"

static bool add_capstone_text(const uint8_t *bytes, uint64_t address, struct text *text)
{
	csh handle;
	if (cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &handle) != CS_ERR_OK)
		return false;
	cs_insn insn = { 0 };
	size_t size = 4;
	bool known = cs_disasm_iter(handle, &bytes, &size, &address, &insn);
	if (known)
		text_printf(text, "%s%s%s", insn.mnemonic, *insn.op_str ? " " : "", insn.op_str);
	cs_close(&handle);
	return known;
}

void arm64_format(const uint8_t *bytes, size_t size, uint64_t address, struct text *text)
{
	if (size < 4) {
		text_puts(text, "(bad)");
		return;
	}
	uint32_t word = load_u32(bytes);
	if (!arm64_format_recent(word, text) && !add_capstone_text(bytes, address, text))
		text_printf(text, ".inst 0x%08x%s", word, (word >> 25 & 15) == 2 ? " // SVE" : "");
}
