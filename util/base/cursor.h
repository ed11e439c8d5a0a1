/*
 * The one reader of untrusted bytes. A cursor remembers failure: reads past the end give zeros,
 * so a decoder reads straight through and tests `overrun` once, before it uses the values.
 */
#pragma once

#include <stdckdint.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct cursor {
	const uint8_t *at;
	size_t left;
	bool swap; /* integers are in the other byte order */
	bool overrun;
};

static inline struct cursor cursor_over(const void *bytes, size_t size)
{
	return (struct cursor){ .at = bytes, .left = size };
}

/* Steps over `count` items of `size` bytes, and gives their start or null. */
static inline const uint8_t *cursor_take(struct cursor *c, uint64_t count, size_t size)
{
	size_t bytes;
	if (__builtin_expect(ckd_mul(&bytes, count, size) || bytes > c->left, 0)) {
		c->overrun = true;
		c->left = 0;
		return nullptr;
	}
	const uint8_t *start = c->at;
	c->at = bytes ? start + bytes : start;
	c->left -= bytes;
	return start;
}

/* The next `size` bytes as a cursor of their own. */
static inline struct cursor cursor_split(struct cursor *c, uint64_t size)
{
	const uint8_t *start = cursor_take(c, size, 1);
	return (struct cursor){
		.at = start, .left = c->overrun ? 0 : size, .swap = c->swap, .overrun = c->overrun
	};
}

static inline uint8_t cursor_u8(struct cursor *c)
{
	const uint8_t *byte = cursor_take(c, 1, 1);
	return byte ? *byte : 0;
}

#define DEFINE_INTEGER_READS(bits)                                                                 \
	/* From bytes whose range has been checked, at any alignment. */                           \
	static inline uint##bits##_t load_u##bits(const uint8_t *bytes)                            \
	{                                                                                          \
		uint##bits##_t value;                                                              \
		memcpy(&value, bytes, sizeof(value));                                              \
		return value;                                                                      \
	}                                                                                          \
	static inline uint##bits##_t cursor_u##bits(struct cursor *c)                              \
	{                                                                                          \
		const uint8_t *bytes = cursor_take(c, 1, (bits) / 8);                              \
		uint##bits##_t value = bytes ? load_u##bits(bytes) : 0;                            \
		return c->swap ? __builtin_bswap##bits(value) : value;                             \
	}
DEFINE_INTEGER_READS(16)
DEFINE_INTEGER_READS(32)
DEFINE_INTEGER_READS(64)

/* A string and its NUL. Without a NUL in range, an overrun and "". */
static inline const char *cursor_string(struct cursor *c)
{
	size_t length = c->left ? strnlen((const char *)c->at, c->left) : 0;
	return (const char *)cursor_take(c, length + 1, 1) ?: "";
}
