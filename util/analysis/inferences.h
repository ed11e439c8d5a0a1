/* How long a runtime's inferences and layers took, in nanoseconds, for each network. */
#pragma once

#include "util/armnn/timeline.h"

struct layer_times {
	uint32_t layer; /* or ARMNN_NONE */
	uint64_t runs, total, least, most;
	double share; /* in percent, of the time in the network's inferences */
};

struct network_times {
	uint32_t network; /* or ARMNN_NONE */
	uint64_t inferences, total;
	uint64_t first, median, p99, most; /* by nearest rank */
	VEC(struct layer_times) layers;	   /* the slowest first */
};

struct inference_times {
	struct network_times *at;
	size_t len, cap;
};

void inference_times_find(struct inference_times *times, const struct armnn_timeline *timeline);
void inference_times_release(struct inference_times *times);
