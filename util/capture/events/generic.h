/* The events that every machine names alike: hardware, software and cache events. */
#pragma once

#include "util/capture/events/event_spec.h"

struct generic_event {
	const char *name;
	const char *alias; /* or null */
	uint32_t type;
	uint64_t config;
	enum event_timer timer;
};
typedef VEC(struct generic_event) generic_event_vec;

/* Takes any of perf's spellings, in any case. */
bool generic_event_find(const char *name, struct generic_event *ret);
/* Every event, in its usual spelling. */
void generic_events_list(struct arena *arena, generic_event_vec *events);

/* Reads "r1a8" or "r0x1a8". */
bool raw_event_parse(const char *name, uint64_t *ret);

static inline bool generic_event_needs_pmu(const struct generic_event *event)
{
	return event->type != PERF_TYPE_SOFTWARE;
}
