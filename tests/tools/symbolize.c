/*
 * Names addresses of an ELF file, for tests to hold against binutils.
 *
 *	symbolize symbols FILE <ADDRESSES	the address and its symbol
 *	symbolize sources FILE <ADDRESSES	the address, then for each frame [FUNCTION]
 *FILE:LINE symbolize raw-sources FILE <ADDRESSES	the same, not demangled
 *
 * FILE may be followed by `module`, or by `kernel` and the recorded address of _text. The input is
 * then offsets: distances into the module, or recorded addresses.
 */
#include <inttypes.h>

#include "util/base/vec.h"
#include "util/binary/contents.h"
#include "util/binary/lines.h"

static void print_source(const struct source_frame *frame)
{
	if (!frame)
		printf(" ??:0");
	for (; frame; frame = frame->caller) {
		if (frame->function)
			printf(" %s", frame->function);
		printf(" %s:%u", frame->file ? basename(frame->file) : "??", frame->line);
	}
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return STATUS_USAGE;
	struct binary_options options = { .no_demangle = !strcmp(argv[1], "raw-sources") };
	struct binary_origin origin = { .kind = BINARY_ELF, .path = argv[2] };
	if (argc == 4) {
		origin.kind = BINARY_MODULE;
		options.symfs = "";
	} else if (argc == 5) {
		options.vmlinux = argv[2];
		origin.kind = BINARY_KERNEL;
		origin.anchor = "_text";
		origin.anchor_address = strtoull(argv[4], nullptr, 16);
	}
	struct binary *binary = binary_create(&options, &origin);
	AUTO_VEC u64_vec addresses = {}, offsets = {};
	for (uint64_t address, offset; scanf("%" SCNx64, &address) == 1;) {
		vec_push(&addresses, address);
		offset = origin.kind == BINARY_ELF ? UINT64_MAX : address;
		if (origin.kind == BINARY_ELF)
			binary_offset(binary, address, &offset);
		vec_push(&offsets, offset);
	}

	bool symbols = !strcmp(argv[1], "symbols");
	AUTO_FREE const struct source_frame **frames = xcalloc(offsets.len + 1, sizeof(*frames));
	if (!symbols)
		binary_sources(binary, offsets.at, offsets.len, false, frames);
	for (size_t i = 0; i < offsets.len; i++) {
		printf("%" PRIx64, addresses.at[i]);
		const struct symbol *symbol =
			symbols ? binary_symbol(binary, offsets.at[i]) : nullptr;
		if (symbols)
			printf(" %s", symbol ? binary_symbol_name(binary, symbol) : "?");
		else
			print_source(frames[i]);
		putchar('\n');
	}
	binary_destroy(binary);
}
