/*
 * libdw decompresses every section that it knows when it opens a file. So it is shown a *view*: a
 * small ELF image that lists only the sections needed, with their data already decompressed.
 */
#include <dwarf.h>

#include "util/binary/debug_info.h"
#include "util/binary/files/search.h"
#include "util/binary/part.h"

/* Largest first, as they are decompressed in this order. */
static const struct {
	char name[24];
	enum dwarf_need need;
} known_sections[] = {
	{ ".debug_info" },     { ".debug_loclists" }, { ".debug_loc" },
	{ ".debug_str" },      { ".debug_types" },    { ".debug_abbrev" },
	{ ".debug_rnglists" }, { ".debug_ranges" },   { ".debug_str_offsets" },
	{ ".debug_addr" },     { ".debug_line_str" }, { ".debug_frame", DWARF_FOR_FRAMES },
};

enum {
	KNOWN_SECTIONS = ARRAY_LEN(known_sections),
	NAME_SIZE = sizeof(known_sections[0].name),
	FIRST_SECTION = 2, /* after the null section and the names */
};

struct view_image {
	Elf64_Ehdr header;
	Elf64_Shdr sections[FIRST_SECTION + KNOWN_SECTIONS];
	char names[FIRST_SECTION + KNOWN_SECTIONS][NAME_SIZE];
};

struct view {
	Elf *elf;
	struct view_image image;
};

struct dwarf_pool {
	struct once opened;
	struct view main, alt;
	pthread_mutex_t lock;
	VEC(Dwarf *) idle;
	VEC(Dwarf *) all; /* alt files' handles too */
};

struct dwarf_pools {
	struct dwarf_pool by_need[DWARF_NEEDS];
};

struct packed_section {
	const struct elf_file *file;
	struct elf_section *section;
};

static void unpack_one(void *context, size_t item, unsigned int worker)
{
	const struct packed_section *packed = context;
	elf_file_read(packed[item].file, packed[item].section);
}

static void unpack_needed(const struct elf_file *file, const struct elf_file *alt,
			  enum dwarf_need need)
{
	struct packed_section packed[2 * KNOWN_SECTIONS];
	size_t count = 0;
	for (size_t i = 0; i < ARRAY_LEN(packed); i++) {
		const struct elf_file *from = i % 2 ? alt : file;
		struct elf_section *section = elf_file_section(from, known_sections[i / 2].name);
		if (known_sections[i / 2].need == need && section &&
		    elf_section_is_compressed(section))
			packed[count++] = (struct packed_section){ from, section };
	}
	workers_run(count, unpack_one, packed);
}

/* Each section gets the image's own bytes for now. */
static void describe_view(const struct elf_file *file, const struct cursor *contents,
			  struct view_image *image)
{
	image->header = (Elf64_Ehdr){
		.e_type = ET_DYN,
		.e_machine = file->header.e_machine,
		.e_version = EV_CURRENT,
		.e_shoff = offsetof(struct view_image, sections),
		.e_ehsize = sizeof(Elf64_Ehdr),
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = ARRAY_LEN(image->sections),
		.e_shstrndx = 1,
	};
	memcpy(image->header.e_ident, file->header.e_ident, EI_NIDENT);
	image->header.e_ident[EI_CLASS] = ELFCLASS64;
	Elf64_Shdr names = { .sh_type = SHT_STRTAB,
			     .sh_offset = offsetof(struct view_image, names),
			     .sh_size = sizeof(image->names) };
	image->sections[1] = names;
	for (size_t i = 0; i < KNOWN_SECTIONS; i++) {
		if (!contents[i].left)
			continue;
		Elf64_Shdr *section = &image->sections[FIRST_SECTION + i];
		*section = names;
		section->sh_type = SHT_PROGBITS;
		section->sh_name = (FIRST_SECTION + i) * NAME_SIZE;
		memcpy(image->names[FIRST_SECTION + i], known_sections[i].name, NAME_SIZE);
	}
}

static void point_at(Elf_Data *data, struct cursor contents)
{
	if (data && contents.left) {
		data->d_buf = (void *)contents.at;
		data->d_size = contents.left;
	}
}

