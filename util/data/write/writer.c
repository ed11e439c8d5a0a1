#include "util/data/writer.h"

#include <errno.h>

#include "util/base/file.h"
#include "util/data/aux_records.h"
#include "util/data/record_build.h"
#include "util/data/write/compressor.h"
#include "util/data/write/file_layout.h"
#include "util/data/write/output.h"
#include "util/data/write/pipe_layout.h"
#include "util/data/write/sections.h"

enum {
	BATCH_SIZE = 256 << 10,	 /* few system calls, and the batch stays in the CPU's cache */
	BATCH_PER_TAIL_BYTE = 8, /* bounds the share of writing that goes to a growing tail */
	HEADER_SIZE = sizeof(struct perf_event_header),
};

struct writer {
	struct output output;
	struct file_layout file;
	struct features changing; /* the sections that recording adds to */
	bool cpu_domain_count;

	struct text pending; /* records as they were added; the last may be incomplete */
	struct text ready;   /* whole records as they will be stored */
	uint64_t streamed;
	bool round_open;
	struct error *failure;

	struct compressor *compressor; /* or null */
};

static void start_compression(struct writer *writer, int level)
{
	writer->compressor = compressor_create(level, &writer->changing.compression);
	features_set(&writer->changing, FEATURE_COMPRESSED);
}

struct error *writer_open(const struct writer_options *options, struct writer **ret)
{
	AUTO(writer_drop) struct writer *writer = xcalloc(1, sizeof(*writer));
	writer->cpu_domain_count = options->cpu_domain_count;
	TRY(output_open(&writer->output, options->path, options->fd));
	if (options->cpu_domain_count && writer->output.stream)
		return error_usage("a pipe has no CPU domains; leave out --cpu-domain-count, or "
				   "write to a file");
	if (options->compression)
		start_compression(writer, options->compression);
	*ret = STEAL(writer);
	return nullptr;
}

void writer_close(struct writer *writer)
{
	output_close(&writer->output);
	vec_release(&writer->changing.build_ids);
	vec_release(&writer->changing.traces);
	arena_release(&writer->changing.arena);
	text_release(&writer->pending);
	text_release(&writer->ready);
	error_free(writer->failure);
	compressor_drop(&writer->compressor);
	free(writer);
}

static bool writer_is_pipe(const struct writer *writer)
{
	return writer->output.stream;
}

static uint64_t stored_end(const struct writer *writer)
{
	return writer->streamed + writer->file.data.offset + writer->file.data.size;
}

uint64_t writer_size(const struct writer *writer)
{
	return stored_end(writer) + writer->ready.len + writer->pending.len +
	       writer->file.tail_size;
}

/* Remembers the first error, and gives a copy of it, or null while all is well. */
static struct error *outcome(struct writer *writer, struct error *error)
{
	writer->failure = error_first(writer->failure, error);
	if (!writer->failure)
		return nullptr;
	int code = writer->failure->code;
	if (code)
		return error_errno(code, "cannot write '%s'", writer->output.path);
	return error_format("cannot write '%s': %s", writer->output.path, writer->failure->message);
}

struct error *writer_start(struct writer *writer, const event_vec *events,
			   const struct features *features)
{
	struct features fixed = *features;
	fixed.domains.counted |= writer->cpu_domain_count;
	/* Without a host name, a reader of the other byte order discards every feature. */
	fixed.hostname = fixed.hostname ?: "";
	features_set(&fixed, FEATURE_HOSTNAME);
	if (writer->compressor) {
		fixed.compression = writer->changing.compression;
		features_set(&fixed, FEATURE_COMPRESSED);
	}
	struct error *error =
		writer_is_pipe(writer)
			? put_pipe_header(&writer->ready, events, &fixed)
			: file_layout_start(&writer->file, writer->output.fd, events, &fixed);
	vec_for_each(named, &features->build_ids)
		writer_add_build_id(writer, named);
	return outcome(writer, error);
}

static const uint8_t *record_at(const struct text *records, size_t offset)
{
	return (const uint8_t *)records->at + offset;
}

static struct error *find_whole_records(const struct text *records, size_t *ret)
{
	size_t at = 0;
	while (records->len - at >= HEADER_SIZE) {
		size_t size = record_size(record_at(records, at));
		if (size < HEADER_SIZE)
			return error_format("a record claims to have %zu bytes", size);
		if (size > records->len - at)
			break;
		at += size;
	}
	*ret = at;
	return nullptr;
}

/* Moves the whole records from `pending` to `ready`. */
static struct error *seal(struct writer *writer)
{
	struct text *pending = &writer->pending, *ready = &writer->ready;
	size_t whole = 0;
	TRY(find_whole_records(pending, &whole));
	if (!whole)
		return nullptr;
	size_t rest = pending->len - whole;
	if (!writer->compressor && !ready->len) {
		struct text spare = *ready;
		text_add(&spare, pending->at + whole, rest);
		*ready = *pending;
		ready->len = whole;
		*pending = spare;
		return nullptr;
	}
	if (writer->compressor)
		TRY(compressor_add(writer->compressor, pending->at, whole, ready));
	else
		text_add(ready, pending->at, whole);
	memmove(pending->at, pending->at + whole, rest);
	pending->len = rest;
	return nullptr;
}

