/* What the receiver stores: each note is the raw field of one sample of the event perch:armnn. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/text.h"

#define ARMNN_EVENT_NAME "perch:armnn"
#define ARMNN_OPT_IN                                                                               \
	"the application must set m_EnableProfiling and m_TimelineEnabled in its runtime's "       \
	"m_ProfilingOptions"

/* The numbers are part of the file format. */
enum armnn_note_kind {
	NOTE_RECEIVED = 1,  /* bytes from the client */
	NOTE_SELECTING = 2, /* the counter selection is about to be sent; no bytes */
	NOTE_THREADS = 3,   /* pairs of u32: a tid as the client sees it, and as the samples do */
};

enum armnn_clock {
	ARMNN_CLOCK_RAW,
	ARMNN_CLOCK_MONOTONIC,
	ARMNN_CLOCKS,
};

/* One moment, in nanoseconds. */
struct armnn_clocks {
	uint64_t of[ARMNN_CLOCKS];
	uint64_t sample; /* on the samples' clock; 0 if that could not be read */
};

struct armnn_note {
	enum armnn_note_kind kind;
	uint32_t connection;
	uint32_t pid;		 /* as the samples have it */
	struct armnn_clocks now; /* after the bytes were read */
	struct cursor bytes;
};

void armnn_note_encode(const struct armnn_note *note, struct text *raw);
/* False if it is malformed, or of a later version. */
bool armnn_note_decode(struct cursor raw, struct armnn_note *ret);
