/* The events that SPE records become: one for all of them, or perf's separate ones (--itrace). */
#pragma once

#include "arch/operation.h"
#include "util/data/recording.h"

enum {
	ITRACE_MOST_EVENTS = 10,
};

/* An event has a sample for each record of one of `classes` that had all of `events`. */
struct itrace_event {
	const struct event *event;
	uint64_t events;
	uint32_t classes;   /* a bit for each enum operation_class */
	bool shows_targets; /* a branch's target is the sample's address */
};

struct itrace {
	struct itrace_event events[ITRACE_MOST_EVENTS];
	size_t count;
	uint64_t period; /* every period-th record counts, with that weight */
	bool branch_stacks;
};

/*
 * Adds the events that `letters` ask for: null gives the one event, and "" all of perf's.
 * `recorded` is the attr of the event that made the trace.
 */
struct error *itrace_open(const char *letters, const struct perf_event_attr *recorded,
			  struct recording *recording, struct itrace *ret);

static inline bool itrace_wants(const struct itrace_event *event, const struct operation *op)
{
	return event->classes >> op->class & 1 && (op->events & event->events) == event->events;
}
