/* One unit of .debug_info: what its first entry says, and how its values lead to other sections. */
#pragma once

#include "util/binary/dwarf/entries.h"
#include "util/binary/dwarf/ranges.h"
#include "util/binary/files/elf_file.h"

enum debug_section {
	DEBUG_INFO,
	DEBUG_ABBREV,
	DEBUG_STR,
	DEBUG_STR_OFFSETS,
	DEBUG_LINE,
	DEBUG_LINE_STR,
	DEBUG_ADDR,
	DEBUG_RANGES,
	DEBUG_RNGLISTS,
	DEBUG_SECTIONS,
};

/* The sections of one file. Each is decompressed on first use. */
struct debug_sections {
	const struct elf_file *file;
	struct elf_section *of[DEBUG_SECTIONS]; /* null for those that it lacks */
	const struct debug_sections *shared;	/* of the file that dwz shares, or null */
};

/* `suffix` is "" or ".dwo". */
struct debug_sections debug_sections_find(const struct elf_file *file, const char *suffix);
/* Empty if `sections` is null. */
struct cursor debug_section_read(const struct debug_sections *sections, enum debug_section which);

/* Where an entry's code is. All zeros is nowhere. */
struct extent {
	uint64_t start; /* an address, or the offset of a list of ranges */
	uint64_t size : 63;
	uint64_t is_list : 1;
};

constexpr uint64_t NO_LINE_TABLE = UINT64_MAX;

struct unit {
	const struct debug_sections *sections;
	const struct unit *skeleton; /* of a unit in a .dwo file */
	uint64_t offset;	     /* of its header */
	uint32_t size, header_size;
	struct dwarf_format format;
	uint32_t tag; /* 0 for a type unit, and for one that cannot be read */
	uint64_t abbreviations;

	struct extent code;
	uint64_t base_address;
	uint64_t strings_base, addresses_base, lists_base, split_ranges_base;
	uint64_t line_table;
	struct form_value directory, split_file;
	uint64_t split_id;
};

/*
 * Fills in a unit, whose `sections`, `skeleton` and `offset` are given, from its bytes. Strings
 * that lie among those are copied to `arena`.
 */
void unit_read(struct unit *unit, struct cursor bytes, struct entry_reader *reader,
	       struct arena *arena);
/* Puts `reader` at the first entry. */
void unit_start_entries(const struct unit *unit, struct cursor bytes, struct entry_reader *reader);
/* The size of the unit that some bytes start with, which may be more than they hold; or 0. */
uint32_t unit_size(struct cursor bytes);

/* The same value, but one that outlasts the unit's bytes. */
struct form_value form_value_keep(struct form_value value, struct arena *arena);
/* null if the value is not a string, or if its section is missing. */
const char *unit_string(const struct unit *unit, struct form_value value);

struct extent unit_extent(const struct unit *unit, const struct entry *entry);
void unit_add_ranges(const struct unit *unit, struct extent extent, uint64_t value,
		     struct range_index *index);
