/* Times and bytes from a recording, as text. */
#pragma once

#include <time.h>

#include "util/base/text.h"

/* Seconds and six decimals, or nine. */
void text_add_seconds(struct text *text, uint64_t ns, bool nanoseconds);
/* The local date and time of a moment since 1970, to the same precision. */
void text_add_wall_time(struct text *text, uint64_t ns, bool nanoseconds);
/* In local time: "2024-05-17 09:30:00", or else as ctime() has it. */
void text_add_date(struct text *text, time_t seconds, bool iso);

void text_add_hex_bytes(struct text *text, const uint8_t *bytes, size_t size,
			const char *before_each);
