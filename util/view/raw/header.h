/* A recording's header, as `--header` prints it: perf's `#` lines. */
#pragma once

#include "util/base/text.h"
#include "util/data/recording.h"

/* `extended` (-I) adds the features that take many lines. */
void header_print(struct text *text, const struct recording *recording, bool extended);

/* Seconds and six decimals, or nine. */
void text_add_seconds(struct text *text, uint64_t ns, bool nanoseconds);
/* The local date and time of a moment since 1970, to the same precision. */
void text_add_wall_time(struct text *text, uint64_t ns, bool nanoseconds);
