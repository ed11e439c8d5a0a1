/* Leader sampling: a sample reads its group's counters, and each one's growth is a sample too. */
#pragma once

#include "util/base/keymap.h"
#include "util/data/recording.h"

static inline bool event_reads_counters(const struct event *event)
{
	return event->attr.sample_type & PERF_SAMPLE_READ &&
	       event->attr.read_format & PERF_FORMAT_ID;
}

#define LAST_VALUES KEYMAP(2, 1)

/*
 * Appends the growth of every counter that the chunk's samples read, in their order. Chunks must
 * come in the file's order, with the same LAST_VALUES map.
 */
void counters_growth(const struct recording *recording, const struct chunk *chunk,
		     struct keymap *last_values, u64_vec *growth);
