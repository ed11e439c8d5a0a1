/* The walk over the record headers, which cuts a recording into chunks. */
#include <inttypes.h>

#include "util/data/read/reader.h"

enum {
	HEADER_SIZE = 8,
	PREFETCH_BYTES = 2048,
	/* No tool has a type as high as this, while nearly all text and garbage does. */
	LEAST_IMPOSSIBLE_TYPE = 1 << 16,
};

struct head {
	uint32_t type;
	uint16_t size;
};

static struct head head_at(const uint8_t *record, bool swap)
{
	if (swap)
		return (struct head){ __builtin_bswap32(record_type(record)),
				      __builtin_bswap16(record_size(record)) };
	return (struct head){ record_type(record), record_size(record) };
}

static bool head_is_valid(struct head head)
{
	if (head.size < HEADER_SIZE || !head.type || head.type >= LEAST_IMPOSSIBLE_TYPE)
		return false;
	bool known = record_type_name(head.type) || (head.type >= RECORD_SIMPLEPERF_KERNEL_SYMBOL &&
						     head.type <= RECORD_SIMPLEPERF_DEBUG);
	return known || head.size % 8 == 0;
}

/* Whether the walk must stop at this record, because more bytes follow it or hide in it. */
static bool head_has_payload(struct head head)
{
	return head.type == RECORD_AUXTRACE || head.type == RECORD_HEADER_TRACING_DATA ||
	       head.type == RECORD_COMPRESSED || head.type == RECORD_COMPRESSED2;
}

static bool head_ends_opening(struct head head)
{
	return head.type < RECORD_HEADER_ATTR || head.type == RECORD_FINISHED_ROUND ||
	       head.type == RECORD_FINISHED_INIT ||
	       (head_has_payload(head) && head.type != RECORD_HEADER_TRACING_DATA);
}

/* The size that a window must have before its first record can be judged. */
static size_t size_needed(const struct window *window, bool swap)
{
	if (window->left < HEADER_SIZE)
		return HEADER_SIZE;
	struct head head = head_at(window->at, swap);
	return head_is_valid(head) ? head.size : HEADER_SIZE;
}

static void count_record(struct recording *recording, uint32_t type)
{
	if (record_type_name(type))
		recording->totals.records[type]++;
	else
		recording->totals.unknown_records++;
}

static void widen(struct chunk *chunk, uint64_t first, uint64_t last)
{
	chunk->first = MIN(chunk->first, first);
	chunk->last = MAX(chunk->last, last);
}

/*
 * Takes samples for as long as they come, up to `limit` bytes. This loop sees nearly every record.
 * While the size stays the same, the next address does not wait for a load.
 */
static void take_samples(struct chunk *chunk, size_t available, size_t limit, uint32_t time_at)
{
	const uint8_t *at = chunk->bytes + chunk->size;
	const uint8_t *stop = chunk->bytes + limit, *end = chunk->bytes + available;
	uint64_t first = chunk->first, last = chunk->last;
	uint32_t count = 0;

	while (at < stop && end - at >= HEADER_SIZE && record_type(at) == PERF_RECORD_SAMPLE) {
		size_t size = record_size(at);
		if (size < time_at + 8 || size > (size_t)(end - at))
			break;
		const uint8_t *run_stop = MIN(stop, end - size + 1);
		size_t ahead = size > PREFETCH_BYTES / 4 ? 4 * size : PREFETCH_BYTES;
		do {
			__builtin_prefetch(at + ahead);
			uint64_t time = load_u64(at + time_at);
			first = MIN(first, time);
			last = MAX(last, time);
			count++;
			at += size;
		} while (at < run_stop && record_type(at) == PERF_RECORD_SAMPLE &&
			 record_size(at) == size);
	}
	chunk->size = at - chunk->bytes;
	chunk->samples += count;
	chunk->first = first;
	chunk->last = last;
}

static uint64_t time_of(const struct catalog *catalog, const uint8_t *record)
{
	if (record_type(record) == PERF_RECORD_SAMPLE) {
		const struct event *event = catalog_sample_event(catalog, record, false);
		uint32_t at = sample_time_offset(event ?: catalog->events.at[0]);
		return at + 8 <= record_size(record) ? load_u64(record + at) : 0;
	}
	struct record_trailer trailer;
	catalog_trailer(catalog, record, &trailer);
	return trailer.time == UINT64_MAX ? 0 : trailer.time;
}

