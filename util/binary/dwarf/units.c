#include "util/binary/dwarf/units.h"

#include "util/binary/debug_info.h"
#include "util/binary/files/search.h"
#include "util/binary/internal.h"
#include "util/binary/part.h"

enum {
	MOST_ORIGINS = 16, /* in a row; damage can make a ring of them */
};

static struct dwarf_units *find_sections(struct binary *binary)
{
	const struct elf_file *file = binary_debug_file(binary);
	if (!file || !file->has_dwarf || file->swap)
		return nullptr;
	struct dwarf_units *units = xcalloc(1, sizeof(*units));
	units->shared.sections = debug_sections_find(binary_alt_file(binary), "");
	units->own.sections = debug_sections_find(file, "");
	units->own.sections.shared = &units->shared.sections;
	return units;
}

static void destroy_units(struct dwarf_units *units)
{
	unit_list_release(&units->own);
	unit_list_release(&units->shared);
	range_index_release(&units->by_code);
	free(units);
}

DEFINE_BINARY_PART(units_part, struct dwarf_units, find_sections, destroy_units)

/*
 * The units' own ranges are read, not .debug_aranges: clang and rustc leave that out, and a program
 * linked from several compilers' objects has part of one.
 */
static void index_units(struct dwarf_units *units)
{
	if (!once_begin(&units->indexed))
		return;
	unit_list_read_all(&units->own);
	for (size_t i = 0; i < units->own.units.len && !units->own.is_damaged; i++) {
		const struct unit *unit = &units->own.units.at[i]->unit;
		if (unit->tag == DW_TAG_compile_unit || unit->tag == DW_TAG_skeleton_unit)
			unit_add_ranges(unit, unit->code, i, &units->by_code);
		units->has_skeletons |= unit->split_file.class != FORM_ABSENT;
	}
	range_index_finish(&units->by_code);
	blob_park(units->own.sections.file->blob);
	once_end(&units->indexed);
}

struct dwarf_units *binary_units(struct binary *binary)
{
	struct dwarf_units *units = units_part(binary);
	if (units)
		index_units(units);
	return units;
}

enum preparation {
	PREPARE_INDEX,
	PREPARE_SHARED,
	PREPARE_STRINGS,
	PREPARE_LINES,
};

static uint64_t packed_size(const struct unit_list *list)
{
	const struct elf_section *info = list->sections.of[DEBUG_INFO];
	return info && elf_section_is_compressed(info) ? info->header.sh_size : 0;
}

static void prepare(void *context, size_t step, unsigned int worker)
{
	struct dwarf_units *units = context;
	if (step == PREPARE_INDEX) {
		index_units(units);
	} else if (step != PREPARE_SHARED) {
		debug_section_read(&units->own.sections,
				   step == PREPARE_STRINGS ? DEBUG_STR : DEBUG_LINE);
	} else if (packed_size(&units->shared) <= packed_size(&units->own)) {
		/* A larger one is mostly about other programs, and little of it will be needed. */
		unit_list_read_all(&units->shared);
		debug_section_read(&units->shared.sections, DEBUG_STR);
	}
}

struct dwarf_units *binary_prepare_units(struct binary *binary, bool with_lines)
{
	struct dwarf_units *units = units_part(binary);
	if (!units || units->indexed.done)
		return units;
	const struct binary_supply *supply = binary->options->supply;
	if (supply && supply->expects_types)
		binary_prepare_dwarf(binary, DWARF_FOR_TYPES);
	else if (packed_size(&units->own))
		workers_run(PREPARE_LINES + with_lines, prepare, units);
	return binary_units(binary);
}

uint64_t binary_unit_at(struct binary *binary, uint64_t address)
{
	const struct dwarf_units *units = binary_units(binary);
	const struct range *range = units ? range_index_find(&units->by_code, address) : nullptr;
	if (!range)
		return NO_UNIT;
	const struct unit *unit = &units->own.units.at[range->value]->unit;
	return unit->offset + unit->header_size;
}

/* The unit that a reference leads into, or null. `*entry` is from its start. */
static struct listed_unit *follow(struct dwarf_units *units, struct listed_unit *from,
				  struct form_value reference, uint64_t *entry)
{
	*entry = reference.number;
	if (reference.class == FORM_UNIT_ENTRY)
		return from;
	if (reference.class != FORM_ENTRY && reference.class != FORM_SHARED_ENTRY)
		return nullptr;
	struct listed_unit *to = unit_list_find(
		reference.class == FORM_ENTRY ? from->list : &units->shared, reference.number);
	*entry -= to ? to->unit.offset : 0;
	return to;
}

const char *dwarf_units_name(struct dwarf_units *units, struct listed_unit *listed, uint64_t entry)
{
	const struct unit *named_in = nullptr;
	struct form_value name;
	for (int i = 0; listed && i <= MOST_ORIGINS; i++) {
		struct entry_names names = outline_names(listed_unit_outline(listed), entry);
		const char *linkage_name = unit_string(&listed->unit, names.linkage_name);
		if (linkage_name)
			return linkage_name;
		if (!named_in && names.name.class) {
			named_in = &listed->unit;
			name = names.name;
		}
		listed = follow(units, listed, names.origin, &entry);
	}
	return named_in ? unit_string(named_in, name) : nullptr;
}
