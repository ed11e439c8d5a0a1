/* A runtime's counters: their directory, and their captured values. */
#pragma once

#include "util/armnn/packet.h"
#include "util/base/strtab.h"

struct armnn_counter {
	uint16_t uid;
	bool absolute; /* else each value is the change since the last */
	int core;      /* -1 unless the counter is one of several, for each core */
	double multiplier;
	const char *category, *name, *units;

	uint64_t captures, sum;
	uint32_t last;
	uint64_t jobs;	    /* that were captured before and after */
	int64_t job_change; /* summed over them */
};

struct armnn_capture {
	uint64_t time;
	uint64_t job; /* 0 for a periodic one */
	enum armnn_kind kind;
	uint32_t counter;
	uint32_t value;
};

struct armnn_counters {
	VEC(struct armnn_counter) list;
	VEC(struct armnn_capture) captures;
	struct keymap by_uid;
	struct keymap open_jobs; /* from a job and a counter to its value before, plus 1 */
	struct strtab strings;
};

#define ARMNN_NO_COUNTERS                                                                          \
	((struct armnn_counters){ .by_uid = KEYMAP(1, 0), .open_jobs = KEYMAP(2, 1) })

/* Each gives false if the packet is malformed. A directory may come again. */
bool armnn_counters_add_directory(struct armnn_counters *counters, struct cursor body);
bool armnn_counters_add_capture(struct armnn_counters *counters, struct armnn_packet packet);
void armnn_counters_release(struct armnn_counters *counters);

/* The sum of a counter of changes, or the last value of an absolute one, times its multiplier. */
double armnn_counter_total(const struct armnn_counter *counter);
