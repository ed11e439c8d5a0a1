/* Reads a unit's entries in order, with those few of their attributes that are of use here. */
#pragma once

#include "util/base/keymap.h"
#include "util/base/vec.h"
#include "util/binary/dwarf/forms.h"

enum attribute {
	ATTRIBUTE_LOW_PC,
	ATTRIBUTE_HIGH_PC,
	ATTRIBUTE_RANGES,
	ATTRIBUTE_NAME,
	ATTRIBUTE_LINKAGE_NAME,
	ATTRIBUTE_ORIGIN,
	ATTRIBUTE_SPECIFICATION,
	ATTRIBUTE_CALL_FILE,
	ATTRIBUTE_CALL_LINE,
	ATTRIBUTE_SIBLING,
	ATTRIBUTE_DECLARATION, /* has no value: only entry_has() tells */
	/* Of a unit's first entry: */
	ATTRIBUTE_LINE_TABLE,
	ATTRIBUTE_DIRECTORY,
	ATTRIBUTE_STRINGS_BASE,
	ATTRIBUTE_ADDRESSES_BASE,
	ATTRIBUTE_LISTS_BASE,
	ATTRIBUTE_SPLIT_RANGES_BASE,
	ATTRIBUTE_SPLIT_FILE,
	ATTRIBUTE_SPLIT_ID,
	ATTRIBUTES,
};

struct entry {
	uint32_t tag; /* 0 after an entry's last child, and at damage */
	bool has_children;
	uint32_t attributes; /* a bit for each that has been read */
	struct form_value values[ATTRIBUTES];
};

/* All zeros is the first state. It may go from unit to unit, and keeps what they have in common. */
struct entry_reader {
	struct cursor entries;
	struct dwarf_format format;
	const uint8_t *table;	    /* of abbreviations */
	struct cursor unread_table; /* is read only as far as the entries need */
	VEC(struct abbreviation) abbreviations;
	struct keymap odd_codes; /* of those that are not numbered 1, 2, 3 */
	VEC(struct entry_step) steps;
};

void entry_reader_start(struct entry_reader *reader, struct cursor entries, struct cursor table,
			struct dwarf_format format);
void entry_reader_release(struct entry_reader *reader);

/* Only a unit, a function and an inlined call get their attributes; an enumeration, its sibling. */
void entry_read(struct entry_reader *reader, struct entry *ret);

static inline bool entry_has(const struct entry *entry, enum attribute attribute)
{
	return entry->attributes >> attribute & 1;
}

static inline struct form_value entry_value(const struct entry *entry, enum attribute attribute)
{
	return entry_has(entry, attribute) ? entry->values[attribute] : (struct form_value){};
}

static inline uint64_t entry_number(const struct entry *entry, enum attribute attribute,
				    uint64_t absent)
{
	struct form_value value = entry_value(entry, attribute);
	return value.class == FORM_NUMBER ? value.number : absent;
}
