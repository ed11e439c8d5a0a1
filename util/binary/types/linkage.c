#include "util/binary/types/linkage.h"

#include "arch/insn.h"
#include "util/binary/part.h"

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

/* The two architectures' numbers for these relocations do not overlap. */
static bool slot_kind_of(uint32_t relocation, enum slot_kind *ret)
{
	switch (relocation) {
	case R_X86_64_GLOB_DAT:
	case R_X86_64_RELATIVE:
	case R_AARCH64_GLOB_DAT:
	case R_AARCH64_RELATIVE:
		*ret = SLOT_ADDRESS;
		return true;
	case R_X86_64_TPOFF64:
	case R_AARCH64_TLS_TPREL:
		*ret = SLOT_THREAD_OFFSET;
		return true;
	case R_X86_64_TLSDESC:
	case R_AARCH64_TLSDESC:
		*ret = SLOT_THREAD_DESCRIPTOR;
		return true;
	case R_X86_64_DTPMOD64:
	case R_AARCH64_TLS_DTPMOD:
		*ret = SLOT_THREAD_INDEX;
		return true;
	default:
		return false;
	}
}

struct symbol_table {
	struct section symbols, names;
};

struct table_entry {
	struct symbol symbol;
	bool is_defined;
};

static struct symbol_table open_symbols(struct binary *binary, const char *symbols,
					const char *names)
{
	struct symbol_table table;
	if (binary_section(binary, symbols, &table.symbols) &&
	    binary_section(binary, names, &table.names))
		return table;
	return (struct symbol_table){ 0 };
}

static struct table_entry read_symbol(const struct symbol_table *table, uint64_t index)
{
	struct cursor fields = cursor_over(table->symbols.bytes, table->symbols.size);
	struct cursor names = cursor_over(table->names.bytes, table->names.size);
	cursor_take(&fields, index, sizeof(Elf64_Sym));
	cursor_take(&names, cursor_u32(&fields), 1);
	cursor_u16(&fields);
	struct table_entry entry = { .is_defined = cursor_u16(&fields) != SHN_UNDEF };
	entry.symbol.start = cursor_u64(&fields);
	entry.symbol.size = cursor_u64(&fields);
	entry.symbol.name = cursor_string(&names);
	return entry;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;
	return COMPARE(a->start, b->start) ?: strcmp(a->name, b->name);
}

static void read_thread_symbols(struct linkage *linkage, struct binary *binary)
{
	struct symbol_table table = open_symbols(binary, ".symtab", ".strtab");
	for (size_t i = 0; i < table.symbols.size / sizeof(Elf64_Sym); i++) {
		if (ELF64_ST_TYPE(table.symbols.bytes[i * sizeof(Elf64_Sym) +
						      offsetof(Elf64_Sym, st_info)]) != STT_TLS)
			continue;
		struct table_entry entry = read_symbol(&table, i);
		if (entry.is_defined && entry.symbol.size)
			vec_push(&linkage->thread_symbols, entry.symbol);
	}
	vec_sort(&linkage->thread_symbols, compare_symbols);
}

const struct symbol *linkage_thread_symbols(const struct linkage *linkage, uint64_t offset,
					    size_t *count)
{
	const struct symbol *symbols = linkage->thread_symbols.at;
	size_t end = PARTITION_POINT(linkage->thread_symbols.len, i, symbols[i].start <= offset);
	if (!end || offset - symbols[end - 1].start >= symbols[end - 1].size)
		return NULL;
	*count = end - PARTITION_POINT(end, i, symbols[i].start < symbols[end - 1].start);
	return &symbols[end - *count];
}

static void apply_symbol(const struct symbol_table *table, uint32_t index, struct got_slot *slot)
{
	struct table_entry entry = read_symbol(table, index);
	slot->import = entry.is_defined ? NULL : entry.symbol.name;
	slot->value += entry.symbol.start;
}

static void read_relocations(struct linkage *linkage, struct binary *binary, const char *name)
{
	struct symbol_table table = open_symbols(binary, ".dynsym", ".dynstr");
	struct section section;
	if (!binary_section(binary, name, &section))
		return;

	struct cursor entries = cursor_over(section.bytes, section.size);
	while (entries.left >= sizeof(Elf64_Rela)) {
		uint64_t address = cursor_u64(&entries);
		uint64_t info = cursor_u64(&entries);
		struct got_slot slot = { .value = cursor_u64(&entries) };
		if (!linkage_in_got(linkage, address) ||
		    !slot_kind_of(ELF64_R_TYPE(info), &slot.kind))
			continue;
		if (ELF64_R_SYM(info))
			apply_symbol(&table, ELF64_R_SYM(info), &slot);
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
	HOLD(binary_elf_lock(binary));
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
		linkage->got = (struct section){ 0 };
	if (!binary_section(binary, ".got.plt", &linkage->got_plt))
		linkage->got_plt = (struct section){ 0 };
	read_relocations(linkage, binary, ".rela.dyn");
	read_relocations(linkage, binary, ".rela.plt");
	read_segments(linkage, binary);
	read_thread_symbols(linkage, binary);
	return linkage;
}

static void linkage_destroy(struct linkage *linkage)
{
	keymap_release(&linkage->slot_ids);
	vec_release(&linkage->slots);
	vec_release(&linkage->thread_symbols);
	free(linkage);
}

DEFINE_BINARY_PART(linkage_part, struct linkage, linkage_create, linkage_destroy)

const struct linkage *binary_linkage(struct binary *binary)
{
	return linkage_part(binary);
}
