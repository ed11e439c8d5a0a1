/* The entries of a sample's branch stack, most recent first. */
#pragma once

#include "util/data/sample.h"

enum {
	BRANCH_WORDS = 3,
};

struct branch {
	uint64_t from, to;
	bool mispredicted, predicted, in_transaction, aborted;
	uint16_t cycles;
	const char *kind;	 /* perf's name, such as "COND"; "" if it was not recorded */
	const char *speculation; /* likewise, or null */
};

static inline uint32_t branch_count(const struct sample *sample)
{
	return sample->branches.count / BRANCH_WORDS;
}

static inline uint64_t branch_from(const struct sample *sample, uint32_t index)
{
	return words_get(sample->branches, (size_t)index * BRANCH_WORDS);
}

static inline uint64_t branch_to(const struct sample *sample, uint32_t index)
{
	return words_get(sample->branches, (size_t)index * BRANCH_WORDS + 1);
}

struct branch branch_at(const struct sample *sample, uint32_t index);
