/* Scope guards: a variable marked AUTO(fn) has fn(&variable) called when it leaves scope. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))

#define AUTO(fn) __attribute__((cleanup(fn)))
#define AUTO_FREE AUTO(pointer_drop)
#define AUTO_CLOSE AUTO(fd_drop)

/* Defines type_drop(), the guard for a pointer that `destroy` releases. */
#define DEFINE_DROP(type, destroy)                                                                 \
	static inline void type##_drop(struct type **pointer)                                      \
	{                                                                                          \
		if (*pointer)                                                                      \
			destroy(*pointer);                                                         \
	}

/* Takes a pointer away from its guard, to return or store it. */
#define STEAL(pointer)                                                                             \
	({                                                                                         \
		typeof(pointer) stolen_ = (pointer);                                               \
		(pointer) = nullptr;                                                               \
		stolen_;                                                                           \
	})

static inline void pointer_drop(void *pointer)
{
	free(*(void **)pointer);
}

static inline void fd_drop(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

static inline void stream_drop(FILE **stream)
{
	if (*stream)
		fclose(*stream);
}
