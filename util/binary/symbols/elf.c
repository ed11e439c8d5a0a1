/* Reads ELF symbol tables, and picks the name that perf would where an address has several. */
#include "util/base/sort.h"
#include "util/binary/files/search.h"
#include "util/binary/symbols/table.h"

struct candidate {
	const char *name;
	uint64_t size;
	uint32_t room; /* to the end of its section */
	uint8_t binding, type;
};

struct gathering {
	bool variables;
	const struct elf_file *main; /* if set, its segments turn addresses into file offsets */
	uint64_t shift;		     /* else this is added */
	VEC(struct candidate) candidates;
	VEC(struct ranked) order; /* start, and index */
};

static void gathering_release(struct gathering *gathering)
{
	vec_release(&gathering->candidates);
	vec_release(&gathering->order);
}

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

static bool gather(struct gathering *gathering, const struct elf_file *file, uint32_t table_type)
{
	struct elf_symbols symbols = elf_file_symbols(file, elf_file_table(file, table_type));
	if (!symbols.entries)
		return false;
	vec_reserve(&gathering->candidates, symbols.entries->d_size / sizeof(Elf64_Sym));
	vec_reserve(&gathering->order, symbols.entries->d_size / sizeof(Elf64_Sym));
	GElf_Sym symbol;
	const char *name;
	for (size_t i = 1; (name = elf_symbols_get(&symbols, i, &symbol)); i++) {
		if (!symbol.st_name || !symbol.st_shndx || symbol.st_shndx >= file->sections.len)
			continue;
		const struct elf_section *section = &file->sections.at[symbol.st_shndx];
		unsigned int type = GELF_ST_TYPE(symbol.st_info);
		/* Arm's $x and $d only say what kind of bytes follow. */
		if (!is_wanted(gathering, &symbol, section) || (type == STT_NOTYPE && *name == '$'))
			continue;
		uint64_t start = symbol.st_value;
		if (file->header.e_type == ET_REL)
			start += section->header.sh_addr;
		if (file->header.e_machine == EM_ARM && type == STT_FUNC)
			start &= ~1ULL; /* Thumb */
		uint64_t within = start - section->header.sh_addr;
		if (within >= section->header.sh_size)
			continue;
		start += gathering->shift;
		if (gathering->main && !elf_file_offset(gathering->main, start, &start))
			continue;
		vec_push(&gathering->order, (struct ranked){ start, gathering->candidates.len });
		vec_push(&gathering->candidates,
			 (struct candidate){ name, symbol.st_size,
					     MIN(section->header.sh_size - within, UINT32_MAX),
					     GELF_ST_BIND(symbol.st_info), type });
	}
	return true;
}

static int binding_rank(const struct candidate *candidate)
{
	return candidate->binding == STB_WEAK ? 0 : candidate->binding == STB_GLOBAL ? 2 : 1;
}

static bool is_better(const struct candidate *a, const struct candidate *b)
{
	int order = COMPARE(!b->size, !a->size);
	order = order ?: COMPARE(a->type != STT_NOTYPE, b->type != STT_NOTYPE);
	order = order ?: COMPARE(binding_rank(a), binding_rank(b));
	order = order ?: COMPARE(strspn(b->name, "_"), strspn(a->name, "_"));
	return (order ?: COMPARE(strlen(a->name), strlen(b->name))) > 0;
}

static void choose(struct gathering *gathering, struct symbol_table *table)
{
	const struct ranked *order = gathering->order.at;
	size_t count = gathering->order.len;
	sort_ranked(gathering->order.at, count);
	vec_reserve(&table->symbols, count);
	const struct candidate *best = NULL;
	for (size_t i = 0; i < count; i++) {
		struct candidate *candidate = &gathering->candidates.at[order[i].value];
		uint64_t gap = i + 1 < count ? order[i + 1].key - order[i].key : UINT64_MAX;
		/* A symbol with no size reaches to the next one, or to the end of its section. */
		if (!candidate->size)
			candidate->size = MIN(gap, candidate->room);
		if (!best || is_better(candidate, best))
			best = candidate;
		if (!gap)
			continue;
		vec_push(&table->symbols, (struct symbol){ order[i].key, best->size, best->name });
		best = NULL;
	}
}

static struct elf_file *open_mini_debug_info(const struct elf_file *main)
{
	struct cursor packed = elf_file_read_named(main, ".gnu_debugdata");
	struct blob blob;
	if (!unpack_whole((struct packed){ blob_borrow(packed.at, packed.left), 0, packed.left,
					   PACKED_XZ },
			  &blob))
		return NULL;
	return elf_file_create(blob, NULL);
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
	choose(gathering, table);
	return whole;
}

void elf_read_functions(struct binary *binary, struct symbol_table *table)
{
	const struct elf_file *main = binary_main_file(binary);
	if (!main)
		return;
	enum binary_kind kind = binary->origin.kind;
	AUTO(gathering_release) struct gathering gathering = { 0 };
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
}

void elf_read_variables(struct binary *binary, struct symbol_table *table)
{
	AUTO(gathering_release) struct gathering gathering = { .variables = true };
	if (binary_main_file(binary))
		read_best_tables(binary, &gathering, table);
}
