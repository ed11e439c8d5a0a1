#include "util/binary/dwarf/unit.h"

struct debug_sections debug_sections_find(const struct elf_file *file, const char *suffix)
{
	static const char *const names[DEBUG_SECTIONS] = {
		[DEBUG_INFO] = "info",	       [DEBUG_ABBREV] = "abbrev",
		[DEBUG_STR] = "str",	       [DEBUG_STR_OFFSETS] = "str_offsets",
		[DEBUG_LINE] = "line",	       [DEBUG_LINE_STR] = "line_str",
		[DEBUG_ADDR] = "addr",	       [DEBUG_RANGES] = "ranges",
		[DEBUG_RNGLISTS] = "rnglists",
	};
	struct debug_sections sections = { file };
	for (size_t i = 0; i < DEBUG_SECTIONS; i++) {
		AUTO_FREE char *name = xasprintf(".debug_%s%s", names[i], suffix);
		sections.of[i] = elf_file_section(file, name);
	}
	return sections;
}

struct cursor debug_section_read(const struct debug_sections *sections, enum debug_section which)
{
	return sections ? elf_file_read(sections->file, sections->of[which]) : (struct cursor){};
}

static struct cursor read_from(const struct unit *unit, enum debug_section which, uint64_t offset)
{
	return section_from(debug_section_read(unit->sections, which), offset);
}

/* A word of one of the unit's tables; UINT64_MAX if it is not there. */
static uint64_t look_up(const struct unit *unit, enum debug_section which, uint64_t base,
			uint64_t index, uint8_t size)
{
	struct cursor c = read_from(unit, which, base);
	cursor_take(&c, index, size);
	uint64_t word = read_word(&c, size);
	return c.overrun ? UINT64_MAX : word;
}

static uint64_t indexed_address(const struct unit *unit, uint64_t index)
{
	unit = unit->skeleton ?: unit;
	return look_up(unit, DEBUG_ADDR, unit->addresses_base, index, unit->format.address_size);
}

static uint64_t address_of(const struct unit *unit, struct form_value value)
{
	return value.class == FORM_ADDRESS_INDEX ? indexed_address(unit, value.number)
						 : value.number;
}

static const char *string_at(const struct debug_sections *sections, enum debug_section which,
			     uint64_t offset)
{
	struct cursor c = section_from(debug_section_read(sections, which), offset);
	const char *string = cursor_string(&c);
	return c.overrun ? nullptr : string;
}

const char *unit_string(const struct unit *unit, struct form_value value)
{
	switch (value.class) {
	case FORM_TEXT:
		return (const char *)(uintptr_t)value.number;
	case FORM_STRING:
		return string_at(unit->sections, DEBUG_STR, value.number);
	case FORM_LINE_STRING:
		return string_at(unit->sections, DEBUG_LINE_STR, value.number);
	case FORM_SHARED_STRING:
		return string_at(unit->sections->shared, DEBUG_STR, value.number);
	case FORM_STRING_INDEX:
		return string_at(unit->sections, DEBUG_STR,
				 look_up(unit, DEBUG_STR_OFFSETS, unit->strings_base, value.number,
					 unit->format.offset_size));
	default:
		return nullptr;
	}
}

struct form_value form_value_keep(struct form_value value, struct arena *arena)
{
	if (value.class == FORM_TEXT)
		value.number =
			(uintptr_t)arena_strdup(arena, (const char *)(uintptr_t)value.number);
	return value;
}

struct extent unit_extent(const struct unit *unit, const struct entry *entry)
{
	if (entry_has(entry, ATTRIBUTE_LOW_PC) && entry_has(entry, ATTRIBUTE_HIGH_PC)) {
		uint64_t start = address_of(unit, entry->values[ATTRIBUTE_LOW_PC]);
		struct form_value high = entry->values[ATTRIBUTE_HIGH_PC];
		uint64_t end = address_of(unit, high) + (high.class == FORM_NUMBER ? start : 0);
		return (struct extent){ start, end > start ? end - start : 0 };
	}
	struct form_value list = entry_value(entry, ATTRIBUTE_RANGES);
	if (list.class == FORM_NUMBER)
		return (struct extent){ list.number, .is_list = true };
	if (list.class != FORM_LIST_INDEX)
		return (struct extent){};
	uint64_t offset = look_up(unit, DEBUG_RNGLISTS, unit->lists_base, list.number,
				  unit->format.offset_size);
	return (struct extent){ unit->lists_base + offset, .is_list = offset != UINT64_MAX };
}

/* Before DWARF 5, even a split unit's lists are in the program. */
static void add_old_list(const struct unit *unit, uint64_t offset, uint64_t value,
			 struct range_index *index)
{
	const struct unit *owner = unit->skeleton ?: unit;
	struct cursor c = read_from(owner, DEBUG_RANGES, offset);
	cursor_take(&c, unit->skeleton ? owner->split_ranges_base : 0, 1);
	uint8_t size = unit->format.address_size;
	for (uint64_t base = owner->base_address;;) {
		uint64_t start = read_word(&c, size), end = read_word(&c, size);
		if (c.overrun || (!start && !end))
			return;
		if (start == UINT64_MAX >> (64 - 8 * size))
			base = end;
		else
			range_index_add(index, (struct range){ base + start, base + end, value });
	}
}

