/*
 * Turns a recording's chunks into batches that can be scanned in any order. It applies side-band
 * records in time order, and holds a chunk back until all that came before its samples is applied:
 * one FINISHED_ROUND late, or to the end in a recording without rounds.
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/sort.h"
#include "util/profile/filter.h"

struct parcel {
	struct chunk *chunk;
	u64_vec growth;	   /* counters.h */
	uint64_t floor;	   /* a record that claims to be earlier came late, and counts as of then */
	uint64_t earliest; /* its place in line */
};

typedef VEC(struct parcel) parcel_vec;

struct feed {
	struct profile *profile;
	struct filter filter;

	parcel_vec fresh;   /* read, and not yet looked at */
	parcel_vec waiting; /* a heap: with the earliest first, ordered output holds the least */
	size_t waiting_bytes, resident_bytes;
	parcel_vec kept; /* every chunk of a pipe, if `keep` */
	struct error *read_error;
	bool ended, keep;
	bool used;    /* a scan has begun */
	bool indexed; /* the machine is complete */
	bool begun;   /* the records that describe the recording are over */
	bool warned;

	VEC(struct ranked) side_band; /* moment and record, not yet applied */
	uint64_t settled;
	const uint8_t *time_conv; /* a copy, for a trace that is announced after it */
	uint64_t lost_records, lost_samples;
	struct keymap last_values;     /* counters.h */
	struct keymap deferred_chains; /* from a tid and a cookie to addresses and their count */
	struct arena arena;
};

/* Reads as far as the first sample. */
struct error *feed_create(struct profile *profile);
void feed_destroy(struct feed *feed);

/* Prepares for a scan from the start. */
struct error *feed_start(struct feed *feed);
/* Reads about `bytes` more, and gives how much. Workers may be scanning a batch meanwhile. */
size_t feed_read(struct feed *feed, size_t bytes);
/* Takes in what was read. No worker may be running. */
struct error *feed_settle(struct feed *feed);
/* Moves about `bytes` of chunks that are ready to `batch`, and gives their size. */
size_t feed_take(struct feed *feed, size_t bytes, unsigned int workers, parcel_vec *batch);
/* Whether the next chunk in line can be taken with no more reading. */
bool feed_has_ready(const struct feed *feed);
/* Ends the use of a batch's parcel, on any thread. */
void feed_return(const struct feed *feed, struct parcel *parcel);
/* Nothing that has not been taken is earlier than this. */
uint64_t feed_horizon(const struct feed *feed);

/* The user part of a sample's call chain, if it came in a record of its own. */
struct words feed_deferred_chain(const struct feed *feed, const struct sample *sample);
