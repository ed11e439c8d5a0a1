/* The description of its tracepoints that a recording carries. */
#pragma once

#include "util/base/error.h"
#include "util/base/text.h"
#include "util/data/event.h"

/* Appends HEADER_TRACING_DATA for the tracepoints among the events; nothing if there are none. */
struct error *put_tracing_section(struct text *out, const event_vec *events);
