/* arm64 assembly text. */
#pragma once

#include "util/base/text.h"

void arm64_format(const uint8_t *bytes, size_t size, uint64_t address, struct text *text);
/* LSE, SVE's accesses and loop control, and pointer authentication; else false, and nothing. */
bool arm64_format_recent(uint32_t word, struct text *text);
