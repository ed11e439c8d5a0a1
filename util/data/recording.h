/*
 * Reads a perf.data (a file, a pipe or a directory; compressed or not; in either byte order) as a
 * run of chunks. The reader walks every record header once, on one thread; chunks can then be
 * decoded on any.
 *
 * A record's *moment* orders it: its time in a timed recording, else its position in the stream.
 * Records that have no time in a timed recording have moment 0.
 */
#pragma once

#include "arch/arch.h"
#include "util/base/error.h"
#include "util/data/features.h"
#include "util/data/record.h"
#include "util/data/sample.h"

enum chunk_kind {
	CHUNK_RECORDS, /* whole records, back to back */
	CHUNK_TRACE,   /* one AUXTRACE record, and the trace bytes that follow it. Go by the chunk's
			  size: in a file that was cut short, the record promises more. */
};

/* A record that is not a sample. */
struct side_record {
	uint64_t moment;
	uint32_t at; /* in the chunk's bytes */
};

struct chunk {
	enum chunk_kind kind;
	const uint8_t *bytes;
	size_t size;	   /* about 256 KiB, or what a pipe had ready; a trace can be larger */
	uint64_t position; /* of `bytes`: the file offset in a plain file; unique, and rising */
	uint32_t samples;
	VEC(struct side_record) side;
	/*
	 * The range of its records' moments. In a timed recording only the kernel's records count,
	 * so it can be empty: UINT64_MAX to 0. A trace has 0 and UINT64_MAX.
	 */
	uint64_t first, last;
	/* No later chunk has a kernel record before this moment. 0 until FINISHED_ROUND says so. */
	uint64_t settled;
	struct chunk_storage *storage;
};

/* What the chunks read so far held. */
struct recording_totals {
	uint64_t records[RECORD_TYPES];
	uint64_t unknown_records;
	/* Where an unreadable tail starts, its size and its cause; else 0 and null. */
	uint64_t damage_offset, damage_size;
	const char *damage;
	bool unflushed; /* the file is whole, but perf left the end of its zstd stream unwritten */
};

/* How the recording is stored. */
struct recording_header {
	bool piped;   /* it has a pipe's format, whatever it is read from */
	bool swapped; /* it has the other byte order */
	uint32_t version;
	uint64_t data_offset, data_size;
	int64_t modified; /* in seconds since 1970 */
};

struct recording {
	char *path;	  /* "-" for standard input */
	event_vec events; /* a pipe may add more, in recording_settle() */
	struct features features;
	const struct arch *arch; /* null if perch has no table for it */
	bool timed;		 /* every event has TIME and sample_id_all */
	bool repeatable;	 /* recording_rewind() works */
	struct recording_totals totals;
	struct recording_header header;
	struct reader *reader;
};

/* Reads the header, or a pipe's opening records. `force` accepts another user's file. */
struct error *recording_open(const char *path, bool force, struct recording **ret);
/* The same for a pipe that is already open. Takes over the descriptor. */
struct error *recording_open_fd(int fd, const char *name, struct recording **ret);
/* Free every chunk first. */
void recording_close(struct recording *recording);
DEFINE_DROP(recording, recording_close)

/*
 * The next chunk, or null at the end. Damage ends the run, and is noted in `totals`. Other threads
 * may meanwhile use `events`, `features`, earlier chunks and the const functions below: this call
 * changes none of them.
 */
struct error *recording_next(struct recording *recording, struct chunk **ret);
/* Whether recording_next() would return without waiting for a pipe's writer. */
bool recording_ready(const struct recording *recording);
/* Takes in the events, names and features that chunks read so far brought. No thread may read. */
void recording_settle(struct recording *recording);
/* Starts again from the first chunk, with `totals` at zero. */
struct error *recording_rewind(struct recording *recording);

/* Prints one line if the chunks read so far ended in damage. */
void recording_warn_of_damage(const struct recording *recording);

/* Gives a waiting chunk's pages back to the kernel, where they can be read again on demand. */
void chunk_park(const struct chunk *chunk);
/* The same for all that the reader holds for no chunk. Call it after a pass. */
void recording_park(struct recording *recording);
/* Safe on any thread. */
void chunk_free(struct chunk *chunk);

/* Whether any of its events passes the test. */
static inline bool recording_has(const struct recording *recording,
				 bool (*test)(const struct event *event))
{
	vec_for_each(event, &recording->events)
		if (test(*event))
			return true;
	return false;
}

/* The event of a sample record, or null if its id is unknown. */
const struct event *recording_sample_event(const struct recording *recording,
					   const uint8_t *record);
const struct event *recording_event_by_id(const struct recording *recording, uint64_t id);
void recording_trailer(const struct recording *recording, const uint8_t *record,
		       struct record_trailer *ret);
/* Adds an event whose samples are made while reading. Takes over `name`. */
struct event *recording_add_event(struct recording *recording, const struct perf_event_attr *attr,
				  char *name);