/* Keeps about the first half of the ready records. */
static void halve_batch(struct writer *writer)
{
	size_t end = 0;
	for (size_t next = 0; next <= writer->ready.len / 2;) {
		end = next;
		const uint8_t *record = record_at(&writer->ready, end);
		next += record_size(record);
		if (record_type(record) == RECORD_AUXTRACE)
			next += load_u64(record + HEADER_SIZE);
	}
	writer->ready.len = end;
	while (writer->changing.traces.len &&
	       vec_last(&writer->changing.traces)->offset >= stored_end(writer) + end)
		writer->changing.traces.len--;
}

/* Stores the start of a batch that the disk had no room for. */
static void salvage(struct writer *writer)
{
	while (writer->ready.len) {
		halve_batch(writer);
		AUTO(error_drop)
		struct error *error =
			file_layout_append(&writer->file, &writer->ready, &writer->changing);
		if (!error)
			return;
	}
}

static struct error *store(struct writer *writer)
{
	struct text *ready = &writer->ready;
	if (writer_is_pipe(writer)) {
		TRY(file_write_all(writer->output.fd, ready->at, ready->len));
		writer->streamed += ready->len;
		return nullptr;
	}
	/* perf takes a data size of 0 for a recorder that died. */
	if (!writer->file.data.size && !ready->len)
		record_end(ready, record_begin(ready, RECORD_FINISHED_ROUND, 0), nullptr);
	struct error *error = file_layout_append(&writer->file, ready, &writer->changing);
	if (error)
		salvage(writer);
	return error;
}

struct error *writer_flush(struct writer *writer)
{
	struct error *error = writer->failure ? nullptr : (seal(writer) ?: store(writer));
	writer->ready.len = 0;
	if (error || writer->failure)
		writer->pending.len = 0;
	return outcome(writer, error);
}

struct error *writer_publish(struct writer *writer)
{
	TRY(writer_flush(writer));
	return output_publish(&writer->output);
}

static struct error *flush_if_full(struct writer *writer)
{
	size_t batch = MAX(BATCH_SIZE, writer->file.tail_size * BATCH_PER_TAIL_BYTE);
	bool full = writer->pending.len + writer->ready.len >= batch;
	return full || writer->failure ? writer_flush(writer) : nullptr;
}

struct error *writer_add(struct writer *writer, const void *records, size_t size)
{
	text_add(&writer->pending, records, size);
	writer->round_open |= size > 0;
	return flush_if_full(writer);
}

struct error *writer_add_trace(struct writer *writer, const struct trace_header *header,
			       const struct iovec *pieces, size_t count)
{
	TRY(outcome(writer, seal(writer)));
	size_t size = 0;
	for (size_t i = 0; i < count; i++)
		size += pieces[i].iov_len;
	struct text *out = &writer->ready;
	size_t start = out->len;
	const struct auxtrace_record record = {
		.header = { .type = RECORD_AUXTRACE, .size = sizeof(record) },
		.size = roundup(size, 8),
		.offset = header->offset,
		.reference = header->reference,
		.ring = header->ring,
		.tid = header->tid,
		.cpu = header->cpu,
	};
	text_add(out, &record, sizeof(record));
	if (!writer_is_pipe(writer)) {
		vec_push(&writer->changing.traces,
			 (struct trace_location){ stored_end(writer) + start, out->len - start });
		features_set(&writer->changing, FEATURE_AUXTRACE);
	}
	for (size_t i = 0; i < count; i++)
		text_add(out, pieces[i].iov_base, pieces[i].iov_len);
	put_padding(out, start, 8);
	writer->round_open = true;
	return flush_if_full(writer);
}

struct error *writer_end_round(struct writer *writer)
{
	if (writer->round_open)
		record_end(&writer->pending,
			   record_begin(&writer->pending, RECORD_FINISHED_ROUND, 0), nullptr);
	writer->round_open = false;
	return flush_if_full(writer);
}

void writer_add_build_id(struct writer *writer, const struct named_build_id *named)
{
	if (writer_is_pipe(writer)) {
		put_build_id(&writer->ready, RECORD_HEADER_BUILD_ID, named);
		return;
	}
	vec_push(&writer->changing.build_ids, *named)->path =
		arena_strdup(&writer->changing.arena, named->path);
	features_set(&writer->changing, FEATURE_BUILD_ID);
}

void writer_set_sample_times(struct writer *writer, uint64_t first, uint64_t last)
{
	writer->changing.first_sample_time = first;
	writer->changing.last_sample_time = last;
	features_set(&writer->changing, FEATURE_SAMPLE_TIME);
}
