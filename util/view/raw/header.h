/* A recording's header, as `--header` prints it: perf's `#` lines. */
#pragma once

#include "util/base/text.h"
#include "util/data/recording.h"

/* `extended` (-I) adds the features that take many lines. */
void header_print(struct text *text, const struct recording *recording, bool extended);
