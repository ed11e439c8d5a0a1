/* Source lines and inlined calls. */
#pragma once

#include "util/binary/binary.h"

/* One level of source at an address. Strings last as long as the binary, and are not escaped. */
struct source_frame {
	const char *function; /* demangled; null for the outermost, which the symbol names */
	const char *file;     /* null if unknown */
	uint32_t line;
	const struct source_frame *caller; /* what this was inlined into; null for the outermost */
};

/* The innermost source frame at an offset, or null. The answer is remembered. */
const struct source_frame *binary_source(struct binary *binary, uint64_t offset);

/* Whether binary_source() can give anything. Cheap. */
bool binary_has_source(struct binary *binary);

/*
 * The same for many offsets, in parallel by compilation unit. With `inlines_only`, files and lines
 * may be left out, which saves reading the line tables.
 */
void binary_sources(struct binary *binary, const uint64_t *offsets, size_t count, bool inlines_only,
		    const struct source_frame **ret);