static uint64_t read_list_address(const struct unit *unit, struct cursor *c, bool is_indexed)
{
	return is_indexed ? indexed_address(unit, read_unsigned(c))
			  : read_word(c, unit->format.address_size);
}

static void add_list(const struct unit *unit, uint64_t offset, uint64_t value,
		     struct range_index *index)
{
	struct cursor c = read_from(unit, DEBUG_RNGLISTS, offset);
	uint64_t base = (unit->skeleton ?: unit)->base_address;
	for (;;) {
		uint8_t kind = cursor_u8(&c);
		bool is_indexed = kind < DW_RLE_offset_pair;
		struct range range = { .value = value };
		switch (kind) {
		case DW_RLE_base_address:
		case DW_RLE_base_addressx:
			base = read_list_address(unit, &c, is_indexed);
			continue;
		case DW_RLE_offset_pair:
			range.start = base + read_unsigned(&c);
			range.end = base + read_unsigned(&c);
			break;
		case DW_RLE_start_end:
		case DW_RLE_startx_endx:
			range.start = read_list_address(unit, &c, is_indexed);
			range.end = read_list_address(unit, &c, is_indexed);
			break;
		case DW_RLE_start_length:
		case DW_RLE_startx_length:
			range.start = read_list_address(unit, &c, is_indexed);
			range.end = range.start + read_unsigned(&c);
			break;
		default:
			return;
		}
		if (!c.overrun)
			range_index_add(index, range);
	}
}

void unit_add_ranges(const struct unit *unit, struct extent extent, uint64_t value,
		     struct range_index *index)
{
	if (!extent.is_list)
		range_index_add(index,
				(struct range){ extent.start, extent.start + extent.size, value });
	else if (unit->format.version < 5)
		add_old_list(unit, extent.start, value, index);
	else
		add_list(unit, extent.start, value, index);
}

uint32_t unit_size(struct cursor bytes)
{
	size_t before = bytes.left;
	uint64_t length = read_length(&bytes, &(struct dwarf_format){});
	size_t taken = before - bytes.left;
	return bytes.overrun || !length || length > UINT32_MAX - taken ? 0 : taken + length;
}

/* False for a unit that describes no functions, or that cannot be read. */
static bool read_header(struct unit *unit, struct cursor c)
{
	struct dwarf_format *format = &unit->format;
	read_length(&c, format);
	format->version = cursor_u16(&c);
	uint8_t type = format->version >= 5 ? cursor_u8(&c) : DW_UT_compile;
	if (format->version >= 5)
		format->address_size = cursor_u8(&c);
	unit->abbreviations = read_word(&c, format->offset_size);
	if (format->version < 5)
		format->address_size = cursor_u8(&c);
	if (type == DW_UT_skeleton || type == DW_UT_split_compile)
		unit->split_id = cursor_u64(&c);
	else if (type != DW_UT_compile && type != DW_UT_partial)
		return false;
	unit->header_size = unit->size - c.left;
	return !c.overrun && format->version >= 2 && format->version <= 5 &&
	       (format->address_size == 4 || format->address_size == 8);
}

void unit_start_entries(const struct unit *unit, struct cursor bytes, struct entry_reader *reader)
{
	entry_reader_start(reader, section_from(bytes, unit->header_size),
			   read_from(unit, DEBUG_ABBREV, unit->abbreviations), unit->format);
}

static void read_bases(struct unit *unit, const struct entry *entry)
{
	/* A split unit names no bases. Its tables start after their headers. */
	uint64_t length_size = unit->format.offset_size == 8 ? 12 : 4;
	unit->strings_base = entry_number(entry, ATTRIBUTE_STRINGS_BASE,
					  unit->format.version >= 5 ? length_size + 4 : 0);
	unit->lists_base = entry_number(entry, ATTRIBUTE_LISTS_BASE, length_size + 8);
	unit->addresses_base = entry_number(entry, ATTRIBUTE_ADDRESSES_BASE, 0);
	unit->split_ranges_base = entry_number(entry, ATTRIBUTE_SPLIT_RANGES_BASE, 0);
	unit->base_address = address_of(unit, entry_value(entry, ATTRIBUTE_LOW_PC));
}

void unit_read(struct unit *unit, struct cursor bytes, struct entry_reader *reader,
	       struct arena *arena)
{
	unit->size = bytes.left;
	if (!read_header(unit, bytes))
		return;
	struct entry entry;
	unit_start_entries(unit, bytes, reader);
	entry_read(reader, &entry);
	unit->tag = entry.tag;
	read_bases(unit, &entry);
	unit->code = unit_extent(unit, &entry);
	unit->line_table = entry_number(&entry, ATTRIBUTE_LINE_TABLE, NO_LINE_TABLE);
	unit->directory = form_value_keep(entry_value(&entry, ATTRIBUTE_DIRECTORY), arena);
	unit->split_file = form_value_keep(entry_value(&entry, ATTRIBUTE_SPLIT_FILE), arena);
	unit->split_id = entry_number(&entry, ATTRIBUTE_SPLIT_ID, unit->split_id);
}
