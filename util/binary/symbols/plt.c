/*
 * Names PLT stubs. Linkers lay them out in many ways, so nothing is assumed about their order: each
 * stub is read for the GOT slot that it jumps through, and the slot's relocation has the name.
 */
#include "util/base/keymap.h"
#include "util/binary/symbols/table.h"

struct stub {
	uint64_t start, size; /* within the section */
	uint64_t slot;
};
typedef VEC(struct stub) stub_vec;

struct plt_reader {
	const struct elf_file *file;
	const struct elf_section *section;
	struct cursor code;
};

static void add_x86_stub(const struct plt_reader *reader, struct stub stub, stub_vec *stubs)
{
	const uint8_t *code = reader->code.at + stub.start;
	size_t at = load_u32(code) == htole32(0xfa1e0ff3) ? 4 : 0; /* endbr64 */
	if (code[at] == 0x41 && code[at + 1] == 0xbb)		   /* mov $index, %r11d */
		at += 6;
	if (at + 6 > stub.size)
		return;
	at += code[at] == 0xf2; /* bnd */
	GElf_Rela relocation;
	if (at + 6 <= stub.size && code[at] == 0xff && code[at + 1] == 0x25) { /* jmp *slot(%rip) */
		stub.slot = reader->section->header.sh_addr + stub.start + at + 6 +
			    (int32_t)le32toh(load_u32(code + at + 2));
	} else if (code[at] == 0x68) { /* push $index: the lazy half of a stub in .plt.sec */
		const struct elf_section *table = elf_file_section(reader->file, ".rela.plt");
		if (table &&
		    gelf_getrela(table->entries, le32toh(load_u32(code + at + 1)) & INT32_MAX,
				 &relocation))
			stub.slot = relocation.r_offset;
	}
	if (stub.slot)
		vec_push(stubs, stub);
}

static void find_x86_stubs(const struct plt_reader *reader, stub_vec *stubs)
{
	/* A stub of 8 bytes is a jump and a two-byte no-op. */
	const uint8_t *code = reader->code.at;
	bool narrow = reader->code.left >= 8 && code[0] == 0xff && code[1] == 0x25 &&
		      code[6] == 0x66 && code[7] == 0x90;
	uint64_t size = narrow ? 8 : 16;
	for (uint64_t start = 0; start + size <= reader->code.left; start += size)
		add_x86_stub(reader, (struct stub){ start, size }, stubs);
}

/* A stub is [bti c] adrp x16; ldr x17, [x16, #offset]; and two or three more instructions. */
static void find_arm64_stubs(const struct plt_reader *reader, stub_vec *stubs)
{
	const uint8_t *code = reader->code.at;
	for (uint64_t at = 0; at + 16 <= reader->code.left; at += 4) {
		uint32_t adrp = le32toh(load_u32(code + at)),
			 ldr = le32toh(load_u32(code + at + 4));
		if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
			continue;
		uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
		pages = (pages ^ 1 << 20) - (1 << 20);
		uint64_t page =
			((reader->section->header.sh_addr + at) & ~0xfffULL) + (pages << 12);
		uint64_t start = at && le32toh(load_u32(code + at - 4)) == 0xd503245f ? at - 4 : at;
		if (stubs->len)
			vec_last(stubs)->size = start - vec_last(stubs)->start;
		vec_push(stubs, (struct stub){ start, reader->code.left - start,
					       page + (ldr >> 10 & 0xfff) * 8 });
	}
}

static const struct plt_format {
	uint16_t machine;
	uint32_t relative, indirect; /* types of relocation */
	void (*find_stubs)(const struct plt_reader *reader, stub_vec *stubs);
} formats[] = {
	{ EM_X86_64, R_X86_64_RELATIVE, R_X86_64_IRELATIVE, find_x86_stubs },
	{ EM_AARCH64, R_AARCH64_RELATIVE, R_AARCH64_IRELATIVE, find_arm64_stubs },
};

struct plt {
	const struct elf_file *file;
	const struct plt_format *format;
	struct symbol_table *table;
	VEC(struct symbol) stubs;
	struct keymap slots; /* address -> id */
	u32_vec slot_ids;    /* by stub */
	string_vec names;    /* by id */
};

static void read_stubs(struct plt *plt, const char *section_name)
{
	struct elf_section *section = elf_file_section(plt->file, section_name);
	if (!section)
		return;
	struct plt_reader reader = { plt->file, section, elf_file_read(plt->file, section) };
	AUTO_VEC stub_vec stubs = { 0 };
	plt->format->find_stubs(&reader, &stubs);
	uint64_t offset = section->header.sh_offset;
	uint64_t header_size = stubs.len ? stubs.at[0].start : reader.code.left;
	/* What comes before the first stub calls the dynamic linker. */
	if (header_size) {
		vec_push(&plt->stubs, (struct symbol){ offset, header_size, section_name });
		vec_push(&plt->slot_ids, KEYMAP_ABSENT);
	}
	vec_for_each(stub, &stubs) {
		vec_push(&plt->stubs,
			 (struct symbol){ offset + stub->start, stub->size, section_name });
		vec_push(&plt->slot_ids, keymap_add(&plt->slots, KEY(stub->slot)));
	}
}

static const char *stub_name(struct plt *plt, const struct elf_symbols *symbols,
			     const GElf_Rela *relocation)
{
	GElf_Sym symbol;
	const char *target = elf_symbols_get(symbols, GELF_R_SYM(relocation->r_info), &symbol);
	char unnamed[32];
	if (GELF_R_TYPE(relocation->r_info) == plt->format->indirect) {
		uint64_t offset;
		const struct symbol *resolver = NULL;
		if (elf_file_offset(plt->file, relocation->r_addend, &offset))
			resolver = symbol_table_find(plt->table, offset);
		snprintf(unnamed, sizeof(unnamed), "*ABS*+0x%llx",
			 (unsigned long long)relocation->r_addend);
		target = resolver && resolver->start == offset ? resolver->name : unnamed;
	}
	if (!target || !*target)
		return NULL;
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
	       GELF_R_TYPE(relocation.r_info) != plt->format->relative) {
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
	struct plt plt = { .file = file, .table = table, .slots = KEYMAP(1, 0) };
	for (size_t i = 0; i < ARRAY_LEN(formats); i++)
		if (formats[i].machine == file->header.e_machine)
			plt.format = &formats[i];
	if (!plt.format)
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