static void finish_round(struct reader *reader, const struct chunk *chunk)
{
	struct walk_state *progress = &reader->progress;

	/* The files of a directory overlap in time, so a round in one says nothing. */
	if (reader->sources.len > 1)
		return;
	progress->settled = progress->latest_at_round;
	progress->latest_at_round = MAX(progress->latest, chunk->last);
}

/* Adds the record at the chunk's end, whose header is in the host's order. */
static void take_record(struct recording *recording, struct chunk *chunk)
{
	struct reader *reader = recording->reader;
	const uint8_t *record = chunk->bytes + chunk->size;
	uint32_t type = record_type(record);
	uint64_t moment = 0;

	if (recording->header.swapped)
		swap_body(&reader->walked, (uint8_t *)record);
	if (!recording->timed)
		moment = reader->opening ? 0 : chunk->position + chunk->size;
	else if (type < RECORD_HEADER_ATTR)
		moment = time_of(&reader->walked, record);
	if (!recording->timed || type < RECORD_HEADER_ATTR)
		widen(chunk, moment, moment);

	if (type == PERF_RECORD_SAMPLE) {
		chunk->samples++;
	} else {
		vec_push(&chunk->side, (struct side_record){ moment, chunk->size });
		count_record(recording, type);
	}
	if (type == RECORD_FINISHED_ROUND)
		finish_round(reader, chunk);
	chunk->size += record_size(record);
}

/* Fills a chunk with the window's plain records. Gives null, or why the next is unreadable. */
static const char *take_records(struct recording *recording, const struct window *window,
				struct chunk *chunk)
{
	const struct reader *reader = recording->reader;
	bool swap = recording->header.swapped;
	size_t limit = MIN(window->left, CHUNK_SIZE);

	for (;;) {
		if (recording->timed && !swap && reader->walked.sample_time_at)
			take_samples(chunk, window->left, limit, reader->walked.sample_time_at);
		size_t left = window->left - chunk->size;
		if (chunk->size >= limit || left < HEADER_SIZE)
			return nullptr;

		const uint8_t *record = chunk->bytes + chunk->size;
		struct head head = head_at(record, swap);
		if (!head_is_valid(head) || head.size > left || head_has_payload(head) ||
		    (reader->opening && head_ends_opening(head)))
			return nullptr;
		if (swap)
			swap_header((uint8_t *)record);
		if (head.type >= RECORD_HEADER_ATTR) {
			const char *damage =
				reader_keep_metadata(recording, record, record_body(record));
			if (damage)
				return damage;
		}
		take_record(recording, chunk);
	}
}

static struct chunk *chunk_begin(struct reader *reader, const struct source *source,
				 const struct window *window)
{
	struct chunk *chunk = xmalloc(sizeof(*chunk));
	*chunk = (struct chunk){
		.bytes = window->at,
		.position = MAX(reader->progress.position, source->offset),
		.first = UINT64_MAX,
		.storage = window_share(window),
	};
	return chunk;
}

static struct chunk *chunk_end(struct recording *recording, struct chunk *chunk)
{
	struct walk_state *progress = &recording->reader->progress;

	if (!chunk->size) {
		chunk_free(chunk);
		return nullptr;
	}
	recording->totals.records[PERF_RECORD_SAMPLE] += chunk->samples;
	progress->position = chunk->position + chunk->size;
	if (chunk->kind == CHUNK_RECORDS)
		progress->latest = MAX(progress->latest, chunk->last);
	if (recording->timed)
		chunk->settled = progress->settled;
	else if (!recording->reader->opening)
		chunk->settled = progress->position;
	return chunk;
}

static void next_source(struct reader *reader)
{
	reader->progress.ended = ++reader->progress.source == reader->sources.len;
}

