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
enum format_trust : uint8_t {
	TRUST_WHOLE,
	TRUST_FIELDS, /* not its print format */
	TRUST_NOTHING,
};

typedef VEC(enum format_trust) trust_vec;

/* Appends the trust of each event. */
void trace_formats_vet(const struct tracing_data *data, const event_vec *events, trust_vec *ret);

/* What the library has been given. */
struct trace_formats {
	struct tep_handle *events, *gauges;
};

struct trace_format {
	struct tep_event *event; /* null if the event has no usable format */
	bool printable;		 /* the library has its print format */
	bool needs_check;	 /* some values are not safe to print with: see print_check.h */
	struct tep_event *gauge; /* for that check, or null */
};

struct trace_formats trace_formats_create(const struct tracing_data *data);
void trace_formats_release(struct trace_formats *formats);
struct trace_format trace_formats_load(const struct trace_formats *formats,
				       const struct tracing_data *data, const struct event *event,
				       enum format_trust trust);
/* Appends the record's text to `line`. False, with nothing added, if that would not be safe. */
bool trace_format_print(const struct trace_format *format, struct tep_record *record,
			struct trace_seq *line);
