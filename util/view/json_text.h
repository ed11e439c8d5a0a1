/* For JSON that is streamed, and so cannot be built as one tree. */
#pragma once

#include "util/base/text.h"

/* Appends valid UTF-8, such as printable text, as a JSON string. Slow: keep the result. */
void text_add_json(struct text *text, const char *printable);
