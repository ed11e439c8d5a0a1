/*
 * The encodings of DWARF's values.
 *
 * This folder reads as much of .debug_info as lines and inlined calls need. libdw is not used for
 * that, since it needs whole sections in memory, and distributions compress theirs.
 */
#pragma once

#include <dwarf.h>

#include "util/base/cursor.h"

struct dwarf_format {
	uint16_t version;
	uint8_t address_size, offset_size;
};

enum form_class {
	FORM_ABSENT, /* or of no use here, as a block is */
	FORM_NUMBER, /* a constant, or an offset in a section that the attribute implies */
	FORM_ADDRESS,
	FORM_ADDRESS_INDEX,
	FORM_LIST_INDEX,
	FORM_TEXT,   /* the number is the string's address in memory */
	FORM_STRING, /* in .debug_str */
	FORM_STRING_INDEX,
	FORM_LINE_STRING,
	FORM_SHARED_STRING, /* in the .debug_str of the file that dwz shares */
	FORM_UNIT_ENTRY,    /* from the start of the unit */
	FORM_ENTRY,	    /* from the start of the section */
	FORM_SHARED_ENTRY,
};

struct form_value {
	uint64_t number;
	enum form_class class;
};

/* How a value's length is found. A lesser number is the length itself. */
enum form_width {
	WIDTH_ADDRESS = 32,
	WIDTH_OFFSET,
	WIDTH_UNSIGNED,
	WIDTH_SIGNED,
	WIDTH_TO_NUL,
	WIDTH_BLOCK,
	WIDTH_BLOCK1,
	WIDTH_BLOCK2,
	WIDTH_BLOCK4,
	WIDTH_INDIRECT, /* the form comes before the value */
	WIDTH_UNKNOWN,
};

struct form {
	uint8_t width;
	enum form_class class : 8;
};

/* Gives the number of bits read through `bits`. */
static inline uint64_t read_leb(struct cursor *c, unsigned int *bits)
{
	uint64_t value = 0;
	uint8_t byte;
	*bits = 0;
	do {
		byte = cursor_u8(c);
		if (*bits < 64) {
			value |= (uint64_t)(byte & 0x7f) << *bits;
			*bits += 7;
		}
	} while (byte & 0x80);
	return value;
}

static inline uint64_t read_unsigned(struct cursor *c)
{
	if (c->left && *c->at < 0x80)
		return cursor_u8(c);
	unsigned int bits;
	return read_leb(c, &bits);
}

static inline uint64_t read_signed(struct cursor *c)
{
	unsigned int bits;
	uint64_t value = read_leb(c, &bits);
	return bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value;
}

/* An address or an offset, of 4 or 8 bytes. */
static inline uint64_t read_word(struct cursor *c, uint8_t size)
{
	return size == 8 ? cursor_u64(c) : cursor_u32(c);
}

/* The length that a unit or a table starts with. It also tells the size of the offsets within. */
static inline uint64_t read_length(struct cursor *c, struct dwarf_format *format)
{
	uint32_t length = cursor_u32(c);
	format->offset_size = length == UINT32_MAX ? 8 : 4;
	return length == UINT32_MAX ? cursor_u64(c) : length;
}

static inline struct cursor section_from(struct cursor section, uint64_t offset)
{
	cursor_take(&section, offset, 1);
	return section;
}

/* `code` is a DW_FORM_*. The widths of addresses and offsets are filled in. */
struct form form_describe(uint64_t code, struct dwarf_format format);

static inline bool form_is_fixed(struct form form)
{
	return form.width < WIDTH_ADDRESS;
}

/* The slow half of form_read(). */
uint64_t form_read_rare(struct cursor *c, uint8_t width);

/* An unknown form is an overrun. DW_FORM_implicit_const gives 0, as its value is elsewhere. */
static inline struct form_value form_read(struct cursor *c, struct form form,
					  struct dwarf_format format)
{
	if (form.width == WIDTH_INDIRECT)
		form = form_describe(read_unsigned(c), format);
	struct form_value value = { .class = form.class };
	if (form.width == 4)
		value.number = cursor_u32(c);
	else if (form.width == WIDTH_UNSIGNED)
		value.number = read_unsigned(c);
	else if (form.width == 2)
		value.number = cursor_u16(c);
	else if (form.width == 1)
		value.number = cursor_u8(c);
	else
		value.number = form_read_rare(c, form.width);
	return value;
}
