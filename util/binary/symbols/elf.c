/* Reads ELF symbol tables. */
#include "util/binary/files/search.h"
#include "util/binary/symbols/candidates.h"

enum {
	MANY_NAMES = 256 << 10, /* bytes */
	MOST_MAPPED = 1 << 16,	/* symbols */
};

struct gathering {
	struct binary *binary;
	bool variables;
	const struct elf_file *main; /* if set, its segments turn addresses into file offsets */
	uint64_t shift;		     /* else this is added */
	struct candidates candidates;
};

static bool is_code(const struct elf_section *section)
{
	return (~section->header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == 0;
}

static bool is_wanted(const struct gathering *gathering, const GElf_Sym *symbol,
		      const struct elf_section *section)
{
	unsigned int type = GELF_ST_TYPE(symbol->st_info);
	if (gathering->variables)
		return type == STT_OBJECT && symbol->st_size &&
		       section->header.sh_flags & SHF_ALLOC;
	if (!is_code(section))
		return false;
	if (type == STT_NOTYPE)
		return GELF_ST_VISIBILITY(symbol->st_other) != STV_HIDDEN &&
		       GELF_ST_VISIBILITY(symbol->st_other) != STV_INTERNAL;
	return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
}

static void consider(struct gathering *gathering, const struct elf_file *file,
		     const GElf_Sym *symbol, const char *name)
{
	if (!symbol->st_name || !symbol->st_shndx || symbol->st_shndx >= file->sections.len)
		return;
	const struct elf_section *section = &file->sections.at[symbol->st_shndx];
	unsigned int type = GELF_ST_TYPE(symbol->st_info);
	/* Arm's $x and $d only say what kind of bytes follow. */
	if (!is_wanted(gathering, symbol, section) || (type == STT_NOTYPE && *name == '$'))
		return;
	uint64_t start = symbol->st_value;
	if (file->header.e_type == ET_REL)
		start += section->header.sh_addr;
	if (file->header.e_machine == EM_ARM && type == STT_FUNC)
		start &= ~1ULL; /* Thumb */
	uint64_t within = start - section->header.sh_addr;
	start += gathering->shift;
	if (within < section->header.sh_size &&
	    (!gathering->main || elf_file_offset(gathering->main, start, &start)))
		candidates_add(&gathering->candidates, symbol, start,
			       section->header.sh_size - within);
}

static bool gather(struct gathering *gathering, const struct elf_file *file, uint32_t table_type)
{
	struct elf_symbols symbols = elf_file_symbols(file, elf_file_table(file, table_type));
	if (!symbols.entries)
		return false;
	if (symbols.names.left >= MANY_NAMES && file->blob.kind == BLOB_OPEN)
		gathering->binary->many_names = &file->blob;
	candidates_begin_table(&gathering->candidates, file, &symbols);
	GElf_Sym symbol;
	const char *name;
	for (size_t i = 1; (name = elf_symbols_get(&symbols, i, &symbol)); i++) {
		consider(gathering, file, &symbol, name);
		if (i % MOST_MAPPED == 0)
			blob_park(file->blob);
	}
	blob_park(file->blob);
	return true;
}

static struct elf_file *open_mini_debug_info(const struct elf_file *main)
{
	struct cursor packed = elf_file_read_named(main, ".gnu_debugdata");
	struct blob blob;
	if (!unpack_whole((struct packed){ blob_borrow(packed.at, packed.left), 0, packed.left,
					   PACKED_XZ },
			  &blob))
		return nullptr;
	return elf_file_create(blob, nullptr);
}

/* False if the file has been stripped of all but the symbols that it exports. */
static bool read_best_tables(struct binary *binary, struct gathering *gathering,
			     struct symbol_table *table)
{
	const struct elf_file *main = binary_main_file(binary);
	bool whole = gather(gathering, main, SHT_SYMTAB) ||
		     gather(gathering, binary_debug_file(binary), SHT_SYMTAB);
	if (!whole) {
		table->embedded = open_mini_debug_info(main);
		whole = gather(gathering, table->embedded, SHT_SYMTAB);
		gather(gathering, main, SHT_DYNSYM);
	}
	candidates_choose(&gathering->candidates, table);
	return whole;
}

void elf_read_functions(struct binary *binary, struct symbol_table *table)
{
	const struct elf_file *main = binary_main_file(binary);
	if (!main)
		return;
	enum binary_kind kind = binary->origin.kind;
	struct gathering gathering = { binary };
	if (kind == BINARY_ELF || kind == BINARY_VDSO)
		gathering.main = main;
	else if (!binary_offset(binary, 0, &gathering.shift))
		return;
	if (!read_best_tables(binary, &gathering, table))
		binary_set_trouble(binary,
				   "'%s' is stripped: install %s debug symbols, or set "
				   "DEBUGINFOD_URLS",
				   binary->origin.path,
				   kind == BINARY_ELF ? "its" : "the kernel's");
	if (kind == BINARY_ELF)
		plt_add_stubs(main, table);
	blob_park(main->blob);
}

void elf_read_variables(struct binary *binary, struct symbol_table *table)
{
	struct gathering gathering = { binary, .variables = true };
	if (binary_main_file(binary))
		read_best_tables(binary, &gathering, table);
}
