#include "util/binary/types/types.h"

#include "util/base/sort.h"
#include "util/binary/code.h"
#include "util/binary/part.h"
#include "util/binary/types/infer.h"
#include "util/binary/types/lookup.h"

static const struct {
	const char *label, *name, *reason;
} gaps[GAP_COUNT] = {
	[GAP_NONE] = { "", "none", "has a type" },
	[GAP_NO_ACCESS] = { "(no memory access)", "no-memory-access",
			    "the instruction does not touch memory" },
	[GAP_STACK] = { "(stack operation)", "stack-operation",
			"saves, spills and other stack traffic" },
	[GAP_NO_DEBUG_INFO] = { "(no debug info)", "no-debug-info", "the binary has no DWARF" },
	[GAP_NO_FUNCTION_INFO] = { "(no debug info)", "no-function-info",
				   "DWARF does not describe the function" },
	[GAP_ASSEMBLY] = { "(no debug info)", "assembly",
			   "the function is in assembly, as memcpy is" },
	[GAP_NO_CODE] = { "(unknown)", "no-code", "the code cannot be read" },
	[GAP_NO_VARIABLE] = { "(unknown)", "no-variable", "no variable leads to the address" },
	[GAP_PATHS_DISAGREE] = { "(unknown)", "paths-disagree",
				 "the paths to the instruction disagree" },
	[GAP_VOID_POINTER] = { "(unknown)", "void-pointer", "the pointer is to void" },
	[GAP_INCOMPLETE_TYPE] = { "(unknown)", "incomplete-type", "the type is only declared" },
	[GAP_OUTSIDE_TYPE] = { "(unknown)", "outside-type",
			       "the access does not fit the pointer's type, as after a cast" },
	[GAP_UNKNOWN_INDEX] = { "(unknown)", "unknown-index",
				"a computed offset matches no array" },
	[GAP_UNNAMED_GLOBAL] = { "(unknown)", "unnamed-global",
				 "a constant or a global that DWARF does not describe" },
	[GAP_LINKER_TABLE] = { "(unknown)", "linker-table",
			       "the load fetches a function's or a thread's address" },
};

const char *type_gap_label(enum type_gap gap)
{
	return gaps[gap].label;
}

enum type_gap type_gap_first_alike(enum type_gap gap)
{
	enum type_gap first = GAP_NONE;
	while (strcmp(gaps[first].label, gaps[gap].label) != 0)
		first++;
	return first;
}

const char *type_gap_name(enum type_gap gap)
{
	return gaps[gap].name;
}

const char *type_gap_reason(enum type_gap gap)
{
	return gaps[gap].reason;
}

struct typed_function {
	struct once once;
	inferred_access_vec accesses;
};

/* What is known of one binary's types. Readers own the types, so none ends before the binary. */
struct typing {
	pthread_mutex_t lock;
	VEC(struct type_reader *) readers, idle;
	struct keymap functions; /* by unit and entry offset: a struct typed_function */
	struct keymap answers;	 /* by offset; the id is an index in `accesses` */
	VEC(struct typed_access) accesses;
};

static struct typing *typing_create(struct binary *binary)
{
	struct type_reader *reader = type_reader_create(binary);
	if (!reader)
		return NULL;
	struct typing *typing = xcalloc(1, sizeof(*typing));
	pthread_mutex_init(&typing->lock, NULL);
	typing->functions = KEYMAP(2, 1);
	typing->answers = KEYMAP(1, 0);
	vec_push(&typing->readers, reader);
	vec_push(&typing->idle, reader);
	return typing;
}

static void typing_destroy(struct typing *typing)
{
	for (uint32_t id = 0; id < typing->functions.len; id++) {
		struct typed_function *function =
			(struct typed_function *)*keymap_value(&typing->functions, id);
		vec_release(&function->accesses);
		free(function);
	}
	vec_for_each(reader, &typing->readers)
		type_reader_destroy(*reader);
	vec_release(&typing->readers);
	vec_release(&typing->idle);
	vec_release(&typing->accesses);
	keymap_release(&typing->functions);
	keymap_release(&typing->answers);
	pthread_mutex_destroy(&typing->lock);
	free(typing);
}

DEFINE_BINARY_PART(typing_of, struct typing, typing_create, typing_destroy)

struct reader_loan {
	struct typing *typing;
	struct type_reader *reader;
};

/* Prefers a reader that has read the unit already. */
static struct reader_loan borrow_reader(struct typing *typing, struct binary *binary, uint64_t unit)
{
	HOLD(&typing->lock);
	if (!typing->idle.len) {
		struct type_reader *reader = type_reader_create(binary);
		if (reader)
			vec_push(&typing->readers, reader);
		return (struct reader_loan){ typing, reader };
	}
	struct type_reader **chosen = vec_last(&typing->idle);
	vec_for_each(reader, &typing->idle) {
		if (keymap_find(&(*reader)->units, KEY(unit)) != KEYMAP_ABSENT)
			chosen = reader;
	}
	struct reader_loan loan = { typing, *chosen };
	*chosen = typing->idle.at[--typing->idle.len];
	return loan;
}

static void reader_loan_return(struct reader_loan *loan)
{
	HOLD(&loan->typing->lock);
	if (loan->reader)
		vec_push(&loan->typing->idle, loan->reader);
}

