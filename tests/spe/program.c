#include "tests/spe/program.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/mman.h>

#include "util/base/cursor.h"

enum {
	OTHER,
	ACCESS,
	BRANCH
};

#define SME_START 0xd503477f

/* The first row whose bits match an instruction describes it. */
static const struct encoding {
	uint32_t mask, value;
	uint8_t class, subclass;
	bool scalable;
} encodings[] = {
	{ 0xfffffc1f, 0xd65f0000, BRANCH, 0x12 },	/* ret */
	{ 0xfe000000, 0xd6000000, BRANCH, 0x1a },	/* to a register */
	{ 0xfc000000, 0x94000000, BRANCH, 0x08 },	/* bl */
	{ 0xfc000000, 0x14000000, BRANCH, 0x18 },	/* b */
	{ 0xff000000, 0x54000000, BRANCH, 0x19 },	/* b.cond */
	{ 0x7c000000, 0x34000000, BRANCH, 0x19 },	/* cbz, tbz */
	{ 0xfe200000, 0xe0200000, ACCESS, 0x0d, true }, /* SME store */
	{ 0xfe200000, 0xe0000000, ACCESS, 0x0c, true }, /* SME load */
	{ 0x9e000000, 0x80000000, OTHER, 0x8a, true },	/* SME arithmetic */
	{ 0xfe000000, 0xe4000000, ACCESS, 0x0d, true }, /* SVE store */
	{ 0xfe000000, 0xa4000000, ACCESS, 0x0c, true }, /* SVE contiguous load */
	{ 0x9e000000, 0x84000000, ACCESS, 0x8c, true }, /* SVE gather */
	{ 0xfe000000, 0x64000000, OTHER, 0x0e, true },	/* SVE floating point */
	{ 0x1e000000, 0x04000000, OTHER, 0x08, true },	/* other SVE */
	{ 0x3f200c00, 0x38200000, ACCESS, 0x06 },	/* atomic */
	{ 0x0e400000, 0x0c400000, ACCESS, 0x04 },	/* SIMD&FP load */
	{ 0x0e400000, 0x0c000000, ACCESS, 0x05 },	/* SIMD&FP store */
	{ 0x0e400000, 0x08400000, ACCESS, 0x00 },	/* load */
	{ 0x0e400000, 0x08000000, ACCESS, 0x01 },	/* store */
	{ 0x9e000000, 0x0e000000, OTHER, 0x06 },	/* Advanced SIMD */
	{ 0, 0, OTHER, 0x00 },
};

static void add_function(struct program *program, const char *name, uint64_t address,
			 struct cursor code)
{
	struct program_insn *atomic = !strcmp(name, "debit")	? &program->debit
				      : !strcmp(name, "credit") ? &program->credit
								: nullptr;
	bool streaming = false;
	for (; code.left >= 4; address += 4) {
		uint32_t word = cursor_u32(&code);
		const struct encoding *is = encodings;
		while ((word & is->mask) != is->value)
			is++;
		streaming |= word == SME_START;
		struct program_insn insn = { address, is->class, is->subclass, is->scalable,
					     streaming };
		if (!atomic)
			vec_push(&program->insns, insn);
		else if (insn.class == ACCESS)
			*atomic = insn;
	}
}

static void add_symbols(struct program *program, Elf *elf, Elf_Scn *table, size_t names)
{
	Elf_Data *symbols = elf_getdata(table, nullptr);
	GElf_Sym symbol;
	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
		const char *name = elf_strptr(elf, names, symbol.st_name);
		if (!strcmp(name, "ledger"))
			program->ledger = PROGRAM_BASE + symbol.st_value;
		if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !symbol.st_size)
			continue;
		Elf_Scn *section = elf_getscn(elf, symbol.st_shndx);
		GElf_Shdr header;
		gelf_getshdr(section, &header);
		const uint8_t *code = elf_getdata(section, nullptr)->d_buf;
		add_function(
			program, name, PROGRAM_BASE + symbol.st_value,
			cursor_over(code + (symbol.st_value - header.sh_addr), symbol.st_size));
	}
}

static void add_segments(struct program *program, Elf *elf)
{
	const uint64_t page = 4096;
	GElf_Phdr load;
	for (int i = 0; gelf_getphdr(elf, i, &load); i++) {
		uint64_t before = load.p_vaddr % page;
		if (load.p_type == PT_LOAD)
			vec_push(&program->segments,
				 (struct program_segment){
					 PROGRAM_BASE + load.p_vaddr - before,
					 roundup(before + load.p_memsz, page),
					 load.p_offset - before,
					 PROT_READ |
						 (load.p_flags & PF_X ? PROT_EXEC : PROT_WRITE) });
	}
}

struct error *program_load(const char *path, struct program *ret)
{
	*ret = (struct program){};
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return error_errno(errno, "cannot open '%s'", path);
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(fd, ELF_C_READ, nullptr);
	GElf_Ehdr file;
	if (gelf_getehdr(elf, &file) && file.e_machine == EM_AARCH64 && file.e_type == ET_DYN) {
		add_segments(ret, elf);
		GElf_Shdr header;
		for (Elf_Scn *section = nullptr; (section = elf_nextscn(elf, section));)
			if (gelf_getshdr(section, &header) &&
			    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
				add_symbols(ret, elf, section, header.sh_link);
	}
	elf_end(elf);
	return ret->insns.len
		       ? nullptr
		       : error_format("'%s' is not a position-independent arm64 file with symbols",
				      path);
}

void program_release(struct program *program)
{
	vec_release(&program->insns);
	vec_release(&program->segments);
}
