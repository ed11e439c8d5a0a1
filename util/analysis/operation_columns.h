/* What reports add for samples that describe one operation: columns, and the vector report. */
#pragma once

#include "util/analysis/hist/hist.h"

struct operation_options {
	const char *columns;
	bool vector;
};

extern const struct option_spec operation_options[];

/*
 * Adds the measures that were asked for. If the user chose no layout (`usual_layout`), a recording
 * of operations gets those that matter most.
 */
struct error *operation_options_resolve(const struct operation_options *options,
					const struct profile *profile, bool usual_layout,
					struct hist_options *hist);
