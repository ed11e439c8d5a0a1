#include "util/analysis/sharing/naming.h"

#include "util/analysis/places.h"
#include "util/base/parse.h"

enum {
	MOST_OBJECTS = 32, /* in one line */
};

struct namer namer_create(struct contention *contention)
{
	return (struct namer){ contention, KEYMAP(PLACE_WORDS, 0), .fields = KEYMAP(3, 0) };
}

void namer_release(struct namer *namer)
{
	keymap_release(&namer->places);
	vec_release(&namer->queries);
	keymap_release(&namer->fields);
	vec_release(&namer->spellings);
	strtab_release(&namer->names);
	vec_release(&namer->copies);
}

static uint32_t place_id(struct namer *namer, struct place place)
{
	uint64_t key[PLACE_WORDS];
	place_pack(place, key);
	return keymap_add(&namer->places, key);
}

void namer_ask(struct namer *namer, struct place place)
{
	struct binary *binary = place_binary(namer->contention->profile->machine, place);
	if (place_id(namer, place) == namer->queries.len)
		vec_push(&namer->queries, (struct type_query){ binary, place.offset });
}

void namer_resolve(struct namer *namer)
{
	if (namer->queries.len)
		binary_typed_accesses(namer->queries.at, namer->queries.len);
}

/* A printable copy. Equal names give equal addresses. */
static const char *name_of(struct namer *namer, const char *name)
{
	if (!name)
		return nullptr;
	uint32_t id = strtab_add(&namer->names, name);
	if (id == namer->copies.len)
		vec_push(&namer->copies, printable(namer->contention->result, name));
	return namer->copies.at[id];
}

struct spelling {
	const char *field;
	uint64_t unit_offset, unit_size;
};

static struct spelling spelling_of(struct sharing *sharing, const struct data_type *type,
				   uint64_t offset, uint64_t size)
{
	if (type_is_opaque(type))
		return (struct spelling){ nullptr, 0, type->size };
	AUTO_TEXT struct text name = {};
	if (!type_has_members(type) || !type_add_field_name(&name, type, offset, size))
		return (struct spelling){};
	struct field field;
	type_find_field(type, offset, size, &field);
	const char *whole = text_string(&name);
	size_t length = 0;
	for (const struct field_step *step = field.steps; step < field.steps + field.depth;
	     step++) {
		if (step->member && step->member->name && whole[length])
			length += 1 + strcspn(whole + length + 1, ".");
		if (length && type_is_opaque(step->type))
			return (struct spelling){ arena_strndup(&sharing->arena, whole, length),
						  step->start, step->type->size };
	}
	return (struct spelling){ arena_strdup(&sharing->arena, whole) };
}

static void spell(struct namer *namer, struct sharing_data *data, uint64_t size)
{
	if (!data->type)
		return;
	uint32_t id = keymap_add(&namer->fields, KEY(data->type->id, data->offset, size));
	if (id == namer->spellings.len)
		vec_push(&namer->spellings,
			 spelling_of(namer->contention->result, data->type, data->offset, size));
	const struct spelling *spelling = &namer->spellings.at[id];
	data->type_name = name_of(namer, data->type->name);
	data->field = spelling->field;
	data->unit_offset = spelling->unit_offset;
	data->unit_size = spelling->unit_size;
}

struct sharing_data namer_data(struct namer *namer, struct place place)
{
	const struct typed_access *typed = &namer->queries.at[place_id(namer, place)].access;
	struct sharing_data data = { .type = typed->type,
				     .offset = typed->offset,
				     .in_array = typed->in_array,
				     .is_indexed = typed->is_indexed };
	spell(namer, &data, typed->size);
	return data;
}

/* A global's type follows from its address, whatever pointer reached it. */
static void find_object(struct namer *namer, const struct spot *spot, struct sharing_data *data)
{
	const struct profile *profile = namer->contention->profile;
	struct data_object object =
		data_object_at(profile, &spot->task, spot->access.address, spot->stack_pointer);
	data->object = object.kind;
	data->object_name = name_of(namer, data_object_name(profile, &object));
	data->object_offset = object.offset - (object.variable ? object.variable->start : 0);
	struct typed_global global;
	if (object.kind != OBJECT_GLOBAL ||
	    !binary_typed_global(machine_dso(profile->machine, object.dso)->binary, object.offset,
				 &global))
		return;
	data->object_name = data->object_name ?: name_of(namer, global.name);
	data->object_offset = object.offset - global.address;
	const struct data_type *type = type_innermost(global.type);
	/* A plain array can be a pool that objects are carved from. */
	if (!type->size || (type_is_telling(data->type) && !type_has_members(type)))
		return;
	data->type = type;
	data->offset = data->object_offset % type->size;
	data->in_array = type != global.type;
	data->is_element = type->size != global.type->size;
	data->is_indexed = false;
}

static bool holds_type(const struct data_type *outer, uint64_t offset, uint64_t size,
		       const struct data_type *inner)
{
	struct field field;
	type_find_field(outer, offset, size, &field);
	for (size_t i = 0; i < field.depth; i++)
		if (field.steps[i].type->id == inner->id)
			return true;
	return false;
}

static int64_t object_start(const struct named_spot *named)
{
	return (int64_t)named->line_offset - (int64_t)named->data.offset;
}

