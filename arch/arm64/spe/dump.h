/* SPE data as the text of `report -D`, in perf's layout. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/text.h"

/* A title, then a line for each packet of a trace. */
void spe_dump(struct text *text, const uint8_t *bytes, size_t size);
/* `words` is the body of an AUXTRACE_INFO record, after the type and the reserved field. */
void spe_dump_info(struct text *text, struct cursor words);
