/* Counts in the three layouts of `perf stat`: a table, separated fields, and JSON lines. */
#pragma once

#include "util/base/text.h"
#include "util/capture/stat/counts.h"

struct stat_style {
	const char *separator; /* null for the table */
	bool json;
	bool big_numbers; /* the table writes numbers as the locale does */
	bool intervals;	  /* totals follow intervals */
};

void stat_add_interval_header(const struct counts *counts, const struct stat_style *style,
			      struct text *text);
/* `time` is the interval's end, in nanoseconds. */
void stat_add_interval(const struct counts *counts, uint64_t time, const struct stat_style *style,
		       struct text *text);
/* `subject` is what was counted, as in "'system wide'". */
void stat_add_totals(const struct counts *counts, const char *subject,
		     const struct stat_style *style, struct text *text);
