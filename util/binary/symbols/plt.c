/*
 * Names PLT stubs. Linkers lay them out in many ways, so nothing is assumed about their order: each
 * stub is read for the GOT slot that it jumps through, and the slot's relocation has the name.
 */
#include "arch/linking.h"
#include "util/base/keymap.h"
#include "util/binary/symbols/table.h"

struct plt {
	const struct elf_file *file;
	const struct arch *arch;
	struct symbol_table *table;
	VEC(struct symbol) stubs;
	struct keymap slots; /* address -> id */
	u32_vec slot_ids;    /* by stub */
	string_vec names;    /* by id */
};

/* 0 if it is unknown. */
static uint64_t slot_of(const struct plt *plt, const struct plt_stub *stub)
{
	if (!stub->is_lazy)
		return stub->slot;
	const struct elf_section *table = elf_file_section(plt->file, ".rela.plt");
	GElf_Rela relocation;
	return table && gelf_getrela(table->entries, stub->slot & INT32_MAX, &relocation)
		       ? relocation.r_offset
		       : 0;
}

static void read_stubs(struct plt *plt, const char *section_name)
{
	struct elf_section *section = elf_file_section(plt->file, section_name);
	if (!section)
		return;
	struct cursor code = elf_file_read(plt->file, section);
	AUTO_VEC plt_stub_vec stubs = {};
	plt->arch->linking->find_stubs(code, section->header.sh_addr, &stubs);
	uint64_t offset = section->header.sh_offset;
	uint64_t header_size = stubs.len ? stubs.at[0].start : code.left;
	/* What comes before the first stub calls the dynamic linker. */
	if (header_size) {
		vec_push(&plt->stubs, (struct symbol){ offset, header_size, section_name });
		vec_push(&plt->slot_ids, KEYMAP_ABSENT);
	}
	vec_for_each(stub, &stubs) {
		vec_push(&plt->stubs,
			 (struct symbol){ offset + stub->start, stub->size, section_name });
		vec_push(&plt->slot_ids, keymap_add(&plt->slots, KEY(slot_of(plt, stub))));
	}
}

static const char *stub_name(struct plt *plt, const struct elf_symbols *symbols,
			     const GElf_Rela *relocation)
{
	GElf_Sym symbol;
	const char *target = elf_symbols_get(symbols, GELF_R_SYM(relocation->r_info), &symbol);
	char unnamed[32];
	if (GELF_R_TYPE(relocation->r_info) ==
	    plt->arch->linking->relocations[RELOCATION_INDIRECT]) {
		uint64_t offset;
		const struct symbol *resolver = nullptr;
		if (elf_file_offset(plt->file, relocation->r_addend, &offset))
			resolver = symbol_table_find(plt->table, offset);
		snprintf(unnamed, sizeof(unnamed), "*ABS*+0x%llx",
			 (unsigned long long)relocation->r_addend);
		target = resolver && resolver->start == offset ? resolver->name : unnamed;
	}
	if (!target || !*target)
		return nullptr;
	char *name = arena_alloc(&plt->table->names, strlen(target) + sizeof("@plt"));
	memcpy(stpcpy(name, target), "@plt", sizeof("@plt"));
	return name;
}

static void read_relocations(struct plt *plt, const struct elf_section *section)
{
	if (section->header.sh_link >= plt->file->sections.len)
		return;
	struct elf_symbols symbols =
		elf_file_symbols(plt->file, &plt->file->sections.at[section->header.sh_link]);
	/* The relative ones come first, and a large program has millions. */
	GElf_Rela relocation;
	size_t count = MIN(section->entries->d_size / sizeof(Elf64_Rela), INT32_MAX);
	while (count-- && gelf_getrela(section->entries, count, &relocation) &&
	       GELF_R_TYPE(relocation.r_info) !=
		       plt->arch->linking->relocations[RELOCATION_RELATIVE]) {
		uint32_t id = keymap_find(&plt->slots, KEY(relocation.r_offset));
		if (id != KEYMAP_ABSENT && !plt->names.at[id])
			plt->names.at[id] = stub_name(plt, &symbols, &relocation);
	}
}

static void add_named_stubs(struct plt *plt)
{
	struct symbol_table *table = plt->table;
	/* Exactly, since to double a large table would waste much. */
	table->symbols.cap = table->symbols.len + plt->stubs.len;
	table->symbols.at =
		xreallocarray(table->symbols.at, table->symbols.cap, sizeof(struct symbol));
	for (size_t i = 0; i < plt->stubs.len; i++) {
		struct symbol stub = plt->stubs.at[i];
		uint32_t id = plt->slot_ids.at[i];
		if (id != KEYMAP_ABSENT && plt->names.at[id])
			stub.name = plt->names.at[id];
		vec_push(&table->symbols, stub);
	}
	symbol_table_sort(table);
}

void plt_add_stubs(const struct elf_file *file, struct symbol_table *table)
{
	static const char *const sections[] = { ".plt", ".plt.got", ".plt.sec", ".iplt" };
	struct plt plt = { file, arch_by_elf_machine(file->header.e_machine), table,
			   .slots = KEYMAP(1, 0) };
	if (!plt.arch)
		return;
	for (size_t i = 0; i < ARRAY_LEN(sections); i++)
		read_stubs(&plt, sections[i]);
	vec_resize(&plt.names, plt.slots.len);
	vec_for_each(section, &file->sections)
		if (section->header.sh_type == SHT_RELA && section->header.sh_flags & SHF_ALLOC &&
		    section->entries)
			read_relocations(&plt, section);
	add_named_stubs(&plt);
	vec_release(&plt.stubs);
	vec_release(&plt.slot_ids);
	vec_release(&plt.names);
	keymap_release(&plt.slots);
}
