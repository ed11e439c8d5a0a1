#pragma once

#include <stdint.h>
#include <time.h>

constexpr uint64_t NANOSECONDS_PER_MS = 1000000;
constexpr uint64_t NANOSECONDS_PER_SECOND = 1000000000;

static inline uint64_t nanoseconds_of(struct timespec time)
{
	return (uint64_t)time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec;
}

/* In nanoseconds; 0 if there is no such clock. */
static inline uint64_t clock_now(clockid_t clock)
{
	struct timespec now = {};
	clock_gettime(clock, &now);
	return nanoseconds_of(now);
}
