/* One worker's part of the scan: from a chunk to calls of the visitor. Private to the scan. */
#pragma once

#include "util/profile/feed.h"
#include "util/profile/scan.h"

enum {
	CACHED_TASKS = 64,
	CACHED_MAPPINGS = 512,
	INDEXED_LAYOUTS = 31,
};

struct cached_task {
	uint64_t ids; /* the sample's pid and tid */
	struct task task;
};

struct cached_mapping {
	uint64_t start, length;
	const struct mapping *mapping;
	layout_id layout;
};

struct scanner_state {
	struct scanner scanner;
	const struct visitor *visitor;
	const struct filter *filter; /* null if it lets everything through */
	uint64_t samples, malformed;
	uint32_t unloadings; /* the machine's, when the access reader was last emptied */
	bool saw_kernel;
	bool passed; /* a sample has passed the filter */
	struct cached_task tasks[CACHED_TASKS];
	struct cached_mapping mappings[CACHED_MAPPINGS];
	struct layout_index indexes[INDEXED_LAYOUTS];
};

void scanner_init(struct scanner_state *state, struct profile *profile, unsigned int worker,
		  const struct visitor *visitor);
void scanner_release(struct scanner_state *state);
/* Call after the machine has changed. */
void scanner_forget(struct scanner_state *state);
void scanner_run(struct scanner_state *state, const struct parcel *parcel);
