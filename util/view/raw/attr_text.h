/* An event's attributes in perf's words: "type = 1 (PERF_TYPE_SOFTWARE), size = 128, ...". */
#pragma once

#include "util/base/text.h"
#include "util/data/event.h"

/* Appends ", NAME = VALUE" for the type, the config and each other field that is not zero. */
void text_add_attr(struct text *text, const struct event *event);
