#include "arch/linking.h"

#include <elf.h>

#include "arch/x86/parts.h"

/* `code` and `address` are the stub's own. */
static void add_stub(const uint8_t *code, uint64_t address, struct plt_stub stub,
		     plt_stub_vec *stubs)
{
	size_t at = load_u32(code) == htole32(0xfa1e0ff3) ? 4 : 0; /* endbr64 */
	if (code[at] == 0x41 && code[at + 1] == 0xbb)		   /* mov $index, %r11d */
		at += 6;
	if (at + 6 > stub.size)
		return;
	at += code[at] == 0xf2;						       /* bnd */
	if (at + 6 <= stub.size && code[at] == 0xff && code[at + 1] == 0x25) { /* jmp *slot(%rip) */
		stub.slot = address + at + 6 + (int32_t)le32toh(load_u32(code + at + 2));
		vec_push(stubs, stub);
	} else if (code[at] == 0x68) { /* push $index: the lazy half of a stub in .plt.sec */
		stub.slot = le32toh(load_u32(code + at + 1));
		stub.is_lazy = true;
		vec_push(stubs, stub);
	}
}

static void find_stubs(struct cursor section, uint64_t address, plt_stub_vec *stubs)
{
	/* A stub of 8 bytes is a jump and a two-byte no-op. */
	const uint8_t *code = section.at;
	bool narrow = section.left >= 8 && code[0] == 0xff && code[1] == 0x25 && code[6] == 0x66 &&
		      code[7] == 0x90;
	uint64_t size = narrow ? 8 : 16;
	for (uint64_t start = 0; start + size <= section.left; start += size)
		add_stub(code + start, address + start, (struct plt_stub){ start, size }, stubs);
}

const struct link_ops x86_link_ops = {
	.relocations = {
		[RELOCATION_ABSOLUTE_32] = R_X86_64_32,
		[RELOCATION_ABSOLUTE_64] = R_X86_64_64,
		[RELOCATION_RELATIVE] = R_X86_64_RELATIVE,
		[RELOCATION_INDIRECT] = R_X86_64_IRELATIVE,
		[RELOCATION_GLOBAL] = R_X86_64_GLOB_DAT,
		[RELOCATION_THREAD_OFFSET] = R_X86_64_TPOFF64,
		[RELOCATION_THREAD_DESCRIPTOR] = R_X86_64_TLSDESC,
		[RELOCATION_THREAD_MODULE] = R_X86_64_DTPMOD64,
	},
	.find_stubs = find_stubs,
};
