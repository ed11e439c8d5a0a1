#include "util/binary/dwarf/entries.h"

/* Steps over attributes of known size, and then reads one. */
struct entry_step {
	uint64_t constant; /* of DW_FORM_implicit_const */
	uint32_t skip;
	struct form form;
	enum attribute attribute : 8; /* ATTRIBUTES if it is not kept */
};

struct abbreviation {
	uint32_t tag;
	uint32_t first_step, end_step;
	uint32_t skip; /* after the last step */
	uint32_t attributes;
	bool has_children;
};

enum {
	/* An attribute can take no bytes, so without a limit a short unit could take any time. */
	MOST_ATTRIBUTES = 256,
};

static enum attribute attribute_named(uint64_t name)
{
	switch (name) {
	case DW_AT_low_pc:
		return ATTRIBUTE_LOW_PC;
	case DW_AT_high_pc:
		return ATTRIBUTE_HIGH_PC;
	case DW_AT_ranges:
		return ATTRIBUTE_RANGES;
	case DW_AT_name:
		return ATTRIBUTE_NAME;
	case DW_AT_linkage_name:
	case DW_AT_MIPS_linkage_name:
		return ATTRIBUTE_LINKAGE_NAME;
	case DW_AT_abstract_origin:
		return ATTRIBUTE_ORIGIN;
	case DW_AT_specification:
		return ATTRIBUTE_SPECIFICATION;
	case DW_AT_call_file:
		return ATTRIBUTE_CALL_FILE;
	case DW_AT_call_line:
		return ATTRIBUTE_CALL_LINE;
	case DW_AT_sibling:
		return ATTRIBUTE_SIBLING;
	case DW_AT_declaration:
		return ATTRIBUTE_DECLARATION;
	case DW_AT_stmt_list:
		return ATTRIBUTE_LINE_TABLE;
	case DW_AT_comp_dir:
		return ATTRIBUTE_DIRECTORY;
	case DW_AT_str_offsets_base:
		return ATTRIBUTE_STRINGS_BASE;
	case DW_AT_addr_base:
	case DW_AT_GNU_addr_base:
		return ATTRIBUTE_ADDRESSES_BASE;
	case DW_AT_rnglists_base:
		return ATTRIBUTE_LISTS_BASE;
	case DW_AT_GNU_ranges_base:
		return ATTRIBUTE_SPLIT_RANGES_BASE;
	case DW_AT_dwo_name:
	case DW_AT_GNU_dwo_name:
		return ATTRIBUTE_SPLIT_FILE;
	case DW_AT_GNU_dwo_id:
		return ATTRIBUTE_SPLIT_ID;
	default:
		return ATTRIBUTES;
	}
}

static enum attribute attribute_kept(uint32_t tag, uint64_t name)
{
	switch (tag) {
	case DW_TAG_compile_unit:
	case DW_TAG_partial_unit:
	case DW_TAG_skeleton_unit:
	case DW_TAG_subprogram:
	case DW_TAG_inlined_subroutine:
		return attribute_named(name);
	case DW_TAG_enumeration_type:
		return name == DW_AT_sibling ? ATTRIBUTE_SIBLING : ATTRIBUTES;
	default:
		return ATTRIBUTES;
	}
}

static void add_attribute(struct entry_reader *reader, struct abbreviation *abbreviation,
			  uint64_t name, uint64_t form)
{
	struct entry_step step = { .form = form_describe(form, reader->format),
				   .attribute = attribute_kept(abbreviation->tag, name) };
	if (form == DW_FORM_implicit_const)
		step.constant = read_signed(&reader->unread_table);
	if (step.attribute != ATTRIBUTES)
		abbreviation->attributes |= 1U << step.attribute;
	if (form_is_fixed(step.form) &&
	    (step.attribute == ATTRIBUTES || step.attribute == ATTRIBUTE_DECLARATION)) {
		abbreviation->skip += step.form.width;
		return;
	}
	step.skip = abbreviation->skip;
	abbreviation->skip = 0;
	vec_push(&reader->steps, step);
}

static bool read_abbreviation(struct entry_reader *reader)
{
	struct cursor *c = &reader->unread_table;
	uint64_t code = read_unsigned(c);
	struct abbreviation abbreviation = { read_unsigned(c), reader->steps.len };
	abbreviation.has_children = cursor_u8(c);
	for (int i = 0; code && i < MOST_ATTRIBUTES; i++) {
		uint64_t name = read_unsigned(c), form = read_unsigned(c);
		if (name || form) {
			add_attribute(reader, &abbreviation, name, form);
			continue;
		}
		if (code != reader->abbreviations.len + 1 || reader->odd_codes.len)
			*keymap_at(&reader->odd_codes, KEY(code)) = reader->abbreviations.len;
		abbreviation.end_step = reader->steps.len;
		vec_push(&reader->abbreviations, abbreviation);
		return true;
	}
	c->left = 0;
	return false;
}

static const struct abbreviation *find_abbreviation(struct entry_reader *reader, uint64_t code)
{
	do {
		const struct keymap *odd = &reader->odd_codes;
		if (code - 1 < reader->abbreviations.len - odd->len)
			return &reader->abbreviations.at[code - 1];
		uint32_t id = odd->len ? keymap_find(odd, KEY(code)) : KEYMAP_ABSENT;
		if (id != KEYMAP_ABSENT)
			return &reader->abbreviations.at[*keymap_value(odd, id)];
	} while (read_abbreviation(reader));
	return nullptr;
}

void entry_reader_start(struct entry_reader *reader, struct cursor entries, struct cursor table,
			struct dwarf_format format)
{
	reader->entries = entries;
	if (table.at == reader->table && !memcmp(&format, &reader->format, sizeof(format)))
		return;
	reader->format = format;
	reader->table = table.at;
	reader->unread_table = table;
	reader->abbreviations.len = reader->steps.len = 0;
	keymap_release(&reader->odd_codes);
	reader->odd_codes = KEYMAP(1, 1);
}

void entry_reader_release(struct entry_reader *reader)
{
	vec_release(&reader->abbreviations);
	vec_release(&reader->steps);
	keymap_release(&reader->odd_codes);
}

void entry_read(struct entry_reader *reader, struct entry *ret)
{
	struct cursor *c = &reader->entries;
	ret->tag = ret->attributes = ret->has_children = 0;
	uint64_t code = read_unsigned(c);
	if (!code)
		return;
	const struct abbreviation *abbreviation = find_abbreviation(reader, code);
	if (!abbreviation) {
		cursor_take(c, UINT64_MAX, 1);
		return;
	}
	for (uint32_t i = abbreviation->first_step; i < abbreviation->end_step; i++) {
		const struct entry_step *step = &reader->steps.at[i];
		cursor_take(c, step->skip, 1);
		struct form_value value = form_read(c, step->form, reader->format);
		value.number += step->constant;
		if (step->attribute != ATTRIBUTES)
			ret->values[step->attribute] = value;
	}
	cursor_take(c, abbreviation->skip, 1);
	if (c->overrun)
		return;
	ret->tag = abbreviation->tag;
	ret->has_children = abbreviation->has_children;
	ret->attributes = abbreviation->attributes;
}
