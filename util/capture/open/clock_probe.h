/*
 * The kernel's own perf clock, which SPE insists on, cannot be read by a system call. So a probe
 * has the kernel stamp a record, between two readings of a clock that can.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

struct clock_probe;

/* For the clock of `like`, and for the calling thread only. null if the kernel refuses.
 * libperf must have been initialised. */
struct clock_probe *clock_probe_open(const struct perf_event_attr *like);
/* What to add to CLOCK_MONOTONIC_RAW to get that clock. */
bool clock_probe_offset(struct clock_probe *probe, int64_t *ret);
void clock_probe_close(struct clock_probe *probe);

/* One reading of the clock of `like`, on any thread. False if the kernel refuses a probe. */
bool event_clock_now(const struct perf_event_attr *like, uint64_t *ret);
