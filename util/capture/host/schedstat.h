/* The scheduler's domains, from the text of /proc/schedstat. */
#pragma once

#include "util/data/features.h"

/*
 * Sets CPU_DOMAIN_INFO, unless the text is in an unknown layout or does not agree with the CPU
 * counts that `features` has: readers take the number of entries from those.
 */
void schedstat_parse(const char *text, struct features *features);
