/* The TRACING_DATA feature: copies of tracefs's format files, in a frame of counts and sizes. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/vec.h"

struct tracepoint_format {
	uint64_t id; /* an attr's config */
	const char *system;
	struct cursor name, text;
};

struct tracing_data {
	bool big_endian;
	uint8_t long_size;
	uint32_t page_size;
	VEC(struct tracepoint_format) formats; /* by id */
	struct cursor printk_formats;
};

/* Gives what comes before any damage. The result points into the section. */
void tracing_data_parse(struct cursor c, struct tracing_data *ret);
const struct tracepoint_format *tracing_data_find(const struct tracing_data *data, uint64_t id);

static inline void tracing_data_release(struct tracing_data *data)
{
	vec_release(&data->formats);
}
