#include "util/profile/feed.h"

#include "util/base/heap.h"
#include "util/base/workers.h"
#include "util/data/chain.h"
#include "util/profile/counters.h"
#include "util/profile/trace.h"

enum {
	ATTR_FLAGS_OFFSET = 40,
	ATTR_DEFER_CALLCHAIN = 38,
	/* For each worker: a longer backlog is given back to the page cache while it waits. */
	RESIDENT_BYTES = 2 << 20,
};

static bool event_defers_chains(const struct event *event)
{
	return load_u64((const uint8_t *)&event->attr + ATTR_FLAGS_OFFSET) >> ATTR_DEFER_CALLCHAIN &
	       1;
}

static void note_deferred_chain(struct feed *feed, const uint8_t *record)
{
	struct cursor body = record_body(record);
	uint64_t cookie = cursor_u64(&body), count = cursor_u64(&body);
	const uint8_t *addresses = cursor_take(&body, count, sizeof(uint64_t));
	if (body.overrun)
		return;
	struct record_trailer trailer;
	recording_trailer(feed->profile->recording, record, &trailer);
	uint64_t *chain = keymap_at(&feed->deferred_chains, KEY(trailer.tid, cookie));
	chain[0] = (uintptr_t)arena_copy(&feed->arena, addresses, count * sizeof(uint64_t));
	chain[1] = count;
}

struct words feed_deferred_chain(const struct feed *feed, const struct sample *sample)
{
	struct words chain = sample->callchain;
	if (chain.count < 2 || words_get(chain, chain.count - 2) != CONTEXT_USER_DEFERRED)
		return (struct words){};
	uint32_t id = keymap_find(&feed->deferred_chains,
				  KEY(sample->tid, words_get(chain, chain.count - 1)));
	if (id == KEYMAP_ABSENT)
		return (struct words){};
	const uint64_t *found = keymap_value(&feed->deferred_chains, id);
	return (struct words){ (const uint8_t *)(uintptr_t)found[0], found[1] };
}

static struct error *open_trace(struct feed *feed, const uint8_t *info)
{
	struct profile *profile = feed->profile;
	if (profile->trace)
		return nullptr;
	TRY(trace_open(profile, info, &profile->trace));
	if (profile->trace && feed->time_conv)
		trace_note(profile->trace, feed->time_conv, 0);
	return nullptr;
}

static struct error *apply(struct feed *feed, const uint8_t *record, uint64_t moment)
{
	struct profile *profile = feed->profile;
	struct cursor body = record_body(record);
	switch (record_type(record)) {
	case PERF_RECORD_LOST:
		cursor_u64(&body);
		feed->lost_records += cursor_u64(&body);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		feed->lost_samples += cursor_u64(&body);
		break;
	case PERF_RECORD_THROTTLE:
		profile->losses.throttles++;
		break;
	case RECORD_CALLCHAIN_DEFERRED:
		note_deferred_chain(feed, record);
		break;
	case RECORD_FINISHED_INIT:
	case RECORD_FINISHED_ROUND:
		feed->begun = true;
		break;
	case RECORD_AUXTRACE_INFO:
		return open_trace(feed, record);
	case RECORD_TIME_CONV:
		feed->time_conv = arena_copy(&feed->arena, record, record_size(record));
		break;
	default:
		if (!profile->options.counts_only)
			machine_apply(profile->machine, record, moment);
	}
	/* Recorders count one loss in both kinds of record. */
	profile->losses.lost = MAX(feed->lost_records, feed->lost_samples);
	if (profile->trace)
		trace_note(profile->trace, record, moment);
	return nullptr;
}

/*
 * A record that comes late takes effect after what is settled. Otherwise its effect would depend on
 * where the batches end, and so on the number of workers.
 */
static uint64_t not_before_settled(const struct feed *feed, uint64_t moment)
{
	return feed->settled && moment <= feed->settled ? feed->settled + 1 : moment;
}

static struct error *settle_until(struct feed *feed, uint64_t moment)
{
	if (moment <= feed->settled)
		return nullptr;
	struct ranked *queue = feed->side_band.at;
	sort_ranked(queue, feed->side_band.len);
	size_t due = PARTITION_POINT(feed->side_band.len, i, queue[i].key <= moment);
	for (size_t i = 0; i < due; i++)
		TRY(apply(feed, (const uint8_t *)(uintptr_t)queue[i].value,
			  not_before_settled(feed, queue[i].key)));
	feed->side_band.len -= due;
	if (due)
		memmove(queue, queue + due, feed->side_band.len * sizeof(*queue));
	feed->settled = moment;
	return nullptr;
}

/* With no machine to build, nothing depends on the order, and no chunk need wait. */
static bool needs_order(const struct feed *feed)
{
	return !feed->profile->options.counts_only || feed->profile->trace;
}

static struct error *admit(struct feed *feed, struct parcel *parcel)
{
	const struct recording *recording = feed->profile->recording;
	const struct chunk *chunk = parcel->chunk;
	feed->begun |= chunk->samples || chunk->kind == CHUNK_TRACE;
	if (chunk->kind == CHUNK_TRACE)
		return nullptr;
	parcel->floor = feed->settled;
	if (recording_has(recording, event_reads_counters))
		counters_growth(recording, chunk, &feed->last_values, &parcel->growth);

	for (size_t i = 0; !feed->indexed && i < chunk->side.len; i++) {
		const struct side_record *side = &chunk->side.at[i];
		const uint8_t *record = chunk->bytes + side->at;
		if (!recording->timed || !needs_order(feed))
			TRY(apply(feed, record, side->moment));
		else if (side->moment <= feed->settled)
			TRY(apply(feed, record, not_before_settled(feed, side->moment)));
		else
			vec_push(&feed->side_band,
				 (struct ranked){ side->moment, (uintptr_t)record });
	}
	return settle_until(feed, recording->timed ? chunk->settled : chunk->last);
}

