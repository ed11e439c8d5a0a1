/* Conditions on an operation, as --where takes them: "load,l1d-miss,!tlb-miss,total_lat>=100". */
#pragma once

#include "arch/operation.h"
#include "util/base/error.h"

/* An operation must meet all of it. */
struct where {
	uint64_t with_events, without_events;
	uint32_t classes, vector_kinds; /* a bit for each that is allowed */
	uint8_t needed_latencies;
	uint64_t least[LATENCY_KINDS], beyond[LATENCY_KINDS];
};

struct error *where_parse(const char *conditions, struct where *ret);
bool where_holds(const struct where *where, const struct operation *op);
