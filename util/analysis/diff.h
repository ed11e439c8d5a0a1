/* Two recordings side by side, from a histogram with by_name and inputs_apart. */
#pragma once

#include "util/analysis/hist/hist.h"

enum diff_side {
	DIFF_OLD,
	DIFF_NEW,
	DIFF_SIDES,
};

struct diff_change {
	struct hist_counts counts[DIFF_SIDES];
	double share[DIFF_SIDES];
	/* Chance alone would give so large a change more than one time in twenty. */
	bool share_is_noise, cost_is_noise;
};

struct diff_row {
	const struct hist_row *row; /* of either side, for its cells */
	struct diff_change change;
};

struct diff_table {
	const struct hist_event *events[DIFF_SIDES];
	bool same_unit; /* the periods can be compared, and not only the shares */
	struct diff_change total;
	VEC(struct diff_row) rows; /* the largest change in share first */
};

struct diff {
	const struct hist *hist;
	VEC(struct diff_table) tables;
};

/* Adds one recording to the histogram. Each note on its gaps says which side it is about. */
struct error *diff_add_side(struct hist *hist, struct profile *profile, enum diff_side side);

/* Events are paired by name, without modifiers; two lone events are paired whatever they are. */
struct error *diff_find(struct diff *diff, const struct hist *hist);
void diff_release(struct diff *diff);

/* The change in cost, in percent of the old. Infinite for a row that is new. */
double diff_growth(const struct diff_change *change);
