#include "util/profile/counters.h"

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
		struct counter_values values =
			counter_values_over(sample.read, event->attr.read_format);
		for (struct counter_value read; counter_values_next(&values, &read);) {
			/* Inherited counters share an id, and count for each thread. */
			uint64_t *last = keymap_at(
				last_values, KEY(read.id, event->attr.inherit ? sample.tid : 0));
			vec_push(growth, read.value >= *last ? read.value - *last : read.value);
			*last = read.value;
		}
	}
}