size_t feed_read(struct feed *feed, size_t bytes)
{
	struct recording *recording = feed->profile->recording;
	size_t read = 0;
	while (read < bytes && (!read || recording_ready(recording))) {
		struct chunk *chunk = nullptr;
		feed->read_error = recording_next(recording, &chunk);
		feed->ended = !chunk;
		if (!chunk)
			break;
		if (feed->waiting_bytes > feed->resident_bytes)
			chunk_park(chunk);
		vec_push(&feed->fresh, (struct parcel){ chunk });
		read += chunk->size;
	}
	return read;
}

static bool parcel_before(const struct parcel *a, const struct parcel *b)
{
	return a->earliest != b->earliest ? a->earliest < b->earliest
					  : a->chunk->position < b->chunk->position;
}

static void wait_in_line(struct feed *feed, struct parcel parcel)
{
	const struct chunk *chunk = parcel.chunk;
	/* A chunk with no moments goes next, without moving the horizon. */
	parcel.earliest = chunk->first <= chunk->last ? chunk->first : feed_horizon(feed);
	if (chunk->kind == CHUNK_TRACE && feed->indexed && feed->profile->trace)
		parcel.earliest = trace_earliest(feed->profile->trace, chunk);
	heap_push(&feed->waiting, parcel_before, parcel);
	feed->waiting_bytes += chunk->size;
}

static void line_up(struct feed *feed, parcel_vec *parcels)
{
	AUTO_VEC parcel_vec taken = *parcels;
	*parcels = (parcel_vec){};
	feed->waiting_bytes = 0;
	vec_for_each(parcel, &taken)
		wait_in_line(feed, *parcel);
}

struct error *feed_settle(struct feed *feed)
{
	recording_settle(feed->profile->recording);
	struct error *error = STEAL(feed->read_error);
	vec_for_each(parcel, &feed->fresh) {
		error = error ?: admit(feed, parcel);
		wait_in_line(feed, *parcel);
	}
	feed->fresh.len = 0;
	if (error || !feed->ended || feed->settled == UINT64_MAX)
		return error;
	TRY(settle_until(feed, UINT64_MAX));
	feed->indexed = true;
	/* Only now can the times of a trace be known. */
	line_up(feed, &feed->waiting);
	return nullptr;
}

bool feed_has_ready(const struct feed *feed)
{
	/* Traces and deferred chains can come any number of rounds after their time. */
	if (!feed->ended &&
	    (feed->profile->trace || recording_has(feed->profile->recording, event_defers_chains)))
		return false;
	return feed->waiting.len &&
	       (feed->waiting.at->chunk->last <= feed->settled || !needs_order(feed));
}

size_t feed_take(struct feed *feed, size_t bytes, unsigned int workers, parcel_vec *batch)
{
	batch->len = 0;
	size_t taken = 0;
	/* One piece of a trace can be larger than a batch, and every worker needs one. */
	while ((taken < bytes || batch->len < workers) && feed_has_ready(feed)) {
		struct parcel parcel = *feed->waiting.at;
		heap_pop(&feed->waiting, parcel_before);
		taken += parcel.chunk->size;
		vec_push(batch, parcel);
		if (feed->keep)
			vec_push(&feed->kept, parcel);
	}
	feed->waiting_bytes -= taken;
	return taken;
}

static void parcel_free(struct parcel *parcel)
{
	chunk_free(parcel->chunk);
	vec_release(&parcel->growth);
}

void feed_return(const struct feed *feed, struct parcel *parcel)
{
	if (!feed->keep)
		parcel_free(parcel);
}

uint64_t feed_horizon(const struct feed *feed)
{
	uint64_t unread = feed->ended ? UINT64_MAX : feed->profile->trace ? 0 : feed->settled;
	return feed->waiting.len ? MIN(unread, feed->waiting.at->earliest) : unread;
}

struct error *feed_start(struct feed *feed)
{
	if (!feed->used) {
		feed->used = true;
		return nullptr;
	}
	if (!feed->indexed || feed->waiting_bytes)
		return error_format("cannot read '%s' again after an interrupted pass",
				    feed->profile->recording->path);
	if (feed->keep) {
		line_up(feed, &feed->kept);
		return nullptr;
	}
	feed->ended = false;
	feed->settled = 0;
	keymap_clear(&feed->last_values);
	return recording_rewind(feed->profile->recording);
}

struct error *feed_create(struct profile *profile)
{
	struct feed *feed = profile->feed = xmalloc(sizeof(*feed));
	*feed = (struct feed){ .profile = profile,
			       .resident_bytes = (size_t)workers_count() * RESIDENT_BYTES,
			       .last_values = LAST_VALUES,
			       .deferred_chains = KEYMAP(2, 2) };
	while (!feed->begun && !feed->ended) {
		feed_read(feed, 1);
		TRY(feed_settle(feed));
	}
	return filter_init(&feed->filter, &profile->options, profile->recording);
}

void feed_destroy(struct feed *feed)
{
	vec_for_each(parcel, &feed->waiting)
		parcel_free(parcel);
	vec_for_each(parcel, &feed->kept)
		parcel_free(parcel);
	vec_release(&feed->fresh);
	vec_release(&feed->waiting);
	vec_release(&feed->kept);
	vec_release(&feed->side_band);
	keymap_release(&feed->last_values);
	keymap_release(&feed->deferred_chains);
	arena_release(&feed->arena);
	filter_release(&feed->filter);
	free(feed);
}
