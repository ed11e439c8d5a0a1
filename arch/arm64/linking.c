#include "arch/linking.h"

#include <elf.h>

#include "arch/arm64/parts.h"

/* A stub is [bti c] adrp x16; ldr x17, [x16, #offset]; and two or three more instructions. */
static void find_stubs(struct cursor section, uint64_t address, plt_stub_vec *stubs)
{
	const uint8_t *code = section.at;
	for (uint64_t at = 0; at + 16 <= section.left; at += 4) {
		uint32_t adrp = le32toh(load_u32(code + at)),
			 ldr = le32toh(load_u32(code + at + 4));
		if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
			continue;
		uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
		pages = (pages ^ 1 << 20) - (1 << 20);
		uint64_t page = ((address + at) & ~0xfffULL) + (pages << 12);
		uint64_t start = at && le32toh(load_u32(code + at - 4)) == 0xd503245f ? at - 4 : at;
		if (stubs->len)
			vec_last(stubs)->size = start - vec_last(stubs)->start;
		vec_push(stubs, (struct plt_stub){ start, section.left - start,
						   page + (ldr >> 10 & 0xfff) * 8 });
	}
}

const struct link_ops arm64_link_ops = {
	.relocations = {
		[RELOCATION_ABSOLUTE_32] = R_AARCH64_ABS32,
		[RELOCATION_ABSOLUTE_64] = R_AARCH64_ABS64,
		[RELOCATION_RELATIVE] = R_AARCH64_RELATIVE,
		[RELOCATION_INDIRECT] = R_AARCH64_IRELATIVE,
		[RELOCATION_GLOBAL] = R_AARCH64_GLOB_DAT,
		[RELOCATION_THREAD_OFFSET] = R_AARCH64_TLS_TPREL,
		[RELOCATION_THREAD_DESCRIPTOR] = R_AARCH64_TLSDESC,
		[RELOCATION_THREAD_MODULE] = R_AARCH64_TLS_DTPMOD,
	},
	.find_stubs = find_stubs,
};
