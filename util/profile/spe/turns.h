/* Which thread ran on a CPU at a time, from context-switch records. All zeros is an empty one. */
#pragma once

#include "util/base/keymap.h"
#include "util/data/recording.h"

struct turn {
	uint64_t start; /* it lasts until the next one starts */
	uint32_t pid, tid;
};
typedef VEC(struct turn) turn_vec;

struct turns {
	struct keymap cpus;
	VEC(turn_vec) of_cpu; /* by id in `cpus` */
};

void turns_release(struct turns *turns);
/* Takes SWITCH, SWITCH_CPU_WIDE or ITRACE_START, in order of time. */
void turns_note(struct turns *turns, const uint8_t *record, const struct record_trailer *trailer);

/* A place in one CPU's turns, for times that mostly rise. */
struct turn_cursor {
	const struct turn *turns;
	size_t count;
	size_t started; /* how many had started at the last time that was asked about */
};

struct turn_cursor turns_of_cpu(const struct turns *turns, uint32_t cpu);

/* null if no turn had started. */
static inline const struct turn *turn_at(struct turn_cursor *cursor, uint64_t time)
{
	const struct turn *turns = cursor->turns;
	size_t started = cursor->started;
	if ((started && time < turns[started - 1].start) ||
	    (started < cursor->count && time >= turns[started].start))
		cursor->started = PARTITION_POINT(cursor->count, i, turns[i].start <= time);
	return cursor->started ? &turns[cursor->started - 1] : nullptr;
}
