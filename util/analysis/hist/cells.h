/* From a facet's distinct values to a column's cells. Private to the histogram. */
#pragma once

#include "util/analysis/hist/hist.h"

/* The values that share a row, numbered from 0. */
struct value_groups {
	uint32_t *of_value;
	u32_vec first_value; /* of each group */
};

void value_groups_find(struct value_groups *groups, const struct sort_key *key,
		       const struct key_context *context, const struct keymap *values);
void value_groups_release(struct value_groups *groups);

/*
 * Names the groups of `values`, which may be a prefix of those that were grouped. Gives each
 * value's cell, in an array for the caller to free.
 */
uint32_t *hist_add_cells(struct hist *hist, struct hist_column *column,
			 const struct key_context *context, const struct keymap *values,
			 const struct value_groups *groups);
uint32_t hist_add_cell(struct hist *hist, struct hist_column *column, const char *text,
		       const uint64_t *value);
