/*
 * decode ARCH: reads lines of "ADDRESS HEXBYTES", and prints what the decoder makes of each as
 * tab-separated fields, for compare-objdump.py.
 */
#include <inttypes.h>

#include "arch/insn.h"
#include "util/base/error.h"

static void print_insn(const struct arch *arch, const uint8_t *bytes, size_t size, uint64_t address)
{
	struct insn insn;
	arch->insn->decode(bytes, size, address, &insn);
	AUTO_TEXT struct text text = {};
	arch->insn->format(bytes, size, address, &text);
	const struct insn_sum *sum = &insn.access.address;
	printf("%u\t%u\t%u\t%u\t%u\t%d\t%u\t%" PRId64 "\t%u\t%" PRIu64 "\t%u\t%" PRIu64 "\t%s\n",
	       insn.length, insn.access.flags, insn.access.size, sum->base, sum->index, sum->scale,
	       sum->extend, sum->displacement, sum->origin, insn.writes, insn.flow, insn.target,
	       text_string(&text));
}

int main(int argc, char **argv)
{
	const struct arch *arch = argc == 2 ? arch_by_name(argv[1]) : nullptr;
	if (!arch) {
		notice("usage: decode x86|arm64");
		return STATUS_USAGE;
	}
	for (char line[128]; fgets(line, sizeof(line), stdin);) {
		char *hex;
		uint64_t address = strtoull(line, &hex, 16);
		/* More bytes than were given, so that a wrong length shows. */
		uint8_t bytes[INSN_MOST_BYTES + 1] = {};
		for (size_t i = 0; i < INSN_MOST_BYTES && hex[2 * i + 1] > '\n'; i++)
			bytes[i] =
				strtoul((char[]){ hex[2 * i + 1], hex[2 * i + 2], 0 }, nullptr, 16);
		print_insn(arch, bytes, sizeof(bytes), address);
	}
	return STATUS_OK;
}