/* A lock or a counter is often reached by a pointer of its own, in a struct that others name. */
static void adopt_outer_types(struct named_spot *spots, size_t count)
{
	struct named_spot objects[MOST_OBJECTS];
	size_t object_count = 0;
	for (const struct named_spot *named = spots; named < spots + count; named++) {
		bool is_new = named->data.type && type_has_members(named->data.type) &&
			      !named->data.is_indexed;
		for (size_t i = 0; is_new && i < object_count; i++)
			is_new = objects[i].data.type->id != named->data.type->id ||
				 object_start(&objects[i]) != object_start(named);
		if (is_new && object_count < MOST_OBJECTS)
			objects[object_count++] = *named;
	}
	for (struct named_spot *named = spots; named < spots + count; named++) {
		for (const struct named_spot *outer = objects; outer < objects + object_count;
		     outer++) {
			uint64_t offset = named->line_offset - object_start(outer);
			const struct data_type *type = outer->data.type;
			if (offset >= type->size ||
			    (named->data.type && type_has_members(named->data.type) &&
			     !holds_type(type, offset, named->size, named->data.type)))
				continue;
			named->data.is_element &= named->data.type == type;
			named->data.type = type;
			named->data.offset = offset;
			named->data.in_array = outer->data.in_array;
			named->data.is_indexed = false;
		}
	}
}

/* Whether one source line does the same to two elements of an array, of which `known` names one. */
static bool is_twin(struct namer *namer, const struct named_spot *named,
		    const struct named_spot *known)
{
	const struct data_type *type = known->data.type;
	uint64_t apart = labs((long)named->line_offset - (long)known->line_offset);
	if (named->size != known->size || !apart || !type->size || apart % type->size)
		return false;
	const struct data_type *inner = named->data.type;
	if (inner &&
	    (apart != type->size || !holds_type(type, known->data.offset, known->size, inner)))
		return false;
	struct sharing_code a = namer_code(namer, named->spot->access.place);
	struct sharing_code b = namer_code(namer, known->spot->access.place);
	return a.line && a.line == b.line && a.file == b.file;
}

/* `p[1]` lies outside the type that `p` points to, and a lock's own code knows only the lock. */
static void adopt_twins_types(struct namer *namer, struct named_spot *spots, size_t count)
{
	struct named_spot known[MOST_OBJECTS];
	size_t known_count = 0;
	for (size_t i = 0; i < count && known_count < MOST_OBJECTS; i++)
		if (spots[i].data.type && !spots[i].data.is_indexed)
			known[known_count++] = spots[i];
	for (struct named_spot *named = spots; named < spots + count; named++) {
		if (named->data.object == OBJECT_GLOBAL || type_is_telling(named->data.type))
			continue;
		for (const struct named_spot *twin = known; twin < known + known_count; twin++) {
			if (is_twin(namer, named, twin)) {
				named->data = twin->data;
				named->data.object_offset +=
					(int64_t)named->line_offset - twin->line_offset;
				named->data.in_array = true;
				named->data.is_element = false;
				break;
			}
		}
	}
}

/* A lock is used as a whole, though the samples of two threads may show different parts of it. */
static void widen_to_unit(struct named_spot *named, uint32_t span)
{
	if (!named->data.unit_size)
		return;
	int64_t start = unit_start(&named->data, named->line_offset);
	int64_t end = MAX(start + (int64_t)MIN(named->data.unit_size, UINT32_MAX),
			  named->line_offset + named->size);
	named->start = MAX(start, 0);
	named->size = MIN(end, span) - named->start;
}

void namer_line(struct namer *namer, const struct contended_line *line, named_spot_vec *ret)
{
	uint32_t span = namer->contention->result->span;
	size_t first = ret->len;
	bool on_stack = false;
	for (const struct spot *spot = line->spots; spot < line->spots + line->spot_count; spot++) {
		if (!spot->samples && !spot->evidence)
			continue;
		uint32_t offset = spot->access.address % span;
		struct named_spot *named = vec_push(
			ret, (struct named_spot){ spot, offset, offset,
						  MIN(spot->access.size ?: 1U, span - offset),
						  namer_data(namer, spot->access.place) });
		find_object(namer, spot, &named->data);
		on_stack |= named->data.object == OBJECT_STACK;
	}
	adopt_outer_types(ret->at + first, ret->len - first);
	adopt_twins_types(namer, ret->at + first, ret->len - first);
	adopt_outer_types(ret->at + first, ret->len - first);
	for (struct named_spot *named = ret->at + first; named < ret->at + ret->len; named++) {
		/* Only the stack's own thread can tell it from the heap. */
		if (on_stack)
			named->data.object = OBJECT_STACK;
		if (!named->data.type)
			named->data.offset = named->line_offset;
		spell(namer, &named->data, named->spot->access.size);
		widen_to_unit(named, span);
	}
}

static bool is_library_source(const char *file)
{
	return file && (strstr(file, "/include/c++/") || strstr(file, "/lib/gcc/") ||
			starts_with(file, "/rustc/") || starts_with(file, "/usr/include/"));
}

struct sharing_code namer_code(struct namer *namer, struct place place)
{
	const struct dso *dso = machine_dso(namer->contention->profile->machine, place.dso);
	struct sharing_code code = { place, name_of(namer, dso->name) };
	if (!dso->binary)
		return code;
	const struct source_frame *frame = binary_source(dso->binary, place.offset);
	while (frame && frame->caller && is_library_source(frame->file))
		frame = frame->caller;
	const struct symbol *symbol = binary_symbol(dso->binary, place.offset);
	code.function = name_of(namer, frame && frame->function ? frame->function
				       : symbol ? binary_symbol_name(dso->binary, symbol)
						: nullptr);
	if (frame) {
		code.file = name_of(namer, frame->file);
		code.line = frame->line;
	}
	return code;
}
