/* The ratio that stands beside a count: a rate, or a share of a related event. */
#pragma once

#include "util/capture/stat/counts.h"

struct metric {
	const char *unit; /* null if there is no metric */
	double value;
	int decimals;
	bool percent;
};

struct metric metric_of(const struct counts *counts, size_t event, size_t place);
