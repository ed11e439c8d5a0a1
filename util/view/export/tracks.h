/*
 * Writes events in the Trace Event format, given samples and spans in time order. A thread's
 * stacks become nested slices, which go on for as long as its next samples have the same frames.
 */
#pragma once

#include "util/base/text.h"
#include "util/profile/machine.h"

struct tracks {
	VEC(struct track) list;
	struct keymap ids; /* by pid and tid */
	bool started;
};

#define NO_TRACKS ((struct tracks){ .ids = KEYMAP(1, 0) })

/* When and where something happened. */
struct track_spot {
	uint64_t time;
	uint32_t pid, tid;
};

/* An event's further members as JSON, with a comma before each. They outlast the tracks. */
struct track_frame {
	const char *members;
	size_t size;
};

/* `frames` go from the outermost in. */
void tracks_add_stack(struct tracks *tracks, struct track_spot spot, uint64_t duration,
		      const struct track_frame *frames, size_t depth, struct text *out);
/* These two take the same kind of members. No slice crosses either end of a span. */
void tracks_add_span(struct tracks *tracks, struct track_spot spot, uint64_t duration,
		     const char *members, size_t size, struct text *out);
void tracks_add_point(struct tracks *tracks, struct track_spot spot, char phase,
		      const char *members, size_t size, struct text *out);

/* Ends every slice, and names the threads. */
void tracks_finish(struct tracks *tracks, const struct machine *machine, struct text *out);
void tracks_release(struct tracks *tracks);