/* Gives up the source from `offset` on. The other files of a directory are still read. */
static struct error *give_up(struct recording *recording, struct source *source, uint64_t offset,
			     const char *cause)
{
	struct recording_totals *totals = &recording->totals;

	/* The size of what is left of a pipe is known only by reading it. */
	while (source->end == UINT64_MAX) {
		source_advance(source, source->window.left);
		TRY(source_want(source, 1));
	}
	if (!totals->damage) {
		totals->damage = cause;
		totals->damage_offset = offset;
	}
	totals->damage_size += source->end - offset;
	next_source(recording->reader);
	return nullptr;
}

static struct error *cut_records(struct recording *recording, struct source *source,
				 struct window *window, struct chunk **ret)
{
	struct chunk *chunk = chunk_begin(recording->reader, source, window);
	const char *damage = take_records(recording, window, chunk);

	if (window == &source->window)
		source_advance(source, chunk->size);
	else
		window_advance(window, chunk->size);
	*ret = chunk_end(recording, chunk);
	if (!damage && !*ret)
		damage = "the compressed data holds something that is not a record";
	return damage ? give_up(recording, source, source->offset, damage) : nullptr;
}

/* The body of the window's first record, which is still in the file's byte order. */
static struct cursor first_body(const struct recording *recording, const struct source *source,
				struct head head)
{
	struct cursor body = cursor_over(source->window.at + HEADER_SIZE, head.size - HEADER_SIZE);
	body.swap = recording->header.swapped;
	return body;
}

static struct error *begin_inflating(struct recording *recording, struct source *source,
				     struct head head)
{
	struct cursor body = first_body(recording, source, head);

	if (head.type == RECORD_COMPRESSED2)
		body = cursor_split(&body, cursor_u64(&body));
	if (body.overrun)
		return give_up(recording, source, source->offset,
			       "a compressed record is malformed");
	count_record(recording, head.type);
	source_inflate_begin(source, body);
	source->inflater.offset = source->offset;
	source_advance(source, head.size);
	return nullptr;
}

/* AUXTRACE and TRACING_DATA: records that are followed by bytes which their size leaves out. */
static struct error *cut_with_payload(struct recording *recording, struct source *source,
				      struct head head, struct chunk **ret)
{
	enum {
		TRACE_RECORD_SIZE = 48,
		TRACING_RECORD_SIZE = 16
	};
	bool is_trace = head.type == RECORD_AUXTRACE;
	struct cursor body = first_body(recording, source, head);
	uint64_t promised = is_trace ? cursor_u64(&body) : cursor_u32(&body);

	if (body.overrun || (is_trace && head.size < TRACE_RECORD_SIZE))
		return give_up(recording, source, source->offset, "a trace record is malformed");
	/* simpleperf keeps the formats inside the record. */
	bool inside = !is_trace && head.size > TRACING_RECORD_SIZE && promised <= body.left;
	uint64_t whole = head.size + (inside ? 0 : MIN(promised, INT64_MAX));
	TRY(source_want(source, whole));
	size_t size = MIN(whole, source->window.left);
	if (size < whole && !is_trace)
		return give_up(recording, source, source->offset,
			       "the tracepoint formats are cut short");

	struct chunk *chunk = chunk_begin(recording->reader, source, &source->window);
	if (recording->header.swapped)
		swap_header((uint8_t *)chunk->bytes);
	if (is_trace) {
		if (recording->header.swapped)
			swap_body(&recording->reader->walked, (uint8_t *)chunk->bytes);
		count_record(recording, head.type);
		chunk->kind = CHUNK_TRACE;
		chunk->size = size;
		widen(chunk, 0, UINT64_MAX);
	} else {
		const uint8_t *formats = chunk->bytes + (inside ? HEADER_SIZE + 4 : head.size);
		reader_keep_metadata(recording, chunk->bytes, cursor_over(formats, promised));
		take_record(recording, chunk);
	}
	source_advance(source, size);
	*ret = chunk_end(recording, chunk);
	return size < whole ? give_up(recording, source, source->offset, "a trace is cut short")
			    : nullptr;
}

static struct error *end_source(struct recording *recording, struct source *source,
				const char *cause)
{
	struct reader *reader = recording->reader;

	if (!reader->progress.source && reader->unfinished)
		cause = reader->unfinished;
	if (cause)
		return give_up(recording, source, source->offset, cause);
	recording->totals.unflushed |= source->inflater.window.left > 0;
	next_source(reader);
	return nullptr;
}

