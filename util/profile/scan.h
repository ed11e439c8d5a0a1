/*
 * The parallel scan. Workers take chunks and hand each sample to a visitor, in no useful order:
 * a visitor counts into one table per worker, and merges them afterwards. Every source of samples
 * looks the same from here.
 */
#pragma once

#include "util/base/workers.h"
#include "util/profile/profile.h"

/* Where an address leads. Two words, so that it can be part of a key. */
struct place {
	uint64_t offset; /* in the binary; the address itself for DSO_UNKNOWN */
	uint32_t dso;
	uint8_t mode;	       /* PERF_RECORD_MISC_USER, _KERNEL and so on */
	bool is_return;	       /* a caller's frame: `offset` is inside the call, 1 before the return
				  address */
	uint16_t inline_level; /* 0 for the function, 1 for the innermost call inlined in it, and so
				  on */
};

enum {
	PLACE_WORDS = 2,
};

static inline void place_pack(struct place place, uint64_t *words)
{
	static_assert(sizeof(place) == PLACE_WORDS * sizeof(*words), "a place has no padding");
	memcpy(words, &place, sizeof(place));
}

static inline struct place place_unpack(const uint64_t *words)
{
	struct place place;
	memcpy(&place, words, sizeof(place));
	return place;
}

/* One worker's view of the sample in hand. */
struct scanner {
	struct profile *profile;
	unsigned int worker;	 /* below workers_count() */
	const struct task *task; /* the sample's thread, at its moment */
	uint64_t moment;
	uint64_t position;     /* unique and rising in the file: breaks ties between moments */
	struct words deferred; /* the user part of a deferred call chain, or empty */
	bool excluded;	       /* by --pid or --tid; only for a visitor that wants_excluded */
	struct access_reader *accesses; /* access.h */
	struct scanner_state *state;
};

/* What the sample's task had mapped at an address, or null. Valid during the visit. */
const struct mapping *scanner_mapping(struct scanner *scanner, uint64_t address, unsigned int mode);
struct place scanner_place(struct scanner *scanner, uint64_t address, unsigned int mode);

/* For an address that has no mode of its own, such as a branch's end. */
unsigned int scanner_mode_of(struct scanner *scanner, uint64_t address);

struct visitor {
	void *context;
	/* Called on a worker. */
	void (*sample)(void *context, struct scanner *scanner, const struct sample *sample);
	/* Optional: the other records, in their place among the chunk's samples. */
	void (*record)(void *context, struct scanner *scanner, const uint8_t *record);
	/*
	 * Optional: called between batches while no worker runs, and last with UINT64_MAX.
	 * Everything with a moment before `horizon` has been visited. An error ends the scan.
	 */
	struct error *(*batch_done)(void *context, uint64_t horizon);
	/* Optional: where batch_done() puts the bytes that it took over. Batches keep that small.
	 */
	const size_t *batch_output;
	bool wants_internal; /* visit only the internal events' samples, unfiltered */
	bool wants_excluded; /* also visit the samples of other threads than those asked for */
	bool wants_symbols; /* load the symbols of binaries that are slow to load beside the scan */
};

/* Warns of damage, and of a recording with no samples, once for each profile. */
struct error *profile_scan(struct profile *profile, const struct visitor *visitor);

/* For a source of samples: finds the task, applies the filters and calls the visitor. */
void scanner_emit(struct scanner *scanner, const struct sample *sample, uint64_t moment,
		  uint64_t position);
