/* Sort keys for the data that a sample's instruction touched. */
#include <inttypes.h>

#include "util/analysis/data_types/attribution.h"

/* Where in its type an access falls, as finely as a key tells rows apart. */
typedef uint64_t position_fn(const struct profile *profile, const struct typed_access *access);

static void group_by(const struct key_context *context, const struct keymap *values,
		     position_fn *position, uint64_t *groups)
{
	AUTO_FREE struct attribution *found = attribute_values(context->profile, values);
	AUTO(keymap_release) struct keymap rows = KEYMAP(2, 0);
	for (uint32_t id = 0; id < values->len; id++) {
		const struct typed_access *access = &found[id].access;
		if (access->type)
			groups[id] = keymap_add(
				&rows, KEY(access->type->id, position(context->profile, access)));
		else
			groups[id] = keymap_add(&rows, KEY(0, type_gap_first_alike(access->gap)));
	}
}

/* Appends the type's name, or why there is none. */
static struct typed_access print_name(const struct key_context *context, const uint64_t *value,
				      struct text *text)
{
	struct typed_access access = attribute_value(context->profile, value).access;
	text_add_name(text, access.type ? access.type->name : type_gap_label(access.gap));
	return access;
}

static uint64_t anywhere(const struct profile *profile, const struct typed_access *access)
{
	return 0;
}

static void group_types(const struct key_context *context, const struct keymap *values,
			uint64_t *groups)
{
	group_by(context, values, anywhere, groups);
}

static void print_type(const struct key_context *context, const uint64_t *value, struct text *text)
{
	print_name(context, value, text);
}

/* In a union, accesses of different sizes at one offset can be to different fields. */
static uint64_t field_of(const struct profile *profile, const struct typed_access *access)
{
	AUTO_TEXT struct text name = {};
	type_add_field_name(&name, access->type, access->offset, access->size);
	uint64_t hash = hash_mix(0, access->offset);
	vec_for_each(byte, &name)
		hash = hash_mix(hash, (uint8_t)*byte);
	return hash;
}

static void group_fields(const struct key_context *context, const struct keymap *values,
			 uint64_t *groups)
{
	group_by(context, values, field_of, groups);
}

static void print_field(const struct key_context *context, const uint64_t *value, struct text *text)
{
	struct typed_access access = print_name(context, value, text);
	if (!access.type)
		return;
	text_printf(text, " +%#" PRIx64 " (", access.offset);
	if (!type_add_field_name(text, access.type, access.offset, access.size))
		text_puts(text, "no field");
	text_putc(text, ')');
}

static uint64_t line_of(const struct profile *profile, const struct typed_access *access)
{
	return access->offset / profile->cacheline_size;
}

static void group_lines(const struct key_context *context, const struct keymap *values,
			uint64_t *groups)
{
	group_by(context, values, line_of, groups);
}

static void print_line(const struct key_context *context, const uint64_t *value, struct text *text)
{
	struct typed_access access = print_name(context, value, text);
	if (access.type)
		text_printf(text, ": cache-line %" PRIu64, line_of(context->profile, &access));
}

const struct sort_key type_keys[] = {
	{ .name = "type",
	  .header = "Data Type",
	  .facet = &facet_access,
	  .group = group_types,
	  .print = print_type },
	{ .name = "typeoff",
	  .header = "Data Type Offset",
	  .facet = &facet_access,
	  .group = group_fields,
	  .print = print_field },
	{ .name = "typecln",
	  .header = "Data Type Cacheline",
	  .facet = &facet_access,
	  .group = group_lines,
	  .print = print_line },
	{},
};
