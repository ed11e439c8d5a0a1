/*
 * The distinct samples of a pprof file, in an order that does not depend on the workers. Its
 * locations are instructions, which a histogram's cells no longer tell apart, so these come from
 * the tally that a histogram would be made of.
 */
#pragma once

#include "util/view/export/chains.h"
#include "util/view/export/export.h"

/* The words that say whose a sample is. The last is the most significant. */
enum owner_word {
	OWNER_LAYER, /* a value of the key "layer" */
	OWNER_COMM,
	OWNER_THREAD, /* the pid above the tid */
	OWNER_EVENT,
	OWNER_WORDS,
};

/* A sample as a chain: these items, then its places, innermost first. */
enum sample_item {
	ITEM_OWNER,
	ITEM_ACCESS, /* twice the sampled place, plus 1 if the cost is the instruction's before */
	ITEM_STACK,
};

struct pprof_samples {
	struct chains chains;
	struct keymap owners, places; /* only their keys can be read */
	bool has_cuts;		      /* the id after the last place stands for lost frames */
	const struct sort_key *layer; /* null without Arm NN */
	struct key_context layer_context;
};

/* Scans the recording. Release the samples even if this fails. */
struct error *pprof_samples_find(struct pprof_samples *samples, struct profile *profile,
				 const struct export_options *options);
void pprof_samples_release(struct pprof_samples *samples);
