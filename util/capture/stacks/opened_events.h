/* The events as the kernel has them, beside the forms in which the file stores them. */
#pragma once

#include "util/base/keymap.h"
#include "util/data/record.h"
#include "util/data/sample.h"

struct opened_event {
	struct event opened; /* these two have only what lays out a sample */
	struct event stored;
};

struct opened_events {
	VEC(struct opened_event) all;
	struct keymap by_id; /* -> the index */
};

/* `stored` starts as a copy of `opened`. */
void opened_events_init(struct opened_events *events, const event_vec *opened);
void opened_events_release(struct opened_events *events);

/* The time of any record; 0 if it has none. */
uint64_t opened_events_time(const struct opened_events *events, const uint8_t *record);
/* The event, if the record is a sample with a copy of the stack; it is then decoded. Else null. */
const struct opened_event *opened_events_decode(const struct opened_events *events,
						const uint8_t *record, struct sample *ret);
