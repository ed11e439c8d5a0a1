/* top: a histogram of a recording in progress, in the browser or as text. */
#pragma once

#include "util/view/hist/style.h"

struct live_view_options {
	bool browse;
	double delay;	     /* seconds between updates */
	bool zero;	     /* each update shows only the samples since the last */
	uint64_t entries;    /* the most rows of a table in text */
	uint64_t iterations; /* 0 for no limit */
};

/* `fd` is the pipe that the profile reads. Returns when the user quits, or the text is over. */
struct error *live_view_run(struct profile *profile, int fd, const struct hist_options *options,
			    const struct hist_style *style, const struct live_view_options *how);
