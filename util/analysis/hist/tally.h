/*
 * The per-sample half of a histogram: each worker counts samples under a raw key, which is the
 * event, the stack and the words of each facet. Nothing is named here; hist.h does that.
 */
#pragma once

#include "util/analysis/sort_key.h"
#include "util/base/id_lists.h"
#include "util/profile/address_cache.h"
#include "util/profile/stack.h"

/* The value words of a raw key. Each measure then has a sum and a count. */
enum tally_value {
	TALLY_SAMPLES,
	TALLY_PERIOD,
	TALLY_MEASURES,
};

struct tally_facet {
	const struct facet *facet;
	struct key_context context;
	uint32_t at; /* in the raw key */
};

/* The stacks of the pending samples. Their new frames are looked up together. */
struct pending_stacks {
	u32_vec items; /* an id, or PENDING_FRAME and an index in `places` */
	u32_vec ends;
	u64_vec places;			    /* packed */
	VEC(struct cached_address *) slots; /* by place */
	u32_vec ids;			    /* by place */
};

struct tally_worker {
	struct keymap counts; /* the first word is the stack's id above the event's index */
	uint64_t *pending;    /* rows for `counts`, which are added many at a time */
	uint32_t pending_count;
	struct keymap excluded; /* by event: the samples of other threads than those asked for */
	struct keymap frames;	/* packed places */
	struct id_lists stacks; /* the frames, innermost first, then 1 if it is cut and else 0 */
	uint64_t cuts[STACK_CUTS];
	struct stack_reader *reader;
	struct address_cache *cached_frames;
	struct pending_stacks pending_stacks;
	WORKER_PADDING;
};

/* Fill in the first members and add the facets, then call tally_visitor(). */
struct tally {
	struct profile *profile;
	uint32_t max_stack; /* 0 for no stacks */
	bool by_branch;	    /* each branch in a sample counts, with period 1 */
	uint64_t (*weigh)(const struct sample *sample); /* null for the period */
	const struct measure *const *measures;
	uint32_t measure_count;

	VEC(struct tally_facet) facets;
	uint32_t words;
	VEC(struct tally_worker) workers;
	bool sealed;
};

static inline bool tally_facet_is(const struct tally_facet *used, const struct facet *facet,
				  const char *argument)
{
	return used->facet == facet && !strcmp(used->context.argument ?: "", argument ?: "");
}

/* Opens the facet unless it is in use already. */
struct error *tally_add_facet(struct tally *tally, const struct facet *facet, const char *argument);
struct visitor tally_visitor(struct tally *tally);
/* Completes the counts. No worker may be running. */
void tally_settle(struct tally *tally);
/* Ends the counting for good. A histogram then uses the tables up as it takes them in. */
void tally_seal(struct tally *tally);
void tally_release(struct tally *tally);
