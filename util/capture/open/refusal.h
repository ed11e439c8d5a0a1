/* Why the kernel would not open an event, and what to do about it. */
#pragma once

#include "util/capture/events/event_spec.h"
#include "util/capture/target/target.h"

/* An event that counts nothing, and that any kernel allows if it allows perf events at all. */
#define HARMLESS_ATTR(...)                                                                         \
	((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,                                     \
				   .config = PERF_COUNT_SW_DUMMY,                                  \
				   .disabled = 1,                                                  \
				   .exclude_kernel = 1,                                            \
				   .exclude_hv = 1,                                                \
				   __VA_ARGS__ })

/* The errno of opening the event on a thread (0 is the caller) and a CPU, or 0 if it opens. */
int refusal_of(const struct perf_event_attr *attr, pid_t tid, int cpu);

/* Finds the cause of errno `code` by opening simpler events. The error keeps the code. */
struct error *refusal_explain(const struct event_spec *spec, bool in_group, pid_t tid, int cpu,
			      int code);
