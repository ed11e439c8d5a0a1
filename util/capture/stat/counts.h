/* What `stat` counted: a value for each event in each place, over one interval or several runs. */
#pragma once

#include "util/capture/open/counters.h"

enum count_unit {
	COUNT_TOTAL,
	COUNT_PER_THREAD,
	COUNT_PER_CPU,
	COUNT_PER_CORE,
	COUNT_PER_DIE,
	COUNT_PER_SOCKET,
	COUNT_PER_NODE,
};

/* All zeros is an empty series. */
struct series {
	uint64_t len;
	double mean, squares; /* of the distances from the mean */
};

void series_add(struct series *series, double value);
/* The standard error of the mean. */
double series_error(const struct series *series);

struct count_place {
	const char *name; /* "S0-D0-C1", a CPU's number or a thread's name; "" for the total */
	pid_t tid;
};

struct count {
	uint32_t descriptors; /* 0 if the event is not open in this place */
	struct series value;  /* over the runs in which it was counted; before event_spec.scale */
	double enabled, running; /* nanoseconds, summed over the runs */
};

struct counts {
	const struct event_specs *specs;
	enum count_unit unit;
	bool unscaled; /* multiplexed events are not scaled up to their whole time */

	VEC(struct count_place) places;
	VEC(struct count) cells;	     /* see counts_at() */
	VEC(bool) supported;		     /* by event */
	struct series elapsed, user, system; /* nanoseconds; the last two only for a command */

	u32_vec place_of; /* by column if per thread, else by row */
	struct arena arena;
};

#define AUTO_COUNTS AUTO(counts_release)

static inline struct count *counts_at(const struct counts *counts, size_t event, size_t place)
{
	return &counts->cells.at[event * counts->places.len + place];
}

/* In nanoseconds. */
struct count_times {
	uint64_t elapsed, user, system;
	bool has_usage; /* `user` and `system` are known */
};

typedef VEC(struct counter_reading) counter_reading_vec;

/* Names the places, while their threads are alive. Call it for each opening of the counters. */
void counts_prepare(struct counts *counts, const struct counters *counters);
/* Adds a run: what was counted since `earlier`, which may be empty, and which it updates. */
void counts_add(struct counts *counts, const struct counters *counters,
		counter_reading_vec *earlier, struct count_times times);
/* Forgets the runs, and keeps the places. */
void counts_clear(struct counts *counts);
void counts_release(struct counts *counts);
