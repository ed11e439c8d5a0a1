/* Allocation that ends the program when memory runs out. Check counts from files first. */
#pragma once

#include <stddef.h>

#define RETURNS_MEMORY [[nodiscard, gnu::returns_nonnull]]

RETURNS_MEMORY void *xmalloc(size_t size);
RETURNS_MEMORY void *xcalloc(size_t count, size_t size);
RETURNS_MEMORY void *xreallocarray(void *old, size_t count, size_t size);
RETURNS_MEMORY void *xmemdup(const void *bytes, size_t size);
RETURNS_MEMORY char *xstrdup(const char *string);
RETURNS_MEMORY char *xstrndup(const char *string, size_t length);
RETURNS_MEMORY [[gnu::format(printf, 1, 2)]] char *xasprintf(const char *format, ...);

/* Call once, at the start: keeps freed memory for reuse, since fresh pages are slow to get. */
void alloc_tune(void);

[[noreturn]] void out_of_memory(void);
