/* State that another module builds for a binary, once and on first use, and that ends with it. */
#pragma once

#include "util/binary/binary.h"

struct binary_part {
	void *(*create)(struct binary *binary);
	void (*destroy)(void *state);
};

/* Use DEFINE_BINARY_PART() instead. */
void *binary_part(struct binary *binary, const struct binary_part *part);

/*
 * Defines `static type *getter(struct binary *)`, which any thread may call, from
 *
 *	type *create(struct binary *binary);	may give null, and may use other parts
 *	void destroy(type *state);		not called for null
 *
 * A part is destroyed before those that its `create` used.
 */
#define DEFINE_BINARY_PART(getter, type, create, destroy)                                          \
	static void *getter##_create_part(struct binary *binary)                                   \
	{                                                                                          \
		type *state = create(binary);                                                      \
		return state;                                                                      \
	}                                                                                          \
	static void getter##_destroy_part(void *state)                                             \
	{                                                                                          \
		destroy((type *)state);                                                            \
	}                                                                                          \
	static type *getter(struct binary *binary)                                                 \
	{                                                                                          \
		static const struct binary_part part = { getter##_create_part,                     \
							 getter##_destroy_part };                  \
		return binary_part(binary, &part);                                                 \
	}
