/* The streamed form of perf.data, whose header is a run of records. */
#pragma once

#include "util/base/error.h"
#include "util/base/text.h"
#include "util/data/event.h"
#include "util/data/features.h"

/* Appends everything that comes before the data. */
struct error *put_pipe_header(struct text *out, const event_vec *events,
			      const struct features *features);
