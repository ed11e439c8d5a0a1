/*
 * Keeps what a later report needs: it follows which process maps which file, and copies a file to
 * the build-id cache once an address in it is seen. The rings give records out of order, so it
 * never unmaps: the worst result is a needless copy.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/keymap.h"
#include "util/base/text.h"
#include "util/data/features.h"
#include "util/data/record.h"

enum {
	SIGHTING_PAGE_BITS = 12,
};

/* What a stretch of the recording held. */
struct sightings {
	struct text mappings;	       /* MMAP2 records of user code */
	VEC(uint64_t) mapping_times;   /* one for each */
	VEC(struct task_record) forks; /* of processes */
	struct keymap pages;	       /* the pid and page of sampled user addresses */
	bool kernel;		       /* an address was the kernel's */
};

#define SIGHTINGS ((struct sightings){ .pages = KEYMAP(2, 0) })

void sightings_release(struct sightings *sightings);

typedef VEC(struct named_build_id) named_build_id_vec;

struct keeper;

/*
 * Without `copy` it only finds build ids. With `all`, a mapping is as good as a sample. Times are
 * by the clock of `event`.
 */
struct keeper *keeper_create(bool copy, bool all, const struct perf_event_attr *event);
void keeper_destroy(struct keeper *keeper);
/* Empties `sightings`, and appends the binaries that they are the first to use. */
void keeper_digest(struct keeper *keeper, struct sightings *sightings, named_build_id_vec *found);
/* Copies the JIT maps of containers, which grow to the end. Gives the first failure of any copy. */
struct error *keeper_finish(struct keeper *keeper);