static void open_view(const struct elf_file *file, enum dwarf_need need, struct view *view)
{
	if (!file || file->swap)
		return;
	struct cursor contents[KNOWN_SECTIONS] = {};
	for (size_t i = 0; i < KNOWN_SECTIONS; i++)
		if (known_sections[i].need == need)
			contents[i] = elf_file_read_named(file, known_sections[i].name);
	describe_view(file, contents, &view->image);
	view->elf = elf_memory((char *)&view->image, sizeof(view->image));
	for (size_t i = 0; i < KNOWN_SECTIONS; i++) {
		/* libdw asks for one or the other, depending on its version. */
		Elf_Scn *section = elf_getscn(view->elf, FIRST_SECTION + i);
		point_at(elf_getdata(section, nullptr), contents[i]);
		point_at(elf_rawdata(section, nullptr), contents[i]);
	}
}

static void open_pool(struct binary *binary, enum dwarf_need need, struct dwarf_pool *pool)
{
	bool frames = need == DWARF_FOR_FRAMES;
	const char *essential = frames ? ".debug_frame" : ".debug_info";
	const struct elf_file *file = binary_main_file(binary);
	if (!elf_file_section(file, essential))
		file = binary_debug_file(binary);
	if (!elf_file_section(file, essential))
		return;
	const struct elf_file *alt = frames ? nullptr : binary_alt_file(binary);
	unpack_needed(file, alt, need);
	open_view(file, need, &pool->main);
	open_view(alt, need, &pool->alt);
}

static struct dwarf_pools *create_pools(struct binary *binary)
{
	return xcalloc(1, sizeof(struct dwarf_pools));
}

static void destroy_pools(struct dwarf_pools *pools)
{
	for (size_t i = 0; i < DWARF_NEEDS; i++) {
		struct dwarf_pool *pool = &pools->by_need[i];
		vec_for_each(dwarf, &pool->all)
			dwarf_end(*dwarf);
		vec_release(&pool->all);
		vec_release(&pool->idle);
		elf_end(pool->main.elf);
		elf_end(pool->alt.elf);
	}
	free(pools);
}

DEFINE_BINARY_PART(pools_part, struct dwarf_pools, create_pools, destroy_pools)

static Dwarf *open_handle(struct dwarf_pool *pool, const struct view *view)
{
	Dwarf *dwarf = view->elf ? dwarf_begin_elf(view->elf, DWARF_C_READ, nullptr) : nullptr;
	if (dwarf)
		vec_push(&pool->all, dwarf);
	return dwarf;
}

void binary_prepare_dwarf(struct binary *binary, enum dwarf_need need)
{
	struct dwarf_pool *pool = &pools_part(binary)->by_need[need];
	if (once_begin(&pool->opened)) {
		open_pool(binary, need, pool);
		once_end(&pool->opened);
	}
}

struct dwarf_loan binary_borrow_dwarf(struct binary *binary, enum dwarf_need need)
{
	binary_prepare_dwarf(binary, need);
	struct dwarf_pool *pool = &pools_part(binary)->by_need[need];
	HOLD(&pool->lock);
	if (pool->idle.len)
		return (struct dwarf_loan){ pool->idle.at[--pool->idle.len], pool };
	Dwarf *dwarf = open_handle(pool, &pool->main);
	Dwarf *alt = dwarf ? open_handle(pool, &pool->alt) : nullptr;
	if (alt)
		dwarf_setalt(dwarf, alt);
	return (struct dwarf_loan){ dwarf, pool };
}

void dwarf_loan_return(struct dwarf_loan *loan)
{
	if (!loan->dwarf)
		return;
	HOLD(&loan->pool->lock);
	vec_push(&loan->pool->idle, STEAL(loan->dwarf));
}

bool dwarf_loan_unit(const struct dwarf_loan *loan, uint64_t unit, Dwarf_Die *ret)
{
	if (unit == NO_UNIT || !dwarf_offdie(loan->dwarf, unit, ret))
		return false;
	uint8_t type;
	Dwarf_Die split;
	if (!dwarf_cu_info(ret->cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr) &&
	    type == DW_UT_skeleton && split.cu)
		*ret = split;
	return true;
}
