#include "util/binary/types/linkage.h"

#include "arch/insn.h"
#include "arch/linking.h"
#include "util/binary/files/search.h"
#include "util/binary/part.h"
#include "util/binary/symbols/table.h"

static bool section_holds(const struct section *section, uint64_t address)
{
	return address - section->address < section->size;
}

bool linkage_in_got(const struct linkage *linkage, uint64_t address)
{
	return section_holds(&linkage->got, address) || section_holds(&linkage->got_plt, address);
}

static uint64_t stored_in_got(const struct linkage *linkage, uint64_t address)
{
	struct cursor got = cursor_over(linkage->got.bytes, linkage->got.size);
	cursor_take(&got, address - linkage->got.address, 1);
	return cursor_u64(&got);
}

bool linkage_slot(const struct linkage *linkage, uint64_t address, struct got_slot *ret)
{
	if (!linkage_in_got(linkage, address))
		return false;
	uint32_t id = keymap_find(&linkage->slot_ids, KEY(address));
	if (id != KEYMAP_ABSENT) {
		*ret = linkage->slots.at[id];
		return true;
	}
	*ret = (struct got_slot){ SLOT_ADDRESS, .value = stored_in_got(linkage, address) };
	return ret->value;
}

static bool slot_kind_of(enum relocation_kind relocation, enum slot_kind *ret)
{
	switch (relocation) {
	case RELOCATION_GLOBAL:
	case RELOCATION_RELATIVE:
		*ret = SLOT_ADDRESS;
		return true;
	case RELOCATION_THREAD_OFFSET:
		*ret = SLOT_THREAD_OFFSET;
		return true;
	case RELOCATION_THREAD_DESCRIPTOR:
		*ret = SLOT_THREAD_DESCRIPTOR;
		return true;
	case RELOCATION_THREAD_MODULE:
		*ret = SLOT_THREAD_INDEX;
		return true;
	default:
		return false;
	}
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;
	return COMPARE(a->start, b->start) ?: strcmp(a->name, b->name);
}

static struct symbol_table *read_thread_symbols(struct binary *binary)
{
	const struct elf_file *file = binary_main_file(binary);
	if (!elf_file_table(file, SHT_SYMTAB))
		file = binary_debug_file(binary);
	struct elf_symbols symbols = elf_file_symbols(file, elf_file_table(file, SHT_SYMTAB));
	struct symbol_table *table = xcalloc(1, sizeof(*table));
	GElf_Sym symbol;
	const char *name;
	for (size_t i = 0; (name = elf_symbols_get(&symbols, i, &symbol)); i++) {
		if (GELF_ST_TYPE(symbol.st_info) == STT_TLS && symbol.st_shndx && symbol.st_size)
			vec_push(&table->symbols,
				 (struct symbol){ symbol.st_value, symbol.st_size, name });
	}
	vec_sort(&table->symbols, compare_symbols);
	return table;
}

DEFINE_BINARY_PART(thread_symbols, struct symbol_table, read_thread_symbols, symbol_table_destroy)

const struct symbol *binary_thread_symbols(struct binary *binary, uint64_t offset, size_t *count)
{
	const struct symbol_table *table = thread_symbols(binary);
	const struct symbol *symbols = table->symbols.at;
	size_t end = PARTITION_POINT(table->symbols.len, i, symbols[i].start <= offset);
	if (!end || offset - symbols[end - 1].start >= symbols[end - 1].size)
		return nullptr;
	*count = end - PARTITION_POINT(end, i, symbols[i].start < symbols[end - 1].start);
	return &symbols[end - *count];
}

static void apply_symbol(const struct elf_symbols *symbols, uint32_t index, struct got_slot *slot)
{
	GElf_Sym symbol = {};
	const char *name = elf_symbols_get(symbols, index, &symbol) ?: "";
	slot->import = symbol.st_shndx ? nullptr : name;
	slot->value += symbol.st_value;
}

static void read_relocations(struct linkage *linkage, const struct elf_file *file, const char *name)
{
	const struct elf_section *section = elf_file_section(file, name);
	if (!section)
		return;
	const struct arch *arch = arch_by_elf_machine(file->header.e_machine);
	struct elf_symbols symbols = elf_file_symbols(file, elf_file_table(file, SHT_DYNSYM));
	GElf_Rela relocation;
	for (int i = 0; gelf_getrela(section->entries, i, &relocation); i++) {
		uint64_t address = relocation.r_offset, info = relocation.r_info;
		struct got_slot slot = { .value = relocation.r_addend };
		if (!linkage_in_got(linkage, address) ||
		    !slot_kind_of(relocation_kind_of(arch, GELF_R_TYPE(info)), &slot.kind))
			continue;
		if (GELF_R_SYM(info))
			apply_symbol(&symbols, GELF_R_SYM(info), &slot);
		else if (slot.kind == SLOT_THREAD_INDEX)
			slot.value = stored_in_got(linkage, address + sizeof(uint64_t));
		if (keymap_add(&linkage->slot_ids, KEY(address)) == linkage->slots.len)
			vec_push(&linkage->slots, slot);
	}
}

static void read_segments(struct linkage *linkage, struct binary *binary)
{
	const struct arch *arch = arch_by_elf_machine(binary_machine(binary));
	Elf *elf = binary_elf(binary);
	GElf_Ehdr file;
	GElf_Phdr segment;
	if (!elf || !arch || !arch->insn)
		return;
	bool is_fixed = gelf_getehdr(elf, &file) && file.e_type == ET_EXEC;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		/* The kernel's per-CPU segment is linked at 0, where small numbers are. */
		if (segment.p_type == PT_LOAD && is_fixed && segment.p_vaddr) {
			linkage->fixed_start = linkage->fixed_start ?: segment.p_vaddr;
			linkage->fixed_end = segment.p_vaddr + segment.p_memsz;
		} else if (segment.p_type == PT_TLS) {
			uint64_t gap = arch->insn->abi.thread_block_gap;
			uint64_t mask = (segment.p_align ?: 1) - 1;
			uint64_t distance = ((gap ?: segment.p_memsz) + mask) & ~mask;
			linkage->thread_pointer = (int64_t)(gap ? -distance : distance);
		}
	}
}

static struct linkage *linkage_create(struct binary *binary)
{
	struct linkage *linkage = xcalloc(1, sizeof(*linkage));
	linkage->slot_ids = KEYMAP(1, 0);
	if (!binary_section(binary, ".got", &linkage->got))
		linkage->got = (struct section){};
	if (!binary_section(binary, ".got.plt", &linkage->got_plt))
		linkage->got_plt = (struct section){};
	read_relocations(linkage, binary_main_file(binary), ".rela.dyn");
	read_relocations(linkage, binary_main_file(binary), ".rela.plt");
	read_segments(linkage, binary);
	return linkage;
}

static void linkage_destroy(struct linkage *linkage)
{
	keymap_release(&linkage->slot_ids);
	vec_release(&linkage->slots);
	free(linkage);
}

DEFINE_BINARY_PART(linkage_part, struct linkage, linkage_create, linkage_destroy)

const struct linkage *binary_linkage(struct binary *binary)
{
	return linkage_part(binary);
}
