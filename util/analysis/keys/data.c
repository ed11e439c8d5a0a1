/* Sort keys for the data that an access touched. A timer's samples get it from their registers. */
#include "util/analysis/sort_key.h"
#include "util/data/data_src.h"
#include "util/profile/access.h"
#include "util/profile/object.h"

enum {
	CACHED_OBJECTS = 1024,
	ADDRESSES_PER_STEP = 4096,
};

/* A value of facet_address and facet_line. */
struct data_address {
	uint64_t address; /* 0 if it is unknown */
	uint64_t owner;	  /* of the memory, for a line; else 0 */
	layout_id layout, kernel_layout;
	uint64_t mode;
};

/* A value of facet_object. */
struct named_object {
	const char *name; /* or null */
	uint64_t kind;	  /* enum object_kind, or NO_ADDRESS */
};

constexpr uint64_t NO_ADDRESS = UINT64_MAX;

struct data_worker {
	struct cached_object {
		uint64_t address;
		layout_id layout;
		struct named_object object;
	} objects[CACHED_OBJECTS];
};

/* Each of these facets has a state, which tells top that its values depend on layouts. */
static struct error *open_addresses(struct key_context *context)
{
	if (profile_address_source(context->profile) == ADDRESSES_NONE)
		return error_format("'%s' has no data addresses; record with 'perch mem record'",
				    context->profile->recording->path);
	context->state = xcalloc(workers_count(), sizeof(struct data_worker));
	return nullptr;
}

static void close_addresses(struct key_context *context)
{
	free(context->state);
}

static struct data_worker *worker_of(const struct key_context *context,
				     const struct scanner *scanner)
{
	return (struct data_worker *)context->state + scanner->worker;
}

static void take_kind(const struct key_context *context, struct scanner *scanner,
		      const struct sample *sample, uint64_t *value)
{
	static const char *const names[] = { "N/A", "LOAD", "STORE", "LOAD STORE" };
	uint8_t op = data_src_decode(sample->data_src).op;
	const char *name = names[(op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE)) / PERF_MEM_OP_LOAD];
	struct access access;
	if (op & (PERF_MEM_OP_PFETCH | PERF_MEM_OP_EXEC))
		name = op & PERF_MEM_OP_EXEC ? "EXEC" : "PFETCH";
	else if (name == *names && access_read(scanner, sample, &access) == ACCESS_FOUND)
		name = access.flags & ACCESS_ATOMIC ? "ATOMIC"
		       : access.flags & ACCESS_PREFETCH
			       ? "PFETCH"
			       : names[access.flags & (ACCESS_LOAD | ACCESS_STORE)];
	*value = (uintptr_t)name;
}

static void print_kind(const struct key_context *context, const uint64_t *value, struct text *text)
{
	text_puts(text, (const char *)(uintptr_t)*value);
}

static void group_kinds(const struct key_context *context, const struct keymap *values,
			uint64_t *groups)
{
	AUTO(strtab_release) struct strtab names = {};
	for (uint32_t id = 0; id < values->len; id++)
		groups[id] = strtab_add(&names, (const char *)(uintptr_t)*keymap_key(values, id));
}

static void pack(const struct scanner *scanner, const struct sample *sample, uint64_t address,
		 uint64_t owner, uint64_t *value)
{
	struct data_address data = { address, owner, scanner->task->layout,
				     scanner->task->kernel_layout, sample_mode(sample) };
	memcpy(value, &data, sizeof(data));
}

static struct data_address unpack(const uint64_t *value)
{
	struct data_address data;
	memcpy(&data, value, sizeof(data));
	return data;
}

static void take_address(const struct key_context *context, struct scanner *scanner,
			 const struct sample *sample, uint64_t *value)
{
	pack(scanner, sample, access_address(scanner, sample), 0, value);
}

static void take_line(const struct key_context *context, struct scanner *scanner,
		      const struct sample *sample, uint64_t *value)
{
	uint64_t line =
		access_address(scanner, sample) & -(uint64_t)context->profile->cacheline_size;
	pack(scanner, sample, line, line ? scanner_memory(scanner, line, 0).owner : 0, value);
}

static struct data_object object_at(const struct key_context *context, struct data_address data)
{
	struct task task = { .layout = data.layout, .kernel_layout = data.kernel_layout };
	return data_object_at(context->profile, &task, data.address, 0);
}

struct grouping {
	const struct key_context *context;
	const struct keymap *values;
	uint64_t *groups;
};

