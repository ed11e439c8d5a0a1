/* What the parts of the reader share. Everything else uses util/data/recording.h. */
#pragma once

#include "util/base/keymap.h"
#include "util/base/text.h"
#include "util/data/read/source.h"

enum {

	PIPE_HEADER_SIZE = 16,
	MOST_EVENTS = 1 << 16,
	MOST_IDS = 1 << 24,
};

/* Finds the event of a record. All events put their ids where the first does. */
struct catalog {
	event_vec events;	  /* not owned */
	struct keymap ids;	  /* to an index in `events` */
	uint32_t sample_id_at;	  /* from the record's start; 0 if there is none */
	uint32_t trailer_id_back; /* from the record's end; 0 if there is none */
	uint32_t sample_time_at;  /* 0 unless all events agree */
};

void catalog_add(struct catalog *catalog, struct event *event);
void catalog_add_id(struct catalog *catalog, uint64_t id, uint32_t index);
void catalog_release(struct catalog *catalog);
/* `swap` says that the record's body still has the other byte order. null for an unknown id. */
const struct event *catalog_sample_event(const struct catalog *catalog, const uint8_t *record,
					 bool swap);
/* The first event if the id is unknown. */
const struct event *catalog_trailer_event(const struct catalog *catalog, const uint8_t *record,
					  bool swap);
void catalog_trailer(const struct catalog *catalog, const uint8_t *record,
		     struct record_trailer *ret);

static inline uint32_t sample_time_offset(const struct event *event)
{
	return 8 + fields_size(event->attr.sample_type &
			       (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID));
}

/* A record that describes the recording, kept until recording_settle(). */
struct metadata {
	uint32_t type;
	uint16_t misc;
	struct text body;
};

/* How far the walk has come. */
struct walk_state {
	size_t source;
	uint64_t position;
	uint64_t latest, latest_at_round, settled;
	uint64_t metadata;
	bool ended;
};

struct reader {
	VEC(struct source) sources;
	struct storage_pool pool;
	/* Workers use the settled catalog, while the walk adds a pipe's new events to its own. */
	struct catalog settled, walked;
	VEC(struct metadata) metadata;
	uint64_t metadata_taken; /* a second pass skips this many */
	struct text split;	 /* the pieces so far of a large record of simpleperf's */
	bool opening;		 /* stop before the first record that needs the events */
	VEC(struct chunk *) opening_chunks;
	size_t opening_given;
	bool named_from_formats;
	struct walk_state progress;
	const char *unfinished; /* why the header does not match the data, or null */
};

/* Reads an attr that takes `size` bytes, and adds its event to the walk's catalog. */
struct error *reader_add_event(struct reader *reader, struct cursor attr, struct cursor ids);
/* Takes note of a record, if it describes the recording. Gives null, or the cause of damage. */
const char *reader_keep_metadata(struct recording *recording, const uint8_t *record,
				 struct cursor body);
/* Walks the records that come before the first of the kernel's. */
struct error *reader_read_opening(struct recording *recording);
void reader_drop_opening(struct reader *reader);

/* Each takes a source that is at its start. */
struct error *file_header_read(struct recording *recording, struct source *source);
struct error *raw_trace_wrap(struct recording *recording, struct source *source);

/* Parses one section. A malformed one is marked so, and otherwise ignored. */
void feature_parse(struct recording *recording, uint64_t feature, struct cursor section);
/* The body of a build-id record, or of an entry in that feature. */
bool build_id_parse(struct features *features, uint16_t misc, struct cursor body);

/* Each puts bytes of the other byte order into the host's. */
void swap_header(uint8_t *record);
void swap_body(const struct catalog *catalog, uint8_t *record);
void swap_attr(uint8_t *attr, size_t size);