static struct typed_function *function_entry(struct typing *typing, uint64_t unit, Dwarf_Die *die)
{
	HOLD(&typing->lock);
	uint64_t *entry = keymap_at(&typing->functions, KEY(unit, dwarf_dieoffset(die)));
	if (!*entry)
		*entry = (uintptr_t)xcalloc(1, sizeof(struct typed_function));
	return (struct typed_function *)*entry;
}

static const struct typed_function *function_at(struct typing *typing, struct binary *binary,
						const struct arch *arch, uint64_t address)
{
	uint64_t unit = binary_unit_at(binary, address);
	if (unit == NO_UNIT)
		return NULL;
	AUTO(reader_loan_return) struct reader_loan loan = borrow_reader(typing, binary, unit);
	Dwarf_Die die;
	if (!loan.reader || !type_reader_function(loan.reader, address, &unit, &die))
		return NULL;
	struct typed_function *function = function_entry(typing, unit, &die);
	if (once_begin(&function->once)) {
		infer_function(loan.reader, arch, unit, &die, &function->accesses);
		once_end(&function->once);
	}
	return function;
}

static struct typed_access find_access(struct typing *typing, struct binary *binary,
				       uint64_t offset)
{
	const struct arch *arch = arch_by_elf_machine(binary_machine(binary));
	uint64_t address;
	struct cursor bytes = { 0 };
	if (arch && arch->insn && binary_address(binary, offset, &address))
		bytes = binary_bytes(binary, address);
	if (!bytes.left)
		return (struct typed_access){ .gap = typing ? GAP_NO_CODE : GAP_NO_DEBUG_INFO };
	struct insn insn;
	arch->insn->decode(bytes.at, bytes.left, address, &insn);
	if (!typing || !insn_touches_memory(&insn) || insn.access.flags & ACCESS_STACK)
		return access_without_type(arch, &insn, GAP_NO_DEBUG_INFO);
	const struct typed_function *function = function_at(typing, binary, arch, address);
	if (!function)
		return access_without_type(arch, &insn, GAP_NO_FUNCTION_INFO);
	const inferred_access_vec *accesses = &function->accesses;
	size_t at = PARTITION_POINT(accesses->len, i, accesses->at[i].address < address);
	if (at < accesses->len && accesses->at[at].address == address)
		return accesses->at[at].access;
	return access_without_type(arch, &insn, GAP_NO_CODE);
}

static bool recall(struct typing *typing, uint64_t offset, struct typed_access *ret)
{
	HOLD(&typing->lock);
	uint32_t id = keymap_find(&typing->answers, KEY(offset));
	if (id != KEYMAP_ABSENT)
		*ret = typing->accesses.at[id];
	return id != KEYMAP_ABSENT;
}

void binary_typed_access(struct binary *binary, uint64_t offset, struct typed_access *ret)
{
	struct typing *typing = typing_of(binary);
	if (typing && recall(typing, offset, ret))
		return;
	*ret = find_access(typing, binary, offset);
	if (!typing)
		return;
	HOLD(&typing->lock);
	if (keymap_add(&typing->answers, KEY(offset)) == typing->accesses.len)
		vec_push(&typing->accesses, *ret);
}

/* Queries in groups that one worker answers: first by binary, then by compilation unit. */
struct batch {
	struct type_query *queries;
	struct ranked *order; /* a query's index, by its group's number */
	size_t count;
	u64_vec starts;
};

static void run_groups(struct batch *batch, work_fn *work)
{
	sort_ranked(batch->order, batch->count);
	batch->starts.len = 0;
	for (size_t i = 0; i < batch->count; i++) {
		if (!i || batch->order[i].key != batch->order[i - 1].key)
			vec_push(&batch->starts, i);
	}
	vec_push(&batch->starts, batch->count);
	workers_run(batch->starts.len - 1, work, batch);
}

static void find_units(void *context, size_t group, unsigned int worker)
{
	struct batch *batch = context;
	for (size_t i = batch->starts.at[group]; i < batch->starts.at[group + 1]; i++) {
		const struct type_query *query = &batch->queries[batch->order[i].value];
		uint64_t address;
		if (query->binary && typing_of(query->binary) &&
		    binary_address(query->binary, query->offset, &address))
			batch->order[i].key =
				hash_mix(group, binary_unit_at(query->binary, address));
	}
}

static void answer_group(void *context, size_t group, unsigned int worker)
{
	struct batch *batch = context;
	for (size_t i = batch->starts.at[group]; i < batch->starts.at[group + 1]; i++) {
		struct type_query *query = &batch->queries[batch->order[i].value];
		if (query->binary)
			binary_typed_access(query->binary, query->offset, &query->access);
		else
			query->access = (struct typed_access){ .gap = GAP_NO_DEBUG_INFO };
	}
}

void binary_typed_accesses(struct type_query *queries, size_t count)
{
	AUTO_FREE struct ranked *order = xcalloc(count, sizeof(*order));
	for (size_t i = 0; i < count; i++)
		order[i] = (struct ranked){ (uintptr_t)queries[i].binary, i };
	struct batch batch = { queries, order, count };
	run_groups(&batch, find_units);
	run_groups(&batch, answer_group);
	vec_release(&batch.starts);
}

bool binary_typed_global(struct binary *binary, uint64_t address, struct typed_global *ret)
{
	struct typing *typing = typing_of(binary);
	if (!typing)
		return false;
	AUTO(reader_loan_return) struct reader_loan loan = borrow_reader(typing, binary, NO_UNIT);
	return loan.reader &&
	       type_reader_variable(loan.reader, &die_index_of_binary(binary)->globals, address,
				    ret);
}
