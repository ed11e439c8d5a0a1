#include "util/data/write/pipe_layout.h"

#include "util/data/record_build.h"
#include "util/data/write/sections.h"

enum {
	/* Old perf takes this feature as the end of the list, and aborts on any later one. */
	PIPE_FEATURES_END = FEATURE_CPU_DOMAIN_INFO,
	LONGEST_NAME = 4096,
};

static struct error *put_attr_records(struct text *out, const event_vec *events)
{
	uint32_t attr_size = attrs_smallest_size(events);
	size_t most = (UINT16_MAX - sizeof(struct perf_event_header) - attr_size) / 8;
	vec_for_each(event, events) {
		const u64_vec *ids = &(*event)->ids;
		/* A lone event's samples need no id to be told apart. */
		if (ids->len > most && events->len > 1)
			return error_format("'%s' has %zu descriptors, and a pipe can name %zu; "
					    "write to a file, or record with -a",
					    (*event)->name, ids->len, most);
		size_t start = record_begin(out, RECORD_HEADER_ATTR, 0);
		put_attr(out, *event, attr_size);
		text_add(out, ids->at, MIN(ids->len, most) * sizeof(uint64_t));
		record_end(out, start, nullptr);
	}
	return nullptr;
}

/* Names travel in records of their own too, since EVENT_DESC can outgrow one. */
static void put_name_records(struct text *out, const event_vec *events)
{
	vec_for_each(event, events) {
		if (!(*event)->ids.len)
			continue;
		size_t start = record_begin(out, RECORD_EVENT_UPDATE, 0);
		put_u64(out, EVENT_UPDATE_NAME);
		put_u64(out, (*event)->ids.at[0]);
		text_add(out, (*event)->name, strnlen((*event)->name, LONGEST_NAME));
		text_putc(out, 0);
		record_end(out, start, nullptr);
	}
}

static size_t begin_feature_record(struct text *out, unsigned int feature)
{
	size_t start = record_begin(out, RECORD_HEADER_FEATURE, 0);
	put_u64(out, feature);
	return start;
}

static void put_feature_records(struct text *out, const event_vec *events,
				const struct features *features)
{
	for (unsigned int feature = FEATURE_HOSTNAME; feature < PIPE_FEATURES_END; feature++) {
		size_t start = begin_feature_record(out, feature);
		size_t body = out->len;
		/* An empty section would read as the end of the list. */
		if (put_section(out, feature, features, events) && out->len > body &&
		    out->len - start <= UINT16_MAX)
			record_end_unpadded(out, start);
		else
			out->len = start;
	}
	record_end(out, begin_feature_record(out, PIPE_FEATURES_END), nullptr);
}

static void put_tracing_record(struct text *out, struct cursor data)
{
	size_t start = record_begin(out, RECORD_HEADER_TRACING_DATA, 0);
	put_u32(out, roundup(data.left, 8));
	record_end(out, start, nullptr);
	text_add(out, data.at, data.left);
	put_padding(out, start, 8);
}

struct error *put_pipe_header(struct text *out, const event_vec *events,
			      const struct features *features)
{
	put_u64(out, PERF_MAGIC);
	put_u64(out, 2 * sizeof(uint64_t));
	TRY(put_attr_records(out, events));
	put_name_records(out, events);
	put_feature_records(out, events, features);
	if (features_has(features, FEATURE_TRACING_DATA))
		put_tracing_record(out, features->tracing_data);
	return nullptr;
}
