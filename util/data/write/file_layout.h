/*
 * The seekable form of perf.data, kept whole as it grows:
 *
 *	header | ids | attrs | fixed sections | data | table of sections | changing sections
 *
 * Readers look for the table right after the data, so each append writes over it and puts a new
 * one further on.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/text.h"
#include "util/data/event.h"
#include "util/data/features.h"

struct file_section {
	uint64_t offset, size;
};

struct file_layout {
	int fd;
	struct file_section data;
	size_t tail_size;			 /* the table and the changing sections */
	struct file_section fixed[FEATURE_BITS]; /* the offset is 0 if absent */
};

/* Writes everything before the data. */
struct error *file_layout_start(struct file_layout *file, int fd, const event_vec *events,
				const struct features *fixed);
/*
 * Appends whole records, and stores the sections of `changing`, which replace any fixed ones. If
 * there is no room, the file stays as it was. Uses the buffer after the records' end.
 */
struct error *file_layout_append(struct file_layout *file, struct text *records,
				 const struct features *changing);
