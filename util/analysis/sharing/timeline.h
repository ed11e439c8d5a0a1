/*
 * Who touched what when, by a timer's samples. A timer cannot see a line move, so contention is
 * inferred: from other threads that were running on other CPUs, and touching the line too.
 */
#pragma once

#include "util/analysis/sharing/spots.h"

/* One sample. */
struct tick {
	uint64_t time, period;
	uint32_t tid, cpu;
};

enum touch_role {
	TOUCH_BLAMED,	/* the sample's time is this access's */
	TOUCH_BORROWED, /* the same, with an address that its instruction had at another time */
	TOUCH_NEAR,	/* it happens within a few instructions of the sample */
	TOUCH_FAR,	/* it happens once the sampled loop ends, which may be much later */
};

struct touch {
	uint64_t time;
	uint32_t spot;
	enum touch_role role;
};

/* A blamed access that overwrote its own address. */
struct lost_touch {
	uint64_t time, period;
	struct place place;
	uint32_t tid;
};

struct timeline {
	VEC(struct tick) ticks;
	VEC(struct touch) touches;
	VEC(struct lost_touch) lost;
	bool periods_are_times;
};

void timeline_release(struct timeline *timeline);

/* Gives lost touches an address where it can, and lists the rest in contention->unresolved. */
void timeline_lend_addresses(struct timeline *timeline, struct contention *contention);

/* Fills in the costs and meetings of the contention's lines, and the counts of their spots. */
void timeline_weigh(struct timeline *timeline, struct contention *contention);
