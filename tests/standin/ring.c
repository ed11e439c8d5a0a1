/* Copies the real kernel's records to the ring that the caller sees, and gives ticks to models. */
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tests/standin/standin.h"

enum {
	TIME_SHIFT = 20,
	MOST_WORDS = 1 << 13,
	/* A tick waits in the real ring until its records are sure to fit. */
	TICK_ROOM = 1024,
};

void standin_ring_init(struct standin_ring *ring)
{
	*ring->page = (struct perf_event_mmap_page){
		.data_offset = getpagesize(),
		.data_size = ring->mapped_size - getpagesize(),
		.cap_bit0_is_deprecated = 1,
		.cap_user_time = 1,
		.cap_user_time_zero = 1,
		.cap_user_time_short = 1,
		.time_shift = TIME_SHIFT,
		.time_mult = NS_PER_CYCLE << TIME_SHIFT,
		.time_zero = NS_AT_CYCLE_0,
		.time_mask = UINT64_MAX >> 8,
	};
}

static uint64_t *word_at(const struct standin_ring *ring, struct perf_event_mmap_page *page,
			 uint64_t position)
{
	return (uint64_t *)((char *)page + getpagesize() + position % ring->page->data_size);
}

static size_t room(const struct standin_ring *ring)
{
	uint64_t tail = __atomic_load_n(&ring->page->data_tail, __ATOMIC_ACQUIRE);
	return ring->page->data_size - (ring->page->data_head - tail);
}

static void append(struct standin_ring *ring, const uint64_t *words, size_t count)
{
	if (8 * count > room(ring))
		return;
	uint64_t head = ring->page->data_head;
	for (size_t i = 0; i < count; i++, head += 8)
		*word_at(ring, ring->page, head) = words[i];
	__atomic_store_n(&ring->page->data_head, head, __ATOMIC_RELEASE);
}

void standin_put(const struct standin_event *event, uint32_t type, const struct tick *tick,
		 const uint64_t *words, size_t count)
{
	uint64_t record[TICK_ROOM / 8], *at = mempcpy(record + 1, words, 8 * count);
	const uint64_t trailer[][2] = {
		{ PERF_SAMPLE_TID, tick->pid | (uint64_t)tick->tid << 32 },
		{ PERF_SAMPLE_TIME, tick->time },
		{ PERF_SAMPLE_ID, event->id },
		{ PERF_SAMPLE_STREAM_ID, event->id },
		{ PERF_SAMPLE_CPU, tick->cpu },
		{ PERF_SAMPLE_IDENTIFIER, event->id },
	};
	bool sample = type == PERF_RECORD_SAMPLE;
	for (size_t i = 0; i < sizeof(trailer) / sizeof(*trailer); i++)
		if (!sample && event->attr.sample_id_all && event->attr.sample_type & trailer[i][0])
			*at++ = trailer[i][1];
	struct perf_event_header header = { type, sample ? tick->misc : 0, 8 * (at - record) };
	memcpy(record, &header, sizeof(header));
	append(event->ring, record, at - record);
}

static uint64_t take(const uint64_t **at, uint64_t sample_type, uint64_t field, uint64_t otherwise)
{
	return sample_type & field ? *(*at)++ : otherwise;
}

/* The event of a real sample. All events of a ring keep their ids in the same place. */
static struct standin_event *event_of(const struct standin_ring *ring, const uint64_t *body)
{
	uint64_t fields = ring->owner.attr.sample_type;
	if (fields & PERF_SAMPLE_IDENTIFIER)
		return standin_event_by_id(body[0]);
	size_t before_id = 1 + __builtin_popcountll(fields & (PERF_SAMPLE_TID | PERF_SAMPLE_TIME));
	return standin_event_by_id(fields & PERF_SAMPLE_ID ? body[before_id] : ring->owner.id);
}

static struct tick tick_of(const struct standin_event *event, uint16_t misc, const uint64_t *at)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	uint64_t fields = event->attr.sample_type | PERF_SAMPLE_IP;
	struct tick tick = { .misc = misc };
	take(&at, fields, PERF_SAMPLE_IDENTIFIER, 0);
	tick.ip = take(&at, fields, PERF_SAMPLE_IP, 0);
	uint64_t ids = take(&at, fields, PERF_SAMPLE_TID, 0);
	tick.pid = ids;
	tick.tid = ids >> 32;
	tick.time = take(&at, fields, PERF_SAMPLE_TIME, now.tv_sec * 1000000000ULL + now.tv_nsec);
	take(&at, fields, PERF_SAMPLE_ID, 0);
	take(&at, fields, PERF_SAMPLE_STREAM_ID, 0);
	tick.cpu = take(&at, fields, PERF_SAMPLE_CPU, event->cpu);
	return tick;
}

void standin_ring_pump(struct standin_ring *ring)
{
	static uint64_t record[MOST_WORDS];
	uint64_t head = __atomic_load_n(&ring->real->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = ring->real->data_tail;
	for (struct perf_event_header header; tail < head; tail += header.size) {
		memcpy(&header, word_at(ring, ring->real, tail), sizeof(header));
		if (room(ring) < (size_t)header.size + TICK_ROOM)
			break;
		for (size_t i = 0; i < header.size / 8; i++)
			record[i] = *word_at(ring, ring->real, tail + 8 * i);
		struct standin_event *event =
			header.type == PERF_RECORD_SAMPLE ? event_of(ring, record + 1) : nullptr;
		if (!event || !event->model) {
			append(ring, record, header.size / 8);
		} else if (!event->halted) {
			struct tick tick = tick_of(event, header.misc, record + 1);
			event->model->tick(event, &tick);
		}
	}
	__atomic_store_n(&ring->real->data_tail, tail, __ATOMIC_RELEASE);
}
