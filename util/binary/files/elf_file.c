#include "util/binary/files/elf_file.h"

#include <limits.h>

#include "util/base/parse.h"
#include "util/binary/files/module.h"
#include "util/binary/identity.h"

enum {
	COMPRESS_ZSTD = 2,	   /* ELFCOMPRESS_ZSTD, which glibc 2.36 lacks */
	LONGEST_SECTION_NAME = 63, /* only the start of a longer one matters */
};

static struct cursor file_range(const struct elf_file *file, uint64_t offset, uint64_t size)
{
	struct cursor whole = cursor_over(file->blob.bytes, file->blob.size);
	whole.swap = file->swap;
	cursor_take(&whole, offset, 1);
	return cursor_split(&whole, size);
}

static void look_for_build_id(struct elf_file *file, uint64_t offset, uint64_t size)
{
	struct cursor notes = file_range(file, offset, size);
	if (!file->build_id.size)
		build_id_in_notes(notes.at, notes.left, file->swap, &file->build_id);
}

static void read_sections(struct elf_file *file)
{
	size_t count, names;
	if (elf_getshdrnum(file->elf, &count) || elf_getshdrstrndx(file->elf, &names) ||
	    count > file->blob.size / sizeof(Elf32_Shdr))
		return;
	vec_resize(&file->sections, count);
	for (size_t i = 0; i < count; i++) {
		struct elf_section *section = &file->sections.at[i];
		Elf_Scn *scn = elf_getscn(file->elf, i);
		gelf_getshdr(scn, &section->header);
		const char *name = elf_strptr(file->elf, names, section->header.sh_name) ?: "";
		section->name = arena_strndup(&file->names, name, LONGEST_SECTION_NAME);
		uint32_t type = section->header.sh_type;
		/* Asked for now, since libelf may be read on many threads but not made to load. */
		if (type == SHT_SYMTAB || type == SHT_DYNSYM || type == SHT_RELA)
			section->entries = elf_getdata(scn, nullptr);
		if (type == SHT_NOTE)
			look_for_build_id(file, section->header.sh_offset, section->header.sh_size);
	}
}

static void read_segments(struct elf_file *file)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD)
			vec_push(&file->segments, segment);
		if (segment.p_type == PT_NOTE)
			look_for_build_id(file, segment.p_offset, segment.p_filesz);
	}
}

/* libelf keeps this in a global, so it is set before there are threads. */
[[gnu::constructor]] static void choose_elf_version(void)
{
	elf_version(EV_CURRENT);
}

struct elf_file *elf_file_create(struct blob blob, const char *path)
{
	AUTO(elf_file_drop) struct elf_file *file = xcalloc(1, sizeof(*file));
	file->blob = blob;
	file->elf = elf_memory((char *)blob.bytes, blob.size);
	if (elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &file->header))
		return nullptr;
	file->path = path ? xstrdup(path) : nullptr;
	file->swap = (file->header.e_ident[EI_DATA] == ELFDATA2LSB) !=
		     (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
	read_sections(file);
	read_segments(file);
	if (file->header.e_type == ET_REL)
		module_lay_out(file);
	file->has_dwarf = elf_file_section(file, ".debug_info");
	blob_park(file->blob);
	return STEAL(file);
}

void elf_file_destroy(struct elf_file *file)
{
	vec_for_each(section, &file->sections)
		blob_release(&section->contents);
	vec_release(&file->sections);
	vec_release(&file->segments);
	arena_release(&file->names);
	elf_end(file->elf);
	blob_release(&file->blob);
	free(file->path);
	free(file);
}

static bool has_gnu_compressed_name(const struct elf_section *section)
{
	return starts_with(section->name, ".zdebug");
}

struct elf_section *elf_file_section(const struct elf_file *file, const char *name)
{
	if (!file)
		return nullptr;
	vec_for_each(section, &file->sections) {
		if (section->header.sh_type == SHT_NOBITS || !section->header.sh_size)
			continue;
		if (!strcmp(section->name, name) ||
		    (has_gnu_compressed_name(section) && !strcmp(section->name + 2, name + 1)))
			return section;
	}
	return nullptr;
}

struct elf_section *elf_file_table(const struct elf_file *file, uint32_t type)
{
	if (!file)
		return nullptr;
	vec_for_each(section, &file->sections)
		if (section->header.sh_type == type && section->entries)
			return section;
	return nullptr;
}

bool elf_section_is_compressed(const struct elf_section *section)
{
	return section->header.sh_flags & SHF_COMPRESSED || has_gnu_compressed_name(section);
}

