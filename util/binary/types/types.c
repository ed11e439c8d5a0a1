#include "util/binary/types/types.h"

#include "util/base/sort.h"
#include "util/binary/part.h"
#include "util/binary/types/inquiry.h"
#include "util/binary/types/lookup.h"
#include "util/binary/types/store.h"

enum {
	/* Code that is in no compilation unit is shared out in pieces of this size. */
	BYTES_PER_PIECE = 1 << 16,
	PIECE_BITS = 40,
	/* Units share types, above all after dwz. A worker keeps this many bytes of them. */
	MOST_KEPT_TYPES = 4 << 20,
};

struct answer {
	uint64_t blamed;
	struct typed_access access;
};

/* What has been answered about one binary. */
struct typing {
	pthread_mutex_t lock;
	struct type_store store;
	struct keymap ids; /* by offset, and whether to step back from it */
	VEC(struct answer) answers;
};

static struct typing *typing_create(struct binary *binary)
{
	struct typing *typing = xcalloc(1, sizeof(*typing));
	pthread_mutex_init(&typing->lock, nullptr);
	typing->store = TYPE_STORE;
	typing->ids = KEYMAP(2, 0);
	return typing;
}

static void typing_destroy(struct typing *typing)
{
	type_store_release(&typing->store);
	keymap_release(&typing->ids);
	vec_release(&typing->answers);
	pthread_mutex_destroy(&typing->lock);
	free(typing);
}

DEFINE_BINARY_PART(typing_of, struct typing, typing_create, typing_destroy)

/* `key` is the offset, and whether to step back from it. */
static bool recall(struct type_query *query, const uint64_t *key)
{
	if (!query->binary) {
		query->blamed = query->offset;
		query->access = (struct typed_access){ .gap = GAP_NO_DEBUG_INFO };
		return true;
	}
	struct typing *typing = typing_of(query->binary);
	HOLD(&typing->lock);
	uint32_t id = keymap_find(&typing->ids, key);
	if (id == KEYMAP_ABSENT)
		return false;
	query->blamed = typing->answers.at[id].blamed;
	query->access = typing->answers.at[id].access;
	return true;
}

static bool recall_query(struct type_query *query)
{
	return recall(query, KEY(query->offset, query->steps_back));
}

static void remember(const struct type_query *query)
{
	struct typing *typing = typing_of(query->binary);
	HOLD(&typing->lock);
	if (keymap_add(&typing->ids, KEY(query->offset, query->steps_back)) == typing->answers.len)
		vec_push(&typing->answers, (struct answer){ query->blamed, query->access });
}

static const struct data_type *keep_type(struct binary *binary, struct keymap *copies,
					 const struct data_type *type)
{
	struct typing *typing = typing_of(binary);
	HOLD(&typing->lock);
	return type_store_keep(&typing->store, copies, type);
}

static void answer(struct inquiry *inquiry, struct keymap *copies, struct type_query *query)
{
	uint32_t blamed = inquiry_blame(inquiry, query);
	if (blamed != CODE_NO_INDEX && !recall(query, KEY(query->blamed, false))) {
		query->access = inquiry_access(inquiry, blamed);
		query->access.type = keep_type(query->binary, copies, query->access.type);
	}
	remember(query);
}

/* Saves decoding the function again for each sample that steps back to a known answer. */
static void remember_steps_back(struct inquiry *inquiry)
{
	const struct code *code = inquiry->whole;
	for (uint32_t i = 0; i < code->count; i++) {
		struct type_query query = { inquiry->binary, .steps_back = true };
		if (binary_offset(inquiry->binary, code_address(code, i), &query.offset) &&
		    (inquiry_blame(inquiry, &query) == CODE_NO_INDEX ||
		     recall(&query, KEY(query.blamed, false))))
			remember(&query);
	}
}

void binary_typed_query(struct type_query *query)
{
	if (recall_query(query))
		return;
	AUTO(inquiry_release) struct inquiry inquiry = { query->binary };
	AUTO(keymap_release) struct keymap copies = TYPE_COPIES;
	answer(&inquiry, &copies, query);
	/* Whoever asks one at a time will ask about the rest of the function next. */
	vec_for_each(found, &inquiry.accesses) {
		struct type_query other = { query->binary, .access = found->access };
		if (!binary_offset(query->binary, found->address, &other.offset))
			continue;
		other.blamed = other.offset;
		other.access.type = keep_type(query->binary, &copies, other.access.type);
		remember(&other);
	}
	if (query->steps_back && inquiry.whole)
		remember_steps_back(&inquiry);
}

/* What one worker has learned of one binary. */
struct desk {
	struct inquiry inquiry;
	struct keymap copies;
	WORKER_PADDING;
};

static void desk_clear(struct desk *desk, struct binary *binary)
{
	inquiry_release(&desk->inquiry);
	keymap_release(&desk->copies);
	*desk = (struct desk){ { binary }, TYPE_COPIES };
}

