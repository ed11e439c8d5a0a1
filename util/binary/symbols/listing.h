/* Reads symbol listings in text, where a line is hexadecimal numbers and then a name. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/parse.h"

static inline bool is_blank(uint8_t c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

/* What ends a line: LF, unless the text has none. */
static inline char listing_line_end(struct cursor text)
{
	return text.left && memchr(text.at, '\n', text.left) ? '\n' : '\r';
}

/* The next line, without a byte order mark, its end and the white space before that. */
static inline struct cursor listing_line(struct cursor *text, char line_end)
{
	size_t mark = strlen(BYTE_ORDER_MARK);
	if (text->left >= mark && !memcmp(text->at, BYTE_ORDER_MARK, mark))
		cursor_take(text, mark, 1);
	const uint8_t *end = text->left ? memchr(text->at, line_end, text->left) : nullptr;
	struct cursor line = cursor_split(text, end ? (size_t)(end - text->at) + 1 : text->left);
	line.left -= end != nullptr;
	while (line.left && is_blank(line.at[line.left - 1]))
		line.left--;
	return line;
}

static inline void listing_skip_blanks(struct cursor *line)
{
	while (line->left && is_blank(*line->at))
		cursor_u8(line);
}

/* A number, with or without 0x, and the blanks that must follow it. Else an overrun. */
static inline uint64_t listing_hex(struct cursor *line)
{
	listing_skip_blanks(line);
	if (line->left > 2 && line->at[0] == '0' && (line->at[1] | 0x20) == 'x')
		cursor_take(line, 2, 1);
	uint64_t value = 0;
	size_t digits = 0;
	for (; digits < line->left; digits++) {
		unsigned int c = line->at[digits];
		if (c - '0' > 9 && (c | 0x20) - 'a' > 5)
			break;
		value = value << 4 | ((c & 15) + 9 * (c >> 6));
	}
	cursor_take(line, digits, 1);
	if (!digits || digits > 16 || !is_blank(cursor_u8(line)))
		line->overrun = true;
	listing_skip_blanks(line);
	return value;
}
