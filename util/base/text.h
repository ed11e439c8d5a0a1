/*
 * A growing buffer of text or bytes, with appends that are cheap enough to call for every sample.
 * All zeros is an empty one. A width pads with spaces: on the left if positive, else on the right.
 */
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "util/base/vec.h"

struct text {
	char *at;
	size_t len, cap;
};

#define AUTO_TEXT AUTO(text_release)

static inline void text_release(struct text *text)
{
	vec_release(text);
}

static inline void text_add(struct text *text, const void *bytes, size_t size)
{
	vec_append(text, bytes, size);
}

static inline void text_puts(struct text *text, const char *string)
{
	text_add(text, string, strlen(string));
}

static inline void text_putc(struct text *text, char c)
{
	vec_push(text, c);
}

/* Appends nothing for a negative count. */
void text_repeat(struct text *text, char c, long count);
[[gnu::format(printf, 2, 3)]] void text_printf(struct text *text, const char *format, ...);
[[gnu::format(printf, 2, 0)]] void text_vprintf(struct text *text, const char *format,
						va_list args);
void text_add_decimal(struct text *text, uint64_t value, int width);
void text_add_signed(struct text *text, int64_t value, int width);
void text_add_hex(struct text *text, uint64_t value, int width);
/* With leading zeros, up to `digits`. */
void text_add_digits(struct text *text, uint64_t value, int digits);
/* As "%*.2f%%" prints it. */
void text_add_percent(struct text *text, double percent, int width);

/*
 * Appends a name from a profiled program or a file. Control characters and bytes that are not
 * UTF-8 become \xNN, so the result is safe on a terminal and valid in JSON.
 */
void text_add_name(struct text *text, const char *name);
/* Appends printable text, cut or padded to exactly abs(width) terminal columns. */
void text_add_fitted(struct text *text, const char *printable, int width);
/* Pads the printable text that was appended since `start`. */
void text_pad(struct text *text, size_t start, int width);
/* Appends those of the lines that the text does not have yet. */
void text_add_new_lines(struct text *text, const struct text *lines);
/* The terminal columns that printable text takes. */
int text_columns(const char *printable);

/* The contents with a NUL after them, valid until the next append. */
const char *text_string(struct text *text);
/* The same as a string that the caller frees. Leaves the buffer empty. */
char *text_take(struct text *text);
/* Writes the contents and empties the buffer. Errors stay with the stream. */
void text_flush(struct text *text, FILE *stream);
