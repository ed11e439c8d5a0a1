/*
 * Gives a recording's formats to libtraceevent. The library trusts them, and a damaged one can
 * crash it while it parses or prints. So each format is first tried in a child process.
 */
#pragma once

#include <event-parse.h>

#include "util/data/event.h"
#include "util/data/trace/tracing_data.h"

enum {
	/* The library also trusts a record's 16-bit offsets and lengths: give it this much room. */
	TRACE_RECORD_ROOM = 3 << 16,
};

/* How much of a format the library can take. */
enum format_trust {
	TRUST_WHOLE,
	TRUST_FIELDS, /* not its print format */
	TRUST_NOTHING,
};

typedef VEC(uint8_t) trust_vec;

/* Appends an enum format_trust for each event. */
void trace_formats_vet(const struct tracing_data *data, const event_vec *events, trust_vec *ret);

struct tep_handle *trace_formats_handle(const struct tracing_data *data);
/* NULL if the event has no usable format. */
struct tep_event *trace_formats_load(struct tep_handle *tep, const struct tracing_data *data,
				     const struct event *event, enum format_trust trust);
