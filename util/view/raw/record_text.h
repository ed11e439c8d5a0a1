/* Records other than samples, in perf's words, for `script` and for the raw dump. */
#pragma once

#include "util/base/text.h"
#include "util/data/record.h"

/* Appends "PERF_RECORD_COMM: sh:12/12" or the like, and a newline. Some take several lines. */
void text_add_record(struct text *text, const uint8_t *record);
