/* The samples of each event at each sampled instruction. */
#pragma once

#include "util/analysis/data_types/attribution.h"

/* A key is a value of facet_access, then the event's index. */
enum {
	ACCESS_EVENT_WORD = ACCESS_WORDS,
	ACCESS_KEY_WORDS,
};

enum count_word {
	COUNT_SAMPLES,
	COUNT_PERIOD,
	COUNT_WORDS,
};

#define ACCESS_COUNTS KEYMAP(ACCESS_KEY_WORDS, COUNT_WORDS)

/* Scans the recording. */
struct error *count_accesses(struct profile *profile, struct keymap *counts);
