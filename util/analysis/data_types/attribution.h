/* Gives samples their data types, once for each distinct instruction. */
#pragma once

#include "util/analysis/sort_key.h"
#include "util/binary/types/types.h"

/* The sampled place, then whether the cost belongs to the instruction before it. */
extern const struct facet facet_access;

enum {
	ACCESS_WORDS = PLACE_WORDS + 1,
};

struct attribution {
	struct place place; /* of the instruction that cost the time; else the sampled one */
	struct typed_access access;
};

/* For one value of facet_access. May be called on any thread. */
struct attribution attribute_value(const struct profile *profile, const uint64_t *value);
/*
 * The same in parallel, for every key of a map whose keys start with such a value. Gives an array
 * by id, to be freed.
 */
struct attribution *attribute_values(const struct profile *profile, const struct keymap *values);
