/* One ELF file in memory. Any thread may read it. */
#pragma once

#include "util/base/arena.h"
#include "util/base/vec.h"
#include "util/binary/contents.h"
#include "util/binary/files/unpack.h"

struct elf_section {
	const char *name; /* a copy, so that a search maps no page of the file */
	GElf_Shdr header;
	Elf_Data *entries; /* of a symbol or relocation table */
	struct once unpacked;
	struct blob contents;
};

struct elf_file {
	struct blob blob;
	char *path; /* null if it was not read from a file of its own */
	Elf *elf;
	GElf_Ehdr header;
	bool swap, has_dwarf;
	struct build_id build_id;
	VEC(GElf_Phdr) segments; /* PT_LOAD only */
	VEC(struct elf_section) sections;
	struct arena names;
};

/* Takes over the blob. null if it is not ELF. */
struct elf_file *elf_file_create(struct blob blob, const char *path);
void elf_file_destroy(struct elf_file *file);
DEFINE_DROP(elf_file, elf_file_destroy)

/* A section with bytes in the file, or null. .debug_X also finds .zdebug_X. `file` may be null. */
struct elf_section *elf_file_section(const struct elf_file *file, const char *name);
/* The first table of a type, such as SHT_SYMTAB, or null. `file` may be null. */
struct elf_section *elf_file_table(const struct elf_file *file, uint32_t type);

bool elf_section_is_compressed(const struct elf_section *section);
/* Decompressed on first use. Empty for a null or damaged section. */
struct cursor elf_file_read(const struct elf_file *file, struct elf_section *section);
struct cursor elf_file_read_named(const struct elf_file *file, const char *name);
/* Reads a section once through. null where elf_file_read() would take no memory, or must be used.
 */
struct unpacker *elf_file_stream(const struct elf_file *file, struct elf_section *section);

/* A symbol table with its names. */
struct elf_symbols {
	Elf_Data *entries;
	struct cursor names; /* ends with a NUL */
};

/* Empty if `table` is null or damaged. */
struct elf_symbols elf_file_symbols(const struct elf_file *file, const struct elf_section *table);
/* The name of the symbol at an index, which may be ""; null past the end. */
const char *elf_symbols_get(const struct elf_symbols *symbols, size_t index, GElf_Sym *ret);

bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *ret);
bool elf_file_offset(const struct elf_file *file, uint64_t address, uint64_t *ret);
/* From an address to the end of its segment. */
struct cursor elf_file_bytes(const struct elf_file *file, uint64_t address);
