/*
 * accesses list ELF
 *	Types every memory access, and prints for each, between tabs: address, function, source
 *line, r or w, storage, size, the type or "?" and the reason, offset, field. accesses layouts ELF
 *	Prints each struct that is accessed: name, size, and NAME:OFFSET:SIZE:HOLE for each member.
 *	A bit-field's offset and size are in bits.
 * accesses precise|timer|kernel ELF OUTPUT FUNCTION:COUNT...
 *	Makes up a recording with COUNT samples for each access of each FUNCTION.
 */
#include <inttypes.h>

#include "tests/unit/made_up.h"
#include "util/base/keymap.h"
#include "util/binary/code.h"
#include "util/binary/contents.h"
#include "util/binary/lines.h"
#include "util/binary/types/types.h"

constexpr uint64_t MAPPED_AT = 0x555500000000;
constexpr uint64_t KERNEL_SHIFT = 0x5a00000;

enum {
	PID = 100,
};

struct site {
	const struct symbol *function;
	struct insn insn;
	uint64_t offset;
};

typedef VEC(struct site) site_vec;

static void find_sites(struct binary *binary, const struct section *text, site_vec *sites)
{
	uint64_t start;
	if (!binary_offset(binary, text->address, &start))
		return;
	for (uint64_t offset = start; offset < start + text->size;) {
		const struct symbol *function = binary_symbol(binary, offset);
		const struct code *code = function ? binary_code(binary, function->start) : nullptr;
		for (uint32_t i = 0; code && i < code->count; i++) {
			struct insn insn = code_insn(code, i);
			if (insn_touches_memory(&insn))
				vec_push(sites,
					 (struct site){ function, insn,
							insn.address - text->address + start });
		}
		offset = MAX(offset + 1, function ? function->start + function->size : 0);
	}
}

static struct typed_access access_at(struct binary *binary, const struct site *site)
{
	struct type_query query = { binary, site->offset };
	binary_typed_query(&query);
	return query.access;
}

static void print_access(struct binary *binary, const struct site *site)
{
	static const char *const storages[] = { "pointer", "stack", "global", "thread",
						"constant" };
	struct typed_access access = access_at(binary, site);
	const struct source_frame *source = binary_source(binary, site->offset);
	AUTO_TEXT struct text field = {};
	if (access.type)
		type_add_field_name(&field, access.type, access.offset, access.size);
	printf("%" PRIx64 "\t%s\t%u\t%s%s\t%s\t%u\t%s%s\t%" PRIu64 "\t%s\n", site->insn.address,
	       site->function->name, source ? source->line : 0, access.reads ? "r" : "",
	       access.writes ? "w" : "", storages[access.storage], access.size,
	       access.type ? "" : "?", access.type ? access.type->name : type_gap_name(access.gap),
	       access.offset, text_string(&field));
}

static void print_layout(struct binary *binary, const struct site *site, struct keymap *printed)
{
	struct typed_access access = access_at(binary, site);
	const struct data_type *type = access.type;
	uint32_t known = printed->len;
	if (!type || !type_has_members(type) || keymap_add(printed, KEY(type->id)) != known)
		return;
	printf("%s\t%" PRIu64, type->name, type->size);
	for (size_t i = 0; i < type->member_count; i++) {
		const struct type_member *member = &type->members[i];
		printf("\t%s:%" PRIu64 ":%" PRIu64 ":%" PRIu64, member->name ?: "",
		       member->bit_size ? member->offset * 8 + member->bit_offset : member->offset,
		       member->bit_size ?: member->size, type_hole_after(type, i));
	}
	putchar('\n');
}

static unsigned long samples_for(const struct site *site, char **counts)
{
	size_t length = strlen(site->function->name);
	for (; *counts; counts++) {
		if (!strncmp(*counts, site->function->name, length) && (*counts)[length] == ':')
			return strtoul(*counts + length + 1, nullptr, 10);
	}
	return 0;
}

static void make_recording(struct binary *binary, const struct section *text, const site_vec *sites,
			   const char *mode, char **arguments)
{
	bool is_timer = !strcmp(mode, "timer"), is_kernel = !strcmp(mode, "kernel");
	struct made_up *file = made_up_create(arguments[0]);
	made_up_machine(file, arch_by_elf_machine(binary_machine(binary))->machine);
	made_up_event(file, is_timer ? "cpu-clock" : "cycles:pp",
		      (struct perf_event_attr){ .type = is_timer ? PERF_TYPE_SOFTWARE
								 : PERF_TYPE_HARDWARE,
						.precise_ip = is_timer ? 0 : 2,
						.sample_type = MADE_UP_FIELDS });
	made_up_comm(file, PID, PID, "program");
	struct mmap_record mapping = { .pid = PID,
				       .start = MAPPED_AT,
				       .length = 1 << 30,
				       .path = binary_origin(binary)->path };
	if (is_kernel)
		mapping = (struct mmap_record){ .pid = -1,
						.start = text->address + KERNEL_SHIFT,
						.length = text->size,
						.pgoff = text->address + KERNEL_SHIFT,
						.path = "[kernel.kallsyms]_text" };
	made_up_mmap(file, mapping);
	vec_for_each(site, sites) {
		struct sample sample = { .pid = PID, .ip = MAPPED_AT + site->offset };
		if (is_kernel) {
			sample.ip = site->insn.address + KERNEL_SHIFT;
			sample.misc = PERF_RECORD_MISC_KERNEL;
		}
		sample.ip += is_timer ? site->insn.length : 0;
		for (unsigned long n = samples_for(site, arguments + 1);
		     n && site->insn.flow == FLOW_NEXT; n--)
			made_up_sample(file, sample);
	}
	made_up_finish(file);
}

static bool run(struct binary *binary, const char *mode, char **arguments)
{
	struct section text;
	if (!binary_section(binary, ".text", &text))
		return false;
	AUTO_VEC site_vec sites = {};
	find_sites(binary, &text, &sites);
	if (*arguments) {
		make_recording(binary, &text, &sites, mode, arguments);
		return true;
	}
	AUTO(keymap_release) struct keymap printed = KEYMAP(1, 0);
	vec_for_each(site, &sites) {
		if (!strcmp(mode, "layouts"))
			print_layout(binary, site, &printed);
		else
			print_access(binary, site);
	}
	return true;
}

int main(int argc, char **argv)
{
	AUTO_FREE char *path = argc >= 3 ? realpath(argv[2], nullptr) : nullptr;
	const struct binary_options options = {};
	struct binary *binary = binary_create(
		&options, &(struct binary_origin){ .kind = BINARY_ELF, .path = path ?: "" });
	bool ran = path && run(binary, argv[1], argv + 3);
	binary_destroy(binary);
	if (!ran)
		notice("usage: accesses MODE ELF [OUTPUT FUNCTION:COUNT...]");
	return ran ? STATUS_OK : STATUS_USAGE;
}