/* Queries in groups that one worker answers: first by binary, then by compilation unit. */
struct batch {
	struct type_query *queries;
	VEC(struct ranked) order; /* a query's index, by its group's number and then by offset */
	u64_vec starts;
	struct desk *desks; /* for each worker */
};

static void run_groups(struct batch *batch, work_fn *work)
{
	const struct ranked *order = batch->order.at;
	sort_ranked(batch->order.at, batch->order.len);
	batch->starts.len = 0;
	for (size_t i = 0; i < batch->order.len; i++) {
		if (!i || order[i].key != order[i - 1].key)
			vec_push(&batch->starts, i);
	}
	vec_push(&batch->starts, batch->order.len);
	workers_run(batch->starts.len - 1, work, batch);
}

static struct type_query *query_at(const struct batch *batch, size_t place)
{
	return &batch->queries[batch->order.at[place].value];
}

static void find_units(void *context, size_t group, unsigned int worker)
{
	struct batch *batch = context;
	struct binary *binary = query_at(batch, batch->starts.at[group])->binary;
	/* This comes first, so that the units are listed from sections that are already in memory.
	 */
	binary_prepare_dwarf(binary, DWARF_FOR_TYPES);
	for (size_t i = batch->starts.at[group]; i < batch->starts.at[group + 1]; i++) {
		uint64_t offset = query_at(batch, i)->offset, address;
		uint64_t unit = binary_address(binary, offset, &address)
					? binary_unit_at(binary, address)
					: NO_UNIT;
		uint64_t piece = unit == NO_UNIT ? offset / BYTES_PER_PIECE << 1 : unit << 1 | 1;
		batch->order.at[i].key = group << PIECE_BITS | piece % (UINT64_C(1) << PIECE_BITS);
	}
}

static void answer_group(void *context, size_t group, unsigned int worker)
{
	struct batch *batch = context;
	struct binary *binary = query_at(batch, batch->starts.at[group])->binary;
	struct desk *desk = &batch->desks[worker];
	const struct type_reader *reader = desk->inquiry.reader;
	if (desk->inquiry.binary != binary || (reader && reader->arena.total > MOST_KEPT_TYPES))
		desk_clear(desk, binary);
	for (size_t i = batch->starts.at[group]; i < batch->starts.at[group + 1]; i++)
		answer(&desk->inquiry, &desk->copies, query_at(batch, i));
	inquiry_forget_function(&desk->inquiry);
	size_t bytes = query_at(batch, batch->starts.at[group + 1] - 1)->offset -
		       query_at(batch, batch->starts.at[group])->offset;
	binary_note_reading(binary, bytes);
}

void binary_typed_accesses(struct type_query *queries, size_t count)
{
	struct batch batch = { queries };
	for (size_t i = 0; i < count; i++) {
		if (!recall_query(&queries[i]))
			vec_push(&batch.order, (struct ranked){ queries[i].offset, i });
	}
	sort_ranked(batch.order.at, batch.order.len);
	vec_for_each(item, &batch.order)
		item->key = (uintptr_t)queries[item->value].binary;
	run_groups(&batch, find_units);
	unsigned int workers = workers_count();
	batch.desks = xcalloc(workers, sizeof(*batch.desks));
	run_groups(&batch, answer_group);
	for (unsigned int i = 0; i < workers; i++)
		desk_clear(&batch.desks[i], nullptr);
	free(batch.desks);
	vec_release(&batch.order);
	vec_release(&batch.starts);
}

void binary_prepare_types(struct binary *binary, uint64_t address)
{
	AUTO(inquiry_release) struct inquiry inquiry = { binary, type_reader_create(binary) };
	uint64_t unit = inquiry.reader ? binary_unit_at(binary, address) : NO_UNIT;
	if (unit != NO_UNIT)
		type_reader_unit(inquiry.reader, unit);
}

void binary_typed_code(const struct code *code, struct typed_access *ret)
{
	AUTO(inquiry_release) struct inquiry inquiry = { code->binary, .code = code };
	AUTO(keymap_release) struct keymap copies = TYPE_COPIES;
	for (uint32_t i = 0; i < code->count; i++) {
		ret[i] = (struct typed_access){ .gap = GAP_NO_ACCESS };
		if (insn_touches_memory(&code->insns[i]))
			ret[i] = inquiry_access(&inquiry, i);
		if (ret[i].type)
			ret[i].type = keep_type(code->binary, &copies, ret[i].type);
	}
}

bool binary_typed_global(struct binary *binary, uint64_t address, struct typed_global *ret)
{
	AUTO(inquiry_release) struct inquiry inquiry = { binary, type_reader_create(binary) };
	if (!inquiry.reader ||
	    !type_reader_variable(inquiry.reader, &die_index_of_binary(binary)->globals, address,
				  ret))
		return false;
	AUTO(keymap_release) struct keymap copies = TYPE_COPIES;
	ret->type = keep_type(binary, &copies, ret->type);
	return true;
}