/* libelf's own decompression changes the Elf, so it could not run on two sections at once. */
static bool read_packing(const struct elf_file *file, const struct elf_section *section,
			 struct packed *ret)
{
	const GElf_Shdr *header = &section->header;
	uint8_t bytes[sizeof(Elf64_Chdr)];
	size_t size = blob_copy(file->blob, header->sh_offset, MIN(sizeof(bytes), header->sh_size),
				bytes);
	struct cursor c = { bytes, size, file->swap };
	uint32_t method = cursor_u32(&c);
	*ret = (struct packed){ file->blob };
	if (!(header->sh_flags & SHF_COMPRESSED)) {
		method = ELFCOMPRESS_ZLIB;
		c.swap = false;
		ret->whole_size = be64toh(cursor_u64(&c));
	} else if (file->header.e_ident[EI_CLASS] == ELFCLASS64) {
		cursor_u32(&c);
		ret->whole_size = cursor_u64(&c);
		cursor_u64(&c);
	} else {
		ret->whole_size = cursor_u32(&c);
		cursor_u32(&c);
	}
	ret->offset = header->sh_offset + (size - c.left);
	ret->size = header->sh_size - (size - c.left);
	ret->method = method == COMPRESS_ZSTD ? PACKED_ZSTD : PACKED_ZLIB;
	return !c.overrun && ret->whole_size &&
	       (method == ELFCOMPRESS_ZLIB || method == COMPRESS_ZSTD);
}

static void unpack_section(const struct elf_file *file, struct elf_section *section)
{
	struct packed packed;
	if (!elf_section_is_compressed(section)) {
		struct cursor c =
			file_range(file, section->header.sh_offset, section->header.sh_size);
		section->contents = blob_borrow(c.at, c.left);
	} else if (read_packing(file, section, &packed)) {
		unpack_whole(packed, &section->contents);
	}
}

struct unpacker *elf_file_stream(const struct elf_file *file, struct elf_section *section)
{
	struct packed packed;
	bool needs_linking = file->header.e_type == ET_REL && elf_file_table(file, SHT_RELA);
	if (!elf_section_is_compressed(section) || section->unpacked.done || needs_linking ||
	    !read_packing(file, section, &packed))
		return nullptr;
	return unpacker_create(packed);
}

struct cursor elf_file_read(const struct elf_file *file, struct elf_section *section)
{
	if (!section || section->header.sh_type == SHT_NOBITS)
		return (struct cursor){};
	if (once_begin(&section->unpacked)) {
		unpack_section(file, section);
		if (file->header.e_type == ET_REL && section->header.sh_type == SHT_PROGBITS)
			module_relocate(file, section);
		once_end(&section->unpacked);
	}
	return (struct cursor){ section->contents.bytes, section->contents.size, file->swap };
}

struct cursor elf_file_read_named(const struct elf_file *file, const char *name)
{
	return elf_file_read(file, elf_file_section(file, name));
}

struct elf_symbols elf_file_symbols(const struct elf_file *file, const struct elf_section *table)
{
	if (!table || table->header.sh_link >= file->sections.len ||
	    file->sections.at[table->header.sh_link].header.sh_type != SHT_STRTAB)
		return (struct elf_symbols){};
	struct cursor names = elf_file_read(file, &file->sections.at[table->header.sh_link]);
	while (names.left && names.at[names.left - 1])
		names.left--;
	return (struct elf_symbols){ table->entries, names };
}

const char *elf_symbols_get(const struct elf_symbols *symbols, size_t index, GElf_Sym *ret)
{
	if (index > INT_MAX || !gelf_getsym(symbols->entries, index, ret))
		return nullptr;
	return ret->st_name < symbols->names.left ? (const char *)symbols->names.at + ret->st_name
						  : "";
}

bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *ret)
{
	vec_for_each(segment, &file->segments) {
		if (offset - segment->p_offset < segment->p_filesz) {
			*ret = offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

static const GElf_Phdr *segment_at(const struct elf_file *file, uint64_t address)
{
	vec_for_each(segment, &file->segments)
		if (address - segment->p_vaddr < segment->p_filesz)
			return segment;
	return nullptr;
}

bool elf_file_offset(const struct elf_file *file, uint64_t address, uint64_t *ret)
{
	const GElf_Phdr *segment = segment_at(file, address);
	if (segment)
		*ret = address - segment->p_vaddr + segment->p_offset;
	return segment;
}

struct cursor elf_file_bytes(const struct elf_file *file, uint64_t address)
{
	const GElf_Phdr *segment = segment_at(file, address);
	if (!segment)
		return (struct cursor){};
	uint64_t skipped = address - segment->p_vaddr;
	return file_range(file, segment->p_offset + skipped, segment->p_filesz - skipped);
}
