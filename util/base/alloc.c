#include "util/base/alloc.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	HUGE_PAGE = 2 << 20,
};

void out_of_memory(void)
{
	fputs("perch: out of memory; raise the limit, or narrow the job with --time or --pid\n",
	      stderr);
	_exit(1);
}

void alloc_tune(void)
{
	mallopt(M_MMAP_THRESHOLD, HUGE_PAGE);
	mallopt(M_TRIM_THRESHOLD, 8 * HUGE_PAGE);
	mallopt(M_TOP_PAD, HUGE_PAGE / 2);
}

static void *checked(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

/* Large tables are read at random: huge pages spare most of their faults and TLB misses. */
static void *sized(void *memory, size_t size)
{
	checked(memory);
	if (size >= HUGE_PAGE) {
		size_t before = (uintptr_t)memory % getpagesize();
		madvise((char *)memory - before, before + malloc_usable_size(memory),
			MADV_HUGEPAGE);
	}
	return memory;
}

void *xmalloc(size_t size)
{
	return sized(malloc(size ?: 1), size);
}

void *xcalloc(size_t count, size_t size)
{
	return sized(calloc(count ?: 1, size ?: 1), count * size);
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return sized(reallocarray(old, count ?: 1, size ?: 1), count * size);
}

void *xmemdup(const void *bytes, size_t size)
{
	void *copy = xmalloc(size);
	return size ? memcpy(copy, bytes, size) : copy;
}

char *xstrdup(const char *string)
{
	return checked(strdup(string));
}

char *xstrndup(const char *string, size_t length)
{
	return checked(strndup(string, length));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *string;
	if (vasprintf(&string, format, args) < 0)
		out_of_memory();
	va_end(args);
	return string;
}
