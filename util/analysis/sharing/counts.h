/* What hardware says of a set of memory samples, counted as `perf c2c` counts it. */
#pragma once

#include <stdint.h>

/* Loads that another CPU's cache served. */
enum transfer {
	TRANSFER_REMOTE_HITM,
	TRANSFER_LOCAL_HITM,
	TRANSFER_REMOTE_PEER,
	TRANSFER_LOCAL_PEER,
	TRANSFER_NONE, /* any other load */
	TRANSFER_KINDS,
};

struct memory_counts {
	uint64_t records, locked, blocked_by_data, blocked_by_address, unmapped, unparsed;
	uint64_t loads, load_uncached, load_io, load_miss, load_no_address;
	uint64_t fill_buffer_hits, l1_hits, l2_hits, llc_hits, remote_hits;
	uint64_t local_dram, remote_dram, exclusive, shared;
	uint64_t transfers[TRANSFER_NONE]; /* one load can be both a HITM and a peer hit */
	uint64_t stores, store_uncached, store_no_address, store_l1_hits, store_l1_misses;
	uint64_t store_no_level;
	/* Of loads, each under the first kind that fits it. */
	struct latency {
		uint64_t loads, cycles;
	} latencies[TRANSFER_KINDS];
};

/* Samples that have one data source. */
struct like_samples {
	uint64_t data_src;
	uint64_t count, cycles;
	bool no_address, unmapped;
};

void memory_counts_add(struct memory_counts *counts, const struct like_samples *samples);

/* A bit for each kind of transfer that a sample with an address is. */
unsigned int transfers_of(uint64_t data_src);

static inline uint64_t memory_counts_hitm(const struct memory_counts *counts)
{
	return counts->transfers[TRANSFER_LOCAL_HITM] + counts->transfers[TRANSFER_REMOTE_HITM];
}

static inline uint64_t memory_counts_peer(const struct memory_counts *counts)
{
	return counts->transfers[TRANSFER_LOCAL_PEER] + counts->transfers[TRANSFER_REMOTE_PEER];
}
