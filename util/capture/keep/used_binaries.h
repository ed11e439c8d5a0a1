/*
 * Works out which binaries a recording's samples touch, and copies them to the build-id cache
 * while their processes still live. The caller's thread only notes addresses; a thread of its own
 * does the rest.
 */
#pragma once

#include "util/base/error.h"
#include "util/data/features.h"
#include "util/data/record.h"
#include "util/data/sample.h"

struct used_binaries_options {
	bool copy;			     /* else only their build ids are found */
	bool all;			     /* every mapped binary counts as used */
	bool kernel_sampled;		     /* with `all`, so does the kernel */
	const struct perf_event_attr *event; /* any that has the recording's clock */
};

struct used_binaries;

/* One thread at a time may call these. */
struct error *used_binaries_start(const struct used_binaries_options *options,
				  struct used_binaries **ret);
void used_binaries_see_sample(struct used_binaries *used, const struct sample *sample);
/* Any record that is not a sample. */
void used_binaries_see_record(struct used_binaries *used, const struct event *event,
			      const uint8_t *record);
/* Hands on what was seen, unless the other thread is busy. Never waits. */
void used_binaries_end_round(struct used_binaries *used);
/* Takes a build id that was found since the last call. It lasts as long as `used`. */
bool used_binaries_next_id(struct used_binaries *used, struct named_build_id *ret);
/* Waits for the copies. Gives the first failure, which leaves the recording itself whole. */
struct error *used_binaries_finish(struct used_binaries *used);
void used_binaries_destroy(struct used_binaries *used);
