/*
 * A list of events opened on a target: for each event, libperf's matrix of descriptors, with a row
 * for each CPU and a column for each thread.
 */
#pragma once

#include "util/capture/events/event_spec.h"
#include "util/capture/target/target.h"

enum counters_use {
	/*
	 * Tasks are counted on any CPU, in one row, unless -C names some. An event that the machine
	 * lacks is left closed.
	 */
	COUNTERS_COUNT,
	/* Tasks have a row for each CPU, unless the target is per thread. Every event must open. */
	COUNTERS_SAMPLE,
};

struct counter_reading {
	uint64_t value, enabled, running; /* the times need their bits in attr.read_format */
	uint64_t lost;
};

struct counters {
	struct event_specs *specs;
	const struct target *target;
	enum counters_use use;
	VEC(int) cpus; /* the rows; -1 is any CPU */
	target_thread_vec
		threads; /* the columns; a thread that exited meanwhile has no descriptor */
	/* Threads from this column on were found by a later scan, and may have inherited too. */
	size_t first_late;
	VEC(struct matrix *) matrices; /* by event */
	uint64_t original_file_limit;  /* 0 unless it was raised */
};

/*
 * Opens the events disabled. It sets each attr's size, disabled and inherit; enable_on_exec is the
 * caller's. It edits `specs` to what the kernel accepts: user-only for an ordinary user (with a
 * notice, unless `quiet`; the name gains ":u"), the precision of P, the parts of a weak group.
 * A refusal is an error with the cause and the cure. The descriptor limit is raised, if need be,
 * until counters_close(). Both `specs` and `target` must outlive the counters.
 */
struct error *counters_open(struct event_specs *specs, const struct target *target,
			    enum counters_use use, bool quiet, struct counters **ret);
/* Closes every descriptor, and forgets the threads. */
void counters_clear(struct counters *counters);
void counters_close(struct counters *counters);
DEFINE_DROP(counters, counters_close)

/* Whether the event has any descriptor. */
bool counters_supported(const struct counters *counters, size_t event);
/* -1 where the event is not open. */
int counters_fd(const struct counters *counters, size_t event, size_t row, size_t column);
/* False where the event is not open. */
bool counters_read(const struct counters *counters, size_t event, size_t row, size_t column,
		   struct counter_reading *ret);

void counters_enable(const struct counters *counters);
void counters_disable(const struct counters *counters);
/* The same for one event, with its group. */
void counters_enable_event(const struct counters *counters, size_t event);

/* Whether this machine can open the event on the calling thread, if only in user mode. */
bool counters_probe(const struct event_spec *spec);
