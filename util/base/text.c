#include "util/base/text.h"

#include <math.h>
#include <wchar.h>

enum {
	LONGEST_NUMBER = 24,
};

void text_repeat(struct text *text, char c, long count)
{
	if (count <= 0)
		return;
	vec_reserve(text, count);
	memset(text->at + text->len, c, count);
	text->len += count;
}

void text_vprintf(struct text *text, const char *format, va_list args)
{
	va_list again;
	va_copy(again, args);
	vec_reserve(text, 128);
	size_t room = text->cap - text->len;
	int length = vsnprintf(text->at + text->len, room, format, args);
	if (length < 0)
		out_of_memory();
	if ((size_t)length >= room) {
		vec_reserve(text, length + 1);
		vsnprintf(text->at + text->len, length + 1, format, again);
	}
	va_end(again);
	text->len += length;
}

void text_printf(struct text *text, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	text_vprintf(text, format, args);
	va_end(args);
}

static inline void add_padded(struct text *text, const char *start, const char *end, int width,
			      char pad)
{
	long length = end - start;
	text_repeat(text, pad, width - length);
	text_add(text, start, length);
	text_repeat(text, pad, -width - length);
}

/* Writes backwards from `end`, and gives the first digit. */
static inline char *digits_before(char *end, uint64_t value, unsigned int base)
{
	do
		*--end = "0123456789abcdef"[value % base];
	while (value /= base);
	return end;
}

static inline void add_number(struct text *text, uint64_t value, unsigned int base, int width,
			      char pad)
{
	char buffer[LONGEST_NUMBER], *end = buffer + sizeof(buffer);
	add_padded(text, digits_before(end, value, base), end, width, pad);
}

void text_add_decimal(struct text *text, uint64_t value, int width)
{
	add_number(text, value, 10, width, ' ');
}

void text_add_hex(struct text *text, uint64_t value, int width)
{
	add_number(text, value, 16, width, ' ');
}

void text_add_digits(struct text *text, uint64_t value, int digits)
{
	add_number(text, value, 10, digits, '0');
}

void text_add_signed(struct text *text, int64_t value, int width)
{
	char buffer[LONGEST_NUMBER], *end = buffer + sizeof(buffer);
	char *start = digits_before(end, value < 0 ? -(uint64_t)value : (uint64_t)value, 10);
	if (value < 0)
		*--start = '-';
	add_padded(text, start, end, width, ' ');
}

void text_add_percent(struct text *text, double percent, int width)
{
	/* printf is slow, and needed only where the rounding of the product could mislead. */
	double scaled = percent * 100, hundredths = rint(scaled);
	if (!(scaled >= 0 && scaled < 1e9) || fabs(scaled - hundredths) > 0.499) {
		text_printf(text, "%*.2f%%", width, percent);
		return;
	}
	text_add_decimal(text, (uint64_t)hundredths / 100, MAX(width - 3, 0));
	text_putc(text, '.');
	text_add_digits(text, (uint64_t)hundredths % 100, 2);
	text_putc(text, '%');
}

static size_t plain_prefix(const char *string)
{
	size_t length = 0;
	while (string[length] >= ' ' && string[length] <= '~')
		length++;
	return length;
}

/* The bytes of the character at `string`, with its columns; 0 if it is not printable. */
static size_t next_printable(const char *string, int *columns)
{
	wchar_t wide;
	size_t length = mbrtowc(&wide, string, strnlen(string, 4), &(mbstate_t){});
	*columns = length <= 4 ? wcwidth(wide) : -1;
	return *columns < 0 ? 0 : length;
}

void text_add_name(struct text *text, const char *name)
{
	while (*name) {
		int columns;
		size_t length = plain_prefix(name) ?: next_printable(name, &columns);
		if (length)
			text_add(text, name, length);
		else
			text_printf(text, "\\x%02x", (unsigned char)*name);
		name += length ?: 1;
	}
}

/* The bytes of the longest prefix that takes at most `limit` columns. */
static size_t fitting_prefix(const char *printable, int limit, int *columns)
{
	size_t length = plain_prefix(printable);
	length = MIN(length, (size_t)limit);
	for (*columns = length; printable[length];) {
		int more;
		size_t bytes = next_printable(printable + length, &more);
		more = bytes ? more : 1;
		if (more > limit - *columns)
			break;
		*columns += more;
		length += bytes ?: 1;
	}
	return length;
}

void text_add_fitted(struct text *text, const char *printable, int width)
{
	int columns;
	size_t length = fitting_prefix(printable, abs(width), &columns);
	text_repeat(text, ' ', width - columns);
	text_add(text, printable, length);
	text_repeat(text, ' ', -width - columns);
}

int text_columns(const char *printable)
{
	int columns;
	fitting_prefix(printable, INT_MAX, &columns);
	return columns;
}

const char *text_string(struct text *text)
{
	vec_reserve(text, 1);
	text->at[text->len] = '\0';
	return text->at;
}

char *text_take(struct text *text)
{
	text_string(text);
	text->len = text->cap = 0;
	return STEAL(text->at);
}

void text_flush(struct text *text, FILE *stream)
{
	if (text->len)
		fwrite(text->at, 1, text->len, stream);
	text->len = 0;
}

void text_pad(struct text *text, size_t start, int width)
{
	size_t length = text->len - start;
	long missing = abs(width) - text_columns(text_string(text) + start);
	text_repeat(text, ' ', missing);
	if (width > 0 && missing > 0) {
		memmove(text->at + start + missing, text->at + start, length);
		memset(text->at + start, ' ', missing);
	}
}

void text_add_new_lines(struct text *text, const struct text *lines)
{
	for (size_t start = 0, end = 0; end < lines->len;) {
		if (lines->at[end++] != '\n')
			continue;
		if (!memmem(text_string(text), text->len, lines->at + start, end - start))
			text_add(text, lines->at + start, end - start);
		start = end;
	}
}
