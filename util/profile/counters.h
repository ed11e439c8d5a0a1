/* Leader sampling: a sample reads its group's counters, and each one's growth is a sample too. */
#pragma once

#include "util/base/keymap.h"
#include "util/data/recording.h"

static inline bool event_reads_counters(const struct event *event)
{
	return event->attr.sample_type & PERF_SAMPLE_READ &&
	       event->attr.read_format & PERF_FORMAT_ID;
}

struct counter_reader {
	struct cursor values;
	uint64_t format;
	uint64_t left;
};

struct counter_reader counters_begin(const struct sample *sample);
bool counters_next(struct counter_reader *reader, uint64_t *id, uint64_t *value);

#define LAST_VALUES KEYMAP(2, 1)

/*
 * Appends the growth of every counter that the chunk's samples read, in their order. Chunks must
 * come in the file's order, with the same LAST_VALUES map.
 */
void counters_growth(const struct recording *recording, const struct chunk *chunk,
		     struct keymap *last_values, u64_vec *growth);
