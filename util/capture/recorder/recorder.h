/*
 * A recording in progress, as its parts see it. A part adds one ability (AUX areas, unwinding,
 * another stream of data) through a table of hooks. It embeds a struct recorder_part first.
 */
#pragma once

#include "util/capture/open/rings.h"
#include "util/capture/record_options.h"
#include "util/data/writer.h"

struct recorder {
	const struct record_options *options;
	const struct target *target;
	struct event_specs *specs;
	/* The event that brings mmap, comm and task records; set after configure(). */
	size_t tracking;

	/* configure() may change these. */
	bool dummy_tracking; /* track with an added dummy event; always so beside an AUX event */
	bool switch_events;
	size_t ring_pages;	 /* the size to try first, unless -m gave one */
	bool cache_all_binaries; /* sample records do not show every binary that is used */

	struct counters *counters; /* these two from refit() on */
	ring_vec rings;
	/*
	 * The file's events, from prepare() on: one for each of `specs`, as opened. That hook may
	 * edit the attrs, and push events of its own, which the recorder frees.
	 */
	event_vec events;
	bool sampling; /* the events are enabled, or will be by the command's exec */
};

struct recorder_part {
	const struct recorder_hooks *hooks;
};

/*
 * In the order of their calls, all on the recorder's thread. Any may be null. An error ends the
 * recording before the command runs.
 */
struct recorder_hooks {
	/* The options are in the attrs, and nothing is open. May edit `specs`, and add to them. */
	struct error *(*configure)(struct recorder_part *part, struct recorder *recorder);
	/* The rings are mapped. True if it edited the attrs to suit: all is then opened again. */
	bool (*refit)(struct recorder_part *part, struct recorder *recorder);
	/* The rings are final, and the header is not yet written. The place to map AUX areas. */
	struct error *(*prepare)(struct recorder_part *part, struct recorder *recorder);
	/* Writes the first records. The events are still disabled, and the command is held. */
	struct error *(*start)(struct recorder_part *part, struct recorder *recorder);

	/* Is shown each drained record that is not a sample. */
	void (*inspect)(struct recorder_part *part, const struct ring *ring, const uint8_t *record);
	/*
	 * At most one part has these two. It is given whole records (drained ones, and those made
	 * from /proc, whose time is 0) and the end of each round, in place of the file. It copies
	 * them, and hands on its own with recorder_write() and recorder_end_round().
	 */
	void (*take)(struct recorder_part *part, const uint8_t *records, size_t size);
	void (*take_round)(struct recorder_part *part);
	/* At least every 100 ms, after the rings and before the round's end. Must not block. */
	void (*pass)(struct recorder_part *part, struct recorder *recorder);

	/* Writes what it still holds, ends its threads, and unmaps what it mapped. */
	void (*finish)(struct recorder_part *part, struct recorder *recorder);
	/* Appends ", words" to the closing line. */
	void (*describe)(const struct recorder_part *part, struct text *line);
	/* Always called, before the rings are unmapped. */
	void (*destroy)(struct recorder_part *part);
};

/*
 * Output, from any thread, from start() until finish() returns. `records` are whole. After a
 * failed write the recorder stops and reports it; meanwhile these do nothing.
 */
void recorder_write(struct recorder *recorder, const void *records, size_t size);
void recorder_write_trace(struct recorder *recorder, const struct trace_header *header,
			  const struct iovec *pieces, size_t count);
void recorder_end_round(struct recorder *recorder);
/* Counts samples that a part had to drop, and notes them in the file. */
void recorder_add_lost(struct recorder *recorder, uint64_t samples);
