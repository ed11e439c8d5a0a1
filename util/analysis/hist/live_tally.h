/*
 * A tally of a recording that never ends. Old samples fade, so that it follows the present and its
 * size has a bound. Nothing here may be called while workers scan.
 */
#pragma once

#include "util/analysis/hist/hist.h"

/* Set the profile in a zeroed one, and ask for a histogram before the scan. */
struct live_tally {
	struct profile *profile;
	struct tally tally;
	struct visitor counter; /* gets the samples; changes with each histogram */
	struct arena arena;
	uint64_t draws;
};

/*
 * A finished histogram of the samples so far. Only keys and filters may differ between calls. One
 * that needs more of each sample than was kept starts the tally afresh.
 */
struct error *live_tally_hist(struct live_tally *live, const struct hist_options *options,
			      struct hist **ret);
/* The samples and the period of an event, for each value of a facet of "symbol" or "type". */
struct keymap live_tally_counts(struct live_tally *live, const struct facet *facet, uint32_t event);
/* Keeps that fraction of the samples. */
void live_tally_decay(struct live_tally *live, double kept);
/* Whether its counts name layouts or point into binaries, as those of data addresses do. */
bool live_tally_pins_machine(const struct live_tally *live);
/* Forgets the samples, and all that it knew of the machine. */
struct error *live_tally_unpin(struct live_tally *live);
void live_tally_release(struct live_tally *live);
