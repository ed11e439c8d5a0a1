/* A sample's call stack, from its call chain, its deferred chain, LBR or its saved stack. */
#pragma once

#include "util/data/chain.h"
#include "util/profile/scan.h"

struct frame {
	uint64_t address; /* as recorded or unwound */
	uint16_t mode;	  /* PERF_RECORD_MISC_USER, _KERNEL and so on */
	bool is_return;	  /* the call is just before the address */
};

/* Innermost frame first. */
struct stack {
	const struct frame *frames;
	uint32_t depth;
	enum stack_cut cut; /* not 0 if it is known to stop short of the thread's first frame */
};

/* One for each worker: it holds the unwinder's caches. */
struct stack_reader;

struct stack_reader *stack_reader_create(void);
void stack_reader_destroy(struct stack_reader *reader);

bool event_has_stacks(const struct event *event);
bool recording_has_stacks(const struct recording *recording);

/* Valid until the next call. The depth is 0 if the sample has no stack. */
struct stack stack_read(struct stack_reader *reader, struct scanner *scanner,
			const struct sample *sample, uint32_t max_depth);

/* The cause and its cure, for a report's footer. */
const char *stack_cut_advice(enum stack_cut cut);
