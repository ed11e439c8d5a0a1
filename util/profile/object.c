#include "util/profile/object.h"

#include <sys/mman.h>

#include "util/base/parse.h"
#include "util/binary/contents.h"

enum owner_kind {
	OWNER_SPACE = 1,
	OWNER_PHYSICAL,
	OWNER_KERNEL,
	OWNER_OBJECT,
};

static uint64_t owner(enum owner_kind kind, uint64_t number)
{
	return number << 3 | kind;
}

static bool is_kernel_address(uint64_t address)
{
	return address_mode(address) == PERF_RECORD_MISC_KERNEL;
}

struct memory_id scanner_memory(struct scanner *scanner, uint64_t address, uint64_t physical)
{
	if (physical)
		return (struct memory_id){ owner(OWNER_PHYSICAL, 0), physical };
	if (is_kernel_address(address))
		return (struct memory_id){ owner(OWNER_KERNEL, 0), address };
	const struct mapping *mapping = scanner_mapping(scanner, address, PERF_RECORD_MISC_USER);
	if (!mapping || !(mapping->flags & MAP_SHARED))
		return (struct memory_id){ owner(OWNER_SPACE, scanner->task->space), address };
	uint64_t object = mapping->inode ? hash_mix(mapping->inode, (uint64_t)mapping->device << 32)
					 : mapping->dso;
	return (struct memory_id){ owner(OWNER_OBJECT, object),
				   address - mapping->start + mapping->pgoff };
}

/* Whether an address is in a segment of the binary that `mapping` is a part of. */
static bool find_global(const struct profile *profile, const struct mapping *mapping,
			uint64_t address, struct data_object *ret)
{
	const struct dso *dso = machine_dso(profile->machine, mapping->dso);
	Elf *elf = dso->kind == BINARY_ELF && dso->binary && !(mapping->flags & MAP_SHARED)
			   ? binary_elf(dso->binary)
			   : nullptr;
	uint64_t first = mapping->start - mapping->bias, end = mapping->end - mapping->bias;
	GElf_Phdr segment;
	bool placed = false;
	uint64_t linked = 0;
	/* A page of the file can be in two segments, and is mapped once for each. */
	for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
		bool fits = segment.p_type == PT_LOAD && segment.p_offset < end &&
			    segment.p_offset + segment.p_filesz >= first &&
			    (segment.p_flags & PF_W || !(mapping->prot & PROT_WRITE)) &&
			    !(segment.p_flags & PF_X) == !(mapping->prot & PROT_EXEC);
		if (fits && (!placed || mapping->prot & PROT_WRITE)) {
			linked = address - mapping->bias - segment.p_offset + segment.p_vaddr;
			placed = true;
		}
	}
	for (int i = 0; placed && gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && linked - segment.p_vaddr < segment.p_memsz) {
			*ret = (struct data_object){ OBJECT_GLOBAL, mapping->dso, linked,
						     binary_variable(dso->binary, linked) };
			return true;
		}
	}
	return false;
}

static struct data_object kernel_object(const struct profile *profile, layout_id layout,
					uint64_t address)
{
	const struct machine *machine = profile->machine;
	const struct mapping *mapping = layout_find(&machine->layouts, layout, address);
	struct data_object object = { OBJECT_KERNEL, mapping ? mapping->dso : DSO_UNKNOWN,
				      address };
	struct binary *binary = mapping ? machine_dso(machine, mapping->dso)->binary : nullptr;
	uint64_t linked;
	if (binary && binary_address(binary, address - mapping->bias, &linked) &&
	    (object.variable = binary_variable(binary, linked))) {
		object.kind = OBJECT_GLOBAL;
		object.offset = linked;
	}
	return object;
}

static enum object_kind kind_of(const struct mapping *mapping, const char *path,
				uint64_t stack_pointer)
{
	static const char *const shared[] = { "/dev/zero", "/dev/shm/",	     "/SYSV",
					      "/memfd:",   "/anon_hugepage", "[anon_shmem" };
	if (starts_with(path, "[stack") ||
	    (stack_pointer >= mapping->start && stack_pointer < mapping->end))
		return OBJECT_STACK;
	for (size_t i = 0; i < ARRAY_LEN(shared); i++)
		if (starts_with(path, shared[i]))
			return mapping->flags & MAP_SHARED ? OBJECT_SHARED : OBJECT_HEAP;
	return path[0] == '/' && !starts_with(path, "//anon") && !starts_with(path, "/tmp/perf-")
		       ? OBJECT_FILE
		       : OBJECT_HEAP;
}

struct data_object data_object_at(const struct profile *profile, const struct task *task,
				  uint64_t address, uint64_t stack_pointer)
{
	if (is_kernel_address(address))
		return kernel_object(profile, task->kernel_layout, address);
	const struct layouts *layouts = &profile->machine->layouts;
	const struct mapping *mapping = layout_find(layouts, task->layout, address);
	if (!mapping)
		return (struct data_object){ OBJECT_UNKNOWN, DSO_UNKNOWN, address };
	const char *path = machine_dso(profile->machine, mapping->dso)->path;
	struct data_object object = { kind_of(mapping, path, stack_pointer), mapping->dso,
				      address - mapping->start + mapping->pgoff };
	/* What does not fit of .bss is anonymous memory just after the file's last mapping. */
	if (object.kind == OBJECT_HEAP)
		mapping = layout_find(layouts, task->layout, mapping->start - 1);
	if (mapping && (object.kind == OBJECT_HEAP || object.kind == OBJECT_FILE))
		find_global(profile, mapping, address, &object);
	return object;
}

const char *object_kind_name(enum object_kind kind)
{
	static const char *const names[] = {
		[OBJECT_UNKNOWN] = "unknown",
		[OBJECT_GLOBAL] = "global",
		[OBJECT_HEAP] = "heap",
		[OBJECT_STACK] = "stack",
		[OBJECT_SHARED] = "shared memory",
		[OBJECT_FILE] = "mapped file",
		[OBJECT_KERNEL] = "kernel",
	};
	return names[kind];
}

const char *data_object_name(const struct profile *profile, const struct data_object *object)
{
	const struct dso *dso = machine_dso(profile->machine, object->dso);
	if (object->variable)
		return binary_symbol_name(dso->binary, object->variable);
	bool named = object->kind == OBJECT_FILE ||
		     (object->kind == OBJECT_SHARED && !starts_with(dso->path, "/dev/zero"));
	return named ? dso->path : nullptr;
}
