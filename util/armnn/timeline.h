/* What the timeline messages add up to: which layer ran when, on which thread, in which inference.
 */
#pragma once

#include "util/armnn/messages.h"

constexpr uint32_t ARMNN_NONE = UINT32_MAX;

struct armnn_layer {
	const char *name, *backend; /* null if they were not sent */
	uint32_t network;
};

/* An inference, or one layer's part in it. */
struct armnn_span {
	uint64_t start, end;
	uint32_t tid;
	uint32_t network;
	uint32_t inference; /* counted from 1 within its network, by start time */
	uint32_t layer;	    /* ARMNN_NONE for an inference itself, or if the layer is not known */
};

typedef VEC(struct armnn_span) armnn_span_vec;

/* Anything that is not known is ARMNN_NONE. */
struct armnn_timeline {
	uint32_t networks;
	VEC(struct armnn_layer) layers;
	armnn_span_vec inferences, executions; /* the whole ones, by start time */
	uint64_t open_inferences;	       /* whose start or end is missing */
	bool paired_by_order; /* a replay left it open which workload is which layer's */
};

/* The strings are those of `messages`. */
void armnn_timeline_build(struct armnn_timeline *timeline, const struct armnn_messages *messages);
void armnn_timeline_release(struct armnn_timeline *timeline);
