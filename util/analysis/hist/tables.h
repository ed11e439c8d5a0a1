/* Which table each event of a recording goes into, and the footer. Private to the histogram. */
#pragma once

#include "util/analysis/hist/hist.h"

struct event_slot {
	uint32_t table, event;
};

/* Gives a slot for each event, in an array for the caller to free. */
struct event_slot *hist_add_tables(struct hist *hist, const struct recording *recording);

/* Notes what the recording and its stacks are known to lack. */
void hist_add_losses(struct hist *hist, const struct tally *tally);
