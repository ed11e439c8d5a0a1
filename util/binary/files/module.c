#include "util/binary/files/module.h"

#include "arch/linking.h"
#include "util/base/parse.h"

constexpr uint64_t ELSEWHERE = 1ULL << 40;

void module_lay_out(struct elf_file *file)
{
	uint64_t next_code = MODULE_START, next_other = ELSEWHERE;
	vec_for_each(section, &file->sections) {
		GElf_Shdr *header = &section->header;
		header->sh_addr = 0;
		if (!(header->sh_flags & SHF_ALLOC))
			continue;
		bool lasting_code =
			header->sh_flags & SHF_EXECINSTR && !starts_with(section->name, ".init");
		uint64_t *next = lasting_code ? &next_code : &next_other;
		uint64_t alignment = header->sh_addralign ?: 1;
		header->sh_addr = roundup(*next, alignment);
		*next = header->sh_addr + header->sh_size;
	}
}

/* The bytes that a relocation writes; 0 if it is not an absolute one. */
static size_t width_of(uint16_t machine, uint32_t type)
{
	enum relocation_kind kind = relocation_kind_of(arch_by_elf_machine(machine), type);
	return kind == RELOCATION_ABSOLUTE_64 ? 8 : kind == RELOCATION_ABSOLUTE_32 ? 4 : 0;
}

static void apply(const struct elf_file *file, Elf_Data *relocations, uint8_t *bytes, size_t size)
{
	struct elf_symbols symbols = elf_file_symbols(file, elf_file_table(file, SHT_SYMTAB));
	GElf_Rela relocation;
	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		size_t width = width_of(file->header.e_machine, GELF_R_TYPE(relocation.r_info));
		GElf_Sym symbol;
		if (width > size || relocation.r_offset > size - width ||
		    !elf_symbols_get(&symbols, GELF_R_SYM(relocation.r_info), &symbol) ||
		    symbol.st_shndx >= file->sections.len)
			continue;
		uint64_t value = htole64(file->sections.at[symbol.st_shndx].header.sh_addr +
					 symbol.st_value + relocation.r_addend);
		memcpy(bytes + relocation.r_offset, &value, width);
	}
}

void module_relocate(const struct elf_file *file, struct elf_section *section)
{
	struct blob *contents = &section->contents;
	vec_for_each(table, &file->sections) {
		if (table->header.sh_type != SHT_RELA || !contents->size ||
		    table->header.sh_info != (size_t)(section - file->sections.at))
			continue;
		uint8_t *bytes = xmemdup(contents->bytes, contents->size);
		struct blob relocated = { bytes, contents->size, BLOB_HEAP };
		apply(file, table->entries, bytes, relocated.size);
		blob_release(contents);
		*contents = relocated;
		return;
	}
}
