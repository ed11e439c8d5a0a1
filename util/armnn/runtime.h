/* Everything that one connection said. Add its notes in order, then finish it. */
#pragma once

#include "util/armnn/counters.h"
#include "util/armnn/metadata.h"
#include "util/armnn/note.h"
#include "util/armnn/timeline.h"

struct armnn_runtime {
	uint32_t pid;
	bool has_metadata;
	struct armnn_metadata metadata;
	struct armnn_counters counters;
	struct armnn_messages messages;
	uint32_t period; /* of captures, in microseconds, as the client confirmed it */
	uint64_t packets[ARMNN_KINDS]; /* in the order of armnn_kinds */
	uint64_t malformed;	       /* packets */

	/* Once finished. If `joinable`, spans and captures have the samples' clock and tids. */
	struct armnn_timeline timeline;
	bool clock_fits[ARMNN_CLOCKS]; /* the client's times agree with the receiver's readings */
	enum armnn_clock clock;
	uint64_t clocks_apart; /* in nanoseconds, at the start */
	bool joinable;

	struct armnn_framer framer;
	VEC(struct armnn_clocks) readings;
	struct armnn_clocks selected;
	bool captured;
	struct keymap threads;
	struct arena arena;
};

void armnn_runtime_init(struct armnn_runtime *runtime, uint32_t pid);
void armnn_runtime_add(struct armnn_runtime *runtime, const struct armnn_note *note);
void armnn_runtime_finish(struct armnn_runtime *runtime);
void armnn_runtime_release(struct armnn_runtime *runtime);

/* Appends a line for each thing that is known to be missing or in doubt. */
void armnn_runtime_describe_gaps(const struct armnn_runtime *runtime, struct text *lines);
/* Which clock the client uses, in words. */
void armnn_runtime_describe_clock(const struct armnn_runtime *runtime, struct text *text);
