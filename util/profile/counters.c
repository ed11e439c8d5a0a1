#include "util/profile/counters.h"

static void skip_times(struct cursor *values, uint64_t format)
{
	uint64_t times = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	cursor_take(values, __builtin_popcountll(format & times), sizeof(uint64_t));
}

struct counter_reader counters_begin(const struct sample *sample)
{
	struct counter_reader reader = { sample->read, sample->event->attr.read_format, 1 };
	if (reader.format & PERF_FORMAT_GROUP) {
		reader.left = cursor_u64(&reader.values);
		skip_times(&reader.values, reader.format);
	}
	return reader;
}

bool counters_next(struct counter_reader *reader, uint64_t *id, uint64_t *value)
{
	if (!reader->left)
		return false;
	reader->left--;
	*value = cursor_u64(&reader->values);
	if (!(reader->format & PERF_FORMAT_GROUP))
		skip_times(&reader->values, reader->format);
	*id = cursor_u64(&reader->values);
	if (reader->format & PERF_FORMAT_LOST)
		cursor_u64(&reader->values);
	return !reader->values.overrun;
}

void counters_growth(const struct recording *recording, const struct chunk *chunk,
		     struct keymap *last_values, u64_vec *growth)
{
	const uint8_t *end = chunk->bytes + chunk->size;
	for (const uint8_t *record = chunk->bytes; record < end; record += record_size(record)) {
		if (record_type(record) != PERF_RECORD_SAMPLE)
			continue;
		const struct event *event = recording_sample_event(recording, record);
		if (!event || !event_reads_counters(event))
			continue;
		struct sample sample;
		sample_reset(&sample, event);
		if (!sample_decode(&sample, record))
			continue;
		struct counter_reader reader = counters_begin(&sample);
		for (uint64_t id, value; counters_next(&reader, &id, &value);) {
			/* Inherited counters share an id, and count for each thread. */
			uint64_t *last = keymap_at(last_values,
						   KEY(id, event->attr.inherit ? sample.tid : 0));
			vec_push(growth, value >= *last ? value - *last : value);
			*last = value;
		}
	}
}
