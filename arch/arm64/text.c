/* arm64 assembly text. Capstone's header takes names that regs.h has too, so it stays in here. */
#include "arch/arm64/text.h"

#include <capstone.h>

#include "util/base/cursor.h"
#include "util/base/library.h"

/* Loaded on demand: to relocate its tables would add 3 MB and a millisecond to every start. */
#define SONAME(major) "libcapstone.so." #major
#define LIBRARY(major) SONAME(major)

static bool add_capstone_text(const uint8_t *bytes, uint64_t address, struct text *text)
{
	AUTO(library_drop) void *library = dlopen(LIBRARY(CS_API_MAJOR), RTLD_LAZY | RTLD_NODELETE);
	csh handle;
	if (!library ||
	    CALL(library, cs_open)(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &handle) != CS_ERR_OK)
		return false;
	cs_insn insn = {};
	size_t size = 4;
	bool known = CALL(library, cs_disasm_iter)(handle, &bytes, &size, &address, &insn);
	if (known)
		text_printf(text, "%s%s%s", insn.mnemonic, *insn.op_str ? " " : "", insn.op_str);
	CALL(library, cs_close)(&handle);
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
