#include "util/binary/contents.h"

#include "util/binary/files/module.h"
#include "util/binary/files/search.h"
#include "util/binary/internal.h"
#include "util/binary/part.h"

enum {
	MOST_MAPPED = 4 << 20,
	LEAST_MAPPED = 1 << 20, /* the kernel maps far more than what is read */
};

/* An offset less its address: for the kernel, how far KASLR moved it. null if that is unknown. */
static uint64_t *find_kernel_shift(struct binary *binary)
{
	const struct binary_origin *origin = &binary->origin;
	const struct elf_file *file = binary_main_file(binary);
	if (!file)
		return nullptr;
	if (origin->kind == BINARY_MODULE)
		return xmemdup(&(uint64_t){ -(uint64_t)MODULE_START }, sizeof(uint64_t));
	if (!origin->anchor || !origin->anchor_address)
		return xcalloc(1, sizeof(uint64_t));
	if (!elf_file_table(file, SHT_SYMTAB))
		file = binary_debug_file(binary);
	struct elf_symbols symbols = elf_file_symbols(file, elf_file_table(file, SHT_SYMTAB));
	GElf_Sym symbol;
	const char *name;
	for (size_t i = 0; (name = elf_symbols_get(&symbols, i, &symbol)); i++)
		if (!strcmp(name, origin->anchor))
			return xmemdup(&(uint64_t){ origin->anchor_address - symbol.st_value },
				       sizeof(uint64_t));
	return nullptr;
}

DEFINE_BINARY_PART(kernel_shift, uint64_t, find_kernel_shift, free)

static bool is_kernel_code(const struct binary *binary)
{
	return binary->origin.kind == BINARY_KERNEL || binary->origin.kind == BINARY_MODULE;
}

bool binary_address(struct binary *binary, uint64_t offset, uint64_t *ret)
{
	if (is_kernel_code(binary)) {
		const uint64_t *shift = kernel_shift(binary);
		if (shift)
			*ret = offset - *shift;
		return shift;
	}
	const struct elf_file *file = binary_main_file(binary);
	return file && elf_file_address(file, offset, ret);
}

bool binary_offset(struct binary *binary, uint64_t address, uint64_t *ret)
{
	if (is_kernel_code(binary)) {
		const uint64_t *shift = kernel_shift(binary);
		if (shift)
			*ret = address + *shift;
		return shift;
	}
	const struct elf_file *file = binary_main_file(binary);
	return file && elf_file_offset(file, address, ret);
}

struct cursor binary_bytes(struct binary *binary, uint64_t address)
{
	const struct elf_file *file = binary_main_file(binary);
	return file ? elf_file_bytes(file, address) : (struct cursor){};
}

static bool read_section(const struct elf_file *file, const char *name, struct section *ret)
{
	struct elf_section *section = elf_file_section(file, name);
	struct cursor contents = elf_file_read(file, section);
	if (contents.left)
		*ret = (struct section){ contents.at, contents.left, section->header.sh_addr };
	return contents.left;
}

bool binary_section(struct binary *binary, const char *name, struct section *ret)
{
	return read_section(binary_main_file(binary), name, ret) ||
	       read_section(binary_debug_file(binary), name, ret);
}

void binary_note_reading(struct binary *binary, uint64_t bytes)
{
	binary->mapped += MAX(bytes, LEAST_MAPPED);
	if (binary->mapped < MOST_MAPPED)
		return;
	binary->mapped = 0;
	const struct elf_file *main = binary_main_file(binary), *debug = binary_debug_file(binary);
	if (main)
		blob_park(main->blob);
	if (debug && debug != main)
		blob_park(debug->blob);
}

uint16_t binary_machine(struct binary *binary)
{
	const struct elf_file *file = binary_main_file(binary);
	return file ? file->header.e_machine : EM_NONE;
}

Elf *binary_elf(struct binary *binary)
{
	const struct elf_file *file = binary_main_file(binary);
	return file ? file->elf : nullptr;
}
