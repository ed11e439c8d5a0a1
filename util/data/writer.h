/*
 * Writes a perf.data, as a file or a pipe. A file is whole after every flush, whatever becomes of
 * the writer or the disk afterwards. One thread at a time may use a writer.
 *
 * The order is: writer_open(), writer_start(), then records and flushes, writer_close(). A file
 * has a private name until writer_publish(), so a recording that fails to start replaces nothing.
 * After a failed write, every call that writes fails, and the file stays as it was last flushed.
 */
#pragma once

#include <sys/uio.h>

#include "util/base/error.h"
#include "util/data/event.h"
#include "util/data/features.h"

struct writer_options {
	const char *path;      /* "-" is standard output; it, a FIFO and a device get a pipe */
	int fd;		       /* if `path` is null: a pipe, which the writer takes over */
	int compression;       /* the zstd level, or 0 */
	bool cpu_domain_count; /* HEADER_CPU_DOMAIN_INFO states its number of CPUs */
};

/* The fields of an AUXTRACE record. */
struct trace_header {
	uint64_t offset; /* in the AUX ring's stream */
	uint64_t reference;
	uint32_t ring, tid, cpu;
};

struct writer;

struct error *writer_open(const struct writer_options *options, struct writer **ret);
/* Does not flush. A file that was never published vanishes. */
void writer_close(struct writer *writer);
DEFINE_DROP(writer, writer_close)

/* The bytes written or waiting to be. */
uint64_t writer_size(const struct writer *writer);

/*
 * Writes the header, and keeps neither argument. The events need attr, name, ids, leader, members
 * and group_name. Each attr is stored at the smallest size that holds the fields in use.
 */
struct error *writer_start(struct writer *writer, const event_vec *events,
			   const struct features *features);
/* Flushes, moves the previous output to PATH.old, and gives the file its name. */
struct error *writer_publish(struct writer *writer);

/* Appends records. One may be split between calls, as a ring's wrap splits it. May flush. */
struct error *writer_add(struct writer *writer, const void *records, size_t size);
/* Appends an AUXTRACE record and its bytes, padded to 8. */
struct error *writer_add_trace(struct writer *writer, const struct trace_header *header,
			       const struct iovec *pieces, size_t count);
/* Appends FINISHED_ROUND, if anything was added since the last one. */
struct error *writer_end_round(struct writer *writer);

/* For HEADER_BUILD_ID. A file has it from the next flush on; a pipe, ahead of later records. */
void writer_add_build_id(struct writer *writer, const struct named_build_id *named);
/* For HEADER_SAMPLE_TIME, from the next flush on. */
void writer_set_sample_times(struct writer *writer, uint64_t first, uint64_t last);

/* Writes the whole records that are waiting, and brings the header up to date. */
struct error *writer_flush(struct writer *writer);
