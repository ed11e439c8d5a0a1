/*
 * accesses FILE: types every memory access in the functions of an ELF file, and prints for each,
 * between tabs: address, function, source line, r or w, storage, size, type or reason, offset,
 * field.
 */
#include <inttypes.h>

#include "util/binary/code.h"
#include "util/binary/contents.h"
#include "util/binary/lines.h"
#include "util/binary/types/types.h"

static void print_access(struct binary *binary, const struct symbol *function, uint64_t address,
			 uint64_t offset)
{
	static const char *const storages[] = { "pointer", "stack", "global", "thread" };
	struct typed_access access;
	binary_typed_access(binary, offset, &access);
	const struct source_frame *source = binary_source(binary, offset);
	AUTO_TEXT struct text field = { 0 };
	if (access.type)
		type_add_field_name(&field, access.type, access.offset, access.size);
	printf("%" PRIx64 "\t%s\t%u\t%s%s\t%s\t%u\t%s%s\t%" PRIu64 "\t%s\n", address,
	       function->name, source ? source->line : 0, access.reads ? "r" : "",
	       access.writes ? "w" : "", storages[access.storage], access.size,
	       access.type ? "" : "?", access.type ? access.type->name : type_gap_name(access.gap),
	       access.offset, text_string(&field));
}

static void print_function(struct binary *binary, const struct symbol *function)
{
	const struct code *code = binary_code(binary, function->start);
	for (uint32_t i = 0; code && i < code->count; i++) {
		uint64_t address = code->insns[i].address, offset;
		if (insn_touches_memory(&code->insns[i]) && binary_offset(binary, address, &offset))
			print_access(binary, function, address, offset);
	}
}

int main(int argc, char **argv)
{
	const struct binary_options options = { 0 };
	struct binary *binary = binary_create(
		&options, &(struct binary_origin){ .kind = BINARY_ELF, .path = argv[argc - 1] });
	struct section text;
	uint64_t start;
	if (argc != 2 || !binary_section(binary, ".text", &text) ||
	    !binary_offset(binary, text.address, &start)) {
		binary_destroy(binary);
		notice("usage: accesses ELF-FILE");
		return STATUS_USAGE;
	}
	for (uint64_t offset = start; offset < start + text.size;) {
		const struct symbol *function = binary_symbol(binary, offset);
		if (function)
			print_function(binary, function);
		offset = MAX(offset + 1, function ? function->start + function->size : 0);
	}
	binary_destroy(binary);
	return STATUS_OK;
}
