/* Which sources of memory samples this machine has. */
#pragma once

#include "arch/mem_events.h"
#include "util/base/arena.h"
#include "util/base/vec.h"

/* What this machine has of one source. */
struct mem_offer {
	const struct mem_hardware *hardware; /* null for the timer */
	const char *name, *title;
	const char *obstacle; /* why it cannot be used, with the cure; null if it can */
	bool expected;	      /* this is the kind of machine that could have it */
	const char *events;   /* what it records by default, in the syntax of -e, or null */
};

struct mem_survey {
	VEC(struct mem_offer) offers; /* the best first; the last is the timer */
	const struct mem_offer *best;
	const char *reason; /* why it is the best */
	struct arena arena;
};

#define AUTO_MEM_SURVEY AUTO(mem_survey_release)

void mem_survey_take(struct mem_survey *ret);
void mem_survey_release(struct mem_survey *survey);
