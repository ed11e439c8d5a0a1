/* A table as a hierarchy: a sum for each value of the first key, split by the next, and so on. */
#pragma once

#include "util/view/hist/style.h"

/* At the last key `row` is one of the histogram's; above, it is a sum that lasts for the call. */
typedef void level_fn(void *context, const struct hist_row *row, uint32_t depth);

/* Visits the sums of at least `percent_limit`: the largest first, and each before its parts. */
void hist_levels_visit(const struct hist *hist, const struct hist_table *table, const u32_vec *keys,
		       double percent_limit, level_fn *visit, void *context);
