/* Counts events on a target, for one run or several. */
#pragma once

#include "util/capture/stat/counts.h"

struct stat_options {
	struct target_options target;
	struct event_specs events; /* with `counting` set; if empty, perf's usual ones */
	bool no_events;
	unsigned int detail; /* how many sets of cache events to add */
	bool all_user, all_kernel;
	enum count_unit unit;
	bool scale;
	uint64_t runs; /* 0 to repeat until interrupted */
	uint64_t interval_ms, interval_count, timeout_ms;
	bool sync;
	const char *before, *after; /* shell commands around each run */
};

#define STAT_DEFAULTS { .events.counting = true, .scale = true, .runs = 1 }

struct stat_job {
	char *const *command; /* ends with null; empty if there is none */
	/* Called once, when the counters have opened and before anything is counted. */
	struct error *(*on_ready)(void *context);
	/* Gets each interval's counts, and its end in nanoseconds. False stops the counting. */
	bool (*on_interval)(void *context, const struct counts *counts, uint64_t time);
	void *context;
};

/*
 * Gives the totals, which point into `options` and must be released even after an error, and the
 * command's exit status. Call it on the only thread of the process.
 */
struct error *stat_run(struct stat_options *options, const struct stat_job *job,
		       struct counts *totals, int *status);
