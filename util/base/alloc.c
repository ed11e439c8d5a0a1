#include "util/base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void out_of_memory(void)
{
	fputs("perch: out of memory; raise the limit, or narrow the job with --time or --pid\n",
	      stderr);
	_exit(1);
}

static void *checked(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *xmalloc(size_t size)
{
	return checked(malloc(size ?: 1));
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ?: 1, size ?: 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, count ?: 1, size ?: 1));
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