/* One step of the walk, which may or may not give a chunk. */
static struct error *step(struct recording *recording, struct chunk **ret)
{
	struct reader *reader = recording->reader;
	struct source *source = &reader->sources.at[reader->progress.source];
	struct inflater *inflater = &source->inflater;
	bool swap = recording->header.swapped;

	if (inflater->window.left >= size_needed(&inflater->window, swap))
		return cut_records(recording, source, &inflater->window, ret);
	if (inflater->busy) {
		const char *damage = source_inflate(source);
		return damage ? give_up(recording, source, inflater->offset, damage) : nullptr;
	}

	TRY(source_want(source, HEADER_SIZE));
	TRY(source_want(source, size_needed(&source->window, swap)));
	if (source->window.left < size_needed(&source->window, swap))
		return end_source(recording, source,
				  source->window.left ? "the last record is cut short" : nullptr);
	struct head head = head_at(source->window.at, swap);
	if (!head_is_valid(head))
		return end_source(recording, source, "what follows is not a record");
	if (reader->opening && head_ends_opening(head)) {
		reader->opening = false;
		return nullptr;
	}
	if (head.type == RECORD_COMPRESSED || head.type == RECORD_COMPRESSED2)
		return begin_inflating(recording, source, head);
	if (head_has_payload(head))
		return cut_with_payload(recording, source, head, ret);
	return cut_records(recording, source, &source->window, ret);
}

struct error *reader_read_opening(struct recording *recording)
{
	struct reader *reader = recording->reader;

	for (reader->opening = true; reader->opening && !reader->progress.ended;) {
		struct chunk *chunk = nullptr;
		struct error *error = step(recording, &chunk);
		if (chunk)
			vec_push(&reader->opening_chunks, chunk);
		TRY(error);
	}
	reader->opening = false;
	return nullptr;
}

void reader_drop_opening(struct reader *reader)
{
	while (reader->opening_given < reader->opening_chunks.len)
		chunk_free(reader->opening_chunks.at[reader->opening_given++]);
}

struct error *recording_next(struct recording *recording, struct chunk **ret)
{
	struct reader *reader = recording->reader;
	struct error *error = nullptr;

	*ret = nullptr;
	if (reader->opening_given < reader->opening_chunks.len)
		*ret = reader->opening_chunks.at[reader->opening_given++];
	while (!*ret && !error && !reader->progress.ended)
		error = step(recording, ret);
	if (error)
		chunk_free(STEAL(*ret));
	return error_wrap(error, "cannot load '%s'", recording->path);
}

bool recording_ready(const struct recording *recording)
{
	const struct reader *reader = recording->reader;
	if (reader->progress.ended || reader->opening_given < reader->opening_chunks.len)
		return true;

	const struct source *source = &reader->sources.at[reader->progress.source];
	const struct window *inflated = &source->inflater.window;
	bool swap = recording->header.swapped;
	return source->inflater.busy || inflated->left >= size_needed(inflated, swap) ||
	       source->window.left >= size_needed(&source->window, swap) || source_readable(source);
}

struct error *recording_rewind(struct recording *recording)
{
	struct reader *reader = recording->reader;

	if (!recording->repeatable)
		return error_format("cannot read the pipe '%s' twice; save it to a file first",
				    recording->path);
	reader_drop_opening(reader);
	vec_for_each(source, &reader->sources)
		source_rewind(source);
	reader->progress = (struct walk_state){};
	recording->totals = (struct recording_totals){};
	return nullptr;
}

void recording_park(struct recording *recording)
{
	vec_for_each(source, &recording->reader->sources)
		source_park(source);
	storage_pool_release(&recording->reader->pool);
}

void recording_warn_of_damage(const struct recording *recording)
{
	const struct recording_totals *totals = &recording->totals;
	if (totals->damage)
		notice("warning: '%s' is unreadable from offset %" PRIu64 " (%#" PRIx64
		       "), with %" PRIu64 " bytes left: %s; the samples before it are used",
		       recording->path, totals->damage_offset, totals->damage_offset,
		       totals->damage_size, totals->damage);
	if (totals->unflushed)
		notice("warning: the compressed data of '%s' ends inside a record, so the last "
		       "samples before the recorder stopped are missing; all the others are used",
		       recording->path);
}
