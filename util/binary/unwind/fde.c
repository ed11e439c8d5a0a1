#include "util/binary/unwind/fde.h"

#include <dwarf.h>

#include "util/base/sort.h"
#include "util/base/vec.h"
#include "util/binary/part.h"

/* Pairs of a start and an entry, as 32-bit distances from `base`, sorted by the start. */
struct fde_index {
	const uint8_t *pairs;
	size_t count;
	uint64_t base;
	VEC(int32_t) built; /* holds the pairs where the linker made none */
};

/* Reads an entry in the encoding that compilers use for x86-64 and arm64: pcrel, sdata4. */
static bool read_entry(struct cursor bytes, uint64_t address, struct fde *ret)
{
	cursor_u32(&bytes);
	bool is_fde = cursor_u32(&bytes);
	ret->entry = address;
	ret->start = address + 8 + (int32_t)cursor_u32(&bytes);
	ret->end = ret->start + cursor_u32(&bytes);
	return is_fde && !bytes.overrun && ret->end > ret->start;
}

static bool use_linker_table(struct binary *binary, Elf *elf, struct fde_index *index)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_GNU_EH_FRAME)
			continue;
		static const uint8_t usual[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4,
						 DW_EH_PE_udata4,
						 DW_EH_PE_datarel | DW_EH_PE_sdata4 };
		struct cursor header = binary_bytes(binary, segment.p_vaddr);
		const uint8_t *encodings = cursor_take(&header, 2, 4);
		uint32_t count = cursor_u32(&header);
		const uint8_t *pairs = cursor_take(&header, count, 8);
		if (header.overrun || memcmp(encodings, usual, sizeof(usual)) != 0)
			return false;
		*index = (struct fde_index){ pairs, count, segment.p_vaddr };
		return true;
	}
	return false;
}

static void build_table(const struct section *section, struct fde_index *index)
{
	AUTO_VEC VEC(struct ranked) entries = {};
	for (struct cursor rest = cursor_over(section->bytes, section->size); rest.left;) {
		struct fde fde;
		if (read_entry(rest, section->address + section->size - rest.left, &fde))
			vec_push(&entries, (struct ranked){ fde.start, fde.entry });
		cursor_take(&rest, cursor_u32(&rest), 1);
	}
	sort_ranked(entries.at, entries.len);
	vec_for_each(entry, &entries) {
		vec_push(&index->built, (int32_t)(entry->key - section->address));
		vec_push(&index->built, (int32_t)(entry->value - section->address));
	}
	index->pairs = (const uint8_t *)index->built.at;
	index->count = entries.len;
	index->base = section->address;
}

static struct fde_index *index_create(struct binary *binary)
{
	Elf *elf = binary_elf(binary);
	if (!elf)
		return nullptr;
	struct fde_index *index = xcalloc(1, sizeof(*index));
	struct section section;
	if (!use_linker_table(binary, elf, index) && binary_section(binary, ".eh_frame", &section))
		build_table(&section, index);
	return index;
}

static void index_destroy(struct fde_index *index)
{
	vec_release(&index->built);
	free(index);
}

DEFINE_BINARY_PART(index_of, struct fde_index, index_create, index_destroy)

static uint64_t index_word(const struct fde_index *index, size_t pair, size_t half)
{
	return index->base + (int32_t)load_u32(index->pairs + 8 * pair + 4 * half);
}

bool binary_fde(struct binary *binary, uint64_t address, struct fde *ret)
{
	const struct fde_index *index = index_of(binary);
	size_t after =
		index ? PARTITION_POINT(index->count, i, index_word(index, i, 0) <= address) : 0;
	if (!after)
		return false;
	uint64_t entry = index_word(index, after - 1, 1);
	return read_entry(binary_bytes(binary, entry), entry, ret) &&
	       ret->start == index_word(index, after - 1, 0) && address < ret->end;
}
