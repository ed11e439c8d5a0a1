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

struct dynamic_symbols {
	struct section symbols, names;
};

static void apply_symbol(const struct dynamic_symbols *table, uint32_t index, struct got_slot *slot)
{
	struct cursor symbol = cursor_over(table->symbols.bytes, table->symbols.size);
	struct cursor names = cursor_over(table->names.bytes, table->names.size);
	cursor_take(&symbol, index, sizeof(Elf64_Sym));
	cursor_take(&names, cursor_u32(&symbol), 1);
	cursor_u16(&symbol);
	if (cursor_u16(&symbol) == SHN_UNDEF)
		slot->import = cursor_string(&names);
	slot->value += cursor_u64(&symbol);
}

static void read_relocations(struct linkage *linkage, struct binary *binary, const char *name)
{
	struct dynamic_symbols table = { 0 };
	struct section section;
	if (!binary_section(binary, name, &section))
		return;
	if (!binary_section(binary, ".dynsym", &table.symbols) ||
	    !binary_section(binary, ".dynstr", &table.names))
		table = (struct dynamic_symbols){ 0 };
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
			linkage->thread_block_size = segment.p_memsz;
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
