/* The small things that users and the kernel write: numbers and lists. */
#pragma once

#include "util/base/arena.h"
#include "util/base/error.h"
#include "util/base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static inline bool starts_with(const char *string, const char *prefix)
{
	return !strncmp(string, prefix, strlen(prefix));
}

/* Decimal, or hexadecimal after 0x. The whole string must be the number. */
bool parse_u64(const char *string, uint64_t *ret);

/* A number with one of the units s, ms, us and ns, as nanoseconds. */
bool parse_duration(const char *string, uint64_t *ret);

/* From 0 to 100, with or without its sign. */
struct error *parse_percent(const char *value, double *ret);

/* Appends the items of "a, b,c", trimmed, without empty ones. They live in the arena. */
void parse_list(const char *list, struct arena *arena, string_vec *items);

/*
 * The same for names from a program. A comma inside brackets is part of a C++ or Rust name,
 * as is any after a backslash. As in perf, an item file://PATH stands for the names in that file.
 */
struct error *parse_names(const char *list, struct arena *arena, string_vec *names);
/* The same, but an absolute path stands for its last part. */
struct error *parse_file_names(const char *list, struct arena *arena, string_vec *names);

enum {
	MOST_IN_RANGES = 1 << 22, /* as many as the kernel has process ids */
};

/* Reads "0-3,8" into a sorted list without repeats. */
struct error *parse_ranges(const char *list, u32_vec *ret);
bool ranges_contain(const u32_vec *sorted, uint32_t number);
/* The reverse of parse_ranges(). */
void text_add_ranges(struct text *text, const u32_vec *sorted);