static void group_range(void *argument, size_t first, size_t end, unsigned int worker)
{
	const struct grouping *grouping = argument;
	for (size_t id = first; id < end; id++) {
		struct data_address data = unpack(keymap_key(grouping->values, id));
		uint64_t identity = hash_mix(hash_mix(data.mode, data.owner), data.address);
		grouping->groups[id] =
			hash_mix(identity, (uintptr_t)object_at(grouping->context, data).variable);
	}
}

static void group_addresses(const struct key_context *context, const struct keymap *values,
			    uint64_t *groups)
{
	workers_run_ranges(values->len, ADDRESSES_PER_STEP, group_range,
			   &(struct grouping){ context, values, groups });
}

static void print_address(const struct key_context *context, const uint64_t *value,
			  struct text *text)
{
	struct data_address data = unpack(value);
	struct data_object object = object_at(context, data);
	text_add_mode_tag(text, data.mode);
	if (!object.variable) {
		text_add_address(text, data.address);
		return;
	}
	text_add_name(text, data_object_name(context->profile, &object));
	text_puts(text, "+0x");
	text_add_hex(text, object.offset - object.variable->start, 0);
}

static void take_mapped(const struct key_context *context, struct scanner *scanner,
			const struct sample *sample, uint64_t *value)
{
	uint64_t address = access_address(scanner, sample);
	const struct mapping *mapping =
		scanner_mapping(scanner, address, scanner_mode_of(scanner, address));
	*value = (uintptr_t)machine_dso(context->profile->machine,
					mapping ? mapping->dso : DSO_UNKNOWN)
			 ->name;
}

static void print_mapped(const struct key_context *context, const uint64_t *value,
			 struct text *text)
{
	text_add_name(text, (const char *)(uintptr_t)*value);
}

static struct named_object find_object(const struct key_context *context,
				       const struct scanner *scanner, const struct sample *sample,
				       uint64_t address)
{
	const struct arch *arch = context->profile->recording->arch;
	uint64_t stack_pointer = 0;
	if (arch)
		sample_reg(&sample->user_regs, arch->sp, &stack_pointer);
	struct data_object object =
		data_object_at(context->profile, scanner->task, address, stack_pointer);
	return (struct named_object){ data_object_name(context->profile, &object), object.kind };
}

/* There can be an address for every sample, but objects are few, so they are found at once. */
static void take_object(const struct key_context *context, struct scanner *scanner,
			const struct sample *sample, uint64_t *value)
{
	uint64_t address = access_address(scanner, sample);
	struct named_object object = { nullptr, NO_ADDRESS };
	struct cached_object *cached =
		&worker_of(context, scanner)->objects[address / 8 % CACHED_OBJECTS];
	if (address && cached->address == address && cached->layout == scanner->task->layout)
		object = cached->object;
	else if (address)
		object = find_object(context, scanner, sample, address);
	/* Whether memory is a thread's stack depends on the sample. */
	if (object.kind == OBJECT_GLOBAL)
		*cached = (struct cached_object){ address, scanner->task->layout, object };
	memcpy(value, &object, sizeof(object));
}

static void print_object(const struct key_context *context, const uint64_t *value,
			 struct text *text)
{
	struct named_object object;
	memcpy(&object, value, sizeof(object));
	if (object.kind == NO_ADDRESS) {
		text_puts(text, "(no address)");
		return;
	}
	if (object.name) {
		text_add_name(text, object.name);
		text_putc(text, ' ');
	}
	text_putc(text, '(');
	text_puts(text, object_kind_name(object.kind));
	text_putc(text, ')');
}

#define WORDS_OF(type) (sizeof(type) / sizeof(uint64_t))

static const struct facet facet_kind = { 1, take_kind };
static const struct facet facet_address = { WORDS_OF(struct data_address), take_address,
					    open_addresses, close_addresses,
					    .prints_in_parallel = true };
static const struct facet facet_line = { WORDS_OF(struct data_address), take_line, open_addresses,
					 close_addresses, .prints_in_parallel = true };
static const struct facet facet_mapped = { 1, take_mapped, open_addresses, close_addresses };
static const struct facet facet_object = { WORDS_OF(struct named_object), take_object,
					   open_addresses, close_addresses };

const struct sort_key data_keys[] = {
	{ "op", nullptr, "Memory operation", &facet_kind, group_kinds, print_kind },
	{ "object", nullptr, "Object", &facet_object, nullptr, print_object },
	{ "symbol_daddr", "sym_daddr", "Data Symbol", &facet_address, group_addresses,
	  print_address, .name_at = MODE_TAG_LENGTH },
	{ "dso_daddr", nullptr, "Data Object", &facet_mapped, nullptr, print_mapped },
	{ "dcacheline", nullptr, "Data Cacheline", &facet_line, group_addresses, print_address,
	  .name_at = MODE_TAG_LENGTH },
	{},
};
