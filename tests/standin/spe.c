/*
 * The SPE driver and hardware. The head moves only at the watermark, when room runs out and when
 * the event is disabled: the least that the driver promises.
 *
 *	STANDIN_NO_CONTEXT=1	a kernel without CONFIG_PID_IN_CONTEXTIDR
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tests/spe/encode.h"
#include "tests/standin/standin.h"

#define BIT(n) (UINT64_C(1) << (n))

enum {
	OPERATIONS_PER_TICK = 8,
	LARGEST_RECORD = 128,
	ALIGNMENT = 16,
};

#define TIMESTAMPS BIT(0)
#define PHYSICAL_ADDRESSES BIT(1)
#define PHYSICAL_COUNTER BIT(2)
#define BRANCHES BIT(32)
#define LOADS BIT(33)
#define STORES BIT(34)
/* Those of SPE version 1.1. */
constexpr uint64_t FILTERABLE_EVENTS = 0xffff0000ff06f8aa;

struct buffer {
	uint64_t written; /* the hardware's pointer, ahead of aux_head */
	uint64_t operations, unpublished, truncations;
	struct tick last;
};

static int check(const struct standin_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	if (attr->config1 & ~FILTERABLE_EVENTS || attr->config3 || attr->exclude_idle ||
	    attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		return EOPNOTSUPP;
	if (attr->freq)
		return EINVAL;
	if (attr->config & (PHYSICAL_ADDRESSES | PHYSICAL_COUNTER) && !standin_privileged())
		return EACCES;
	if (!attr->disabled && !event->leader)
		standin_log("misuse: the event starts before it has a buffer");
	return 0;
}

static void publish(const struct standin_event *event, uint64_t flags)
{
	struct buffer *buffer = event->ring->model_state;
	uint64_t head = event->ring->page->aux_head, size = buffer->written - head;
	if (!size && !flags)
		return;
	/* At the shortest period, samples that no filter drops get in each other's way. */
	if (event->attr.sample_period <= 256 && !(event->attr.config & (BRANCHES | LOADS | STORES)))
		flags |= PERF_AUX_FLAG_COLLISION;
	__atomic_store_n(&event->ring->page->aux_head, buffer->written, __ATOMIC_RELEASE);
	standin_put(event, PERF_RECORD_AUX, &buffer->last, (uint64_t[]){ head, size, flags }, 3);
	standin_log("records %s %llu", event->pmu, (unsigned long long)buffer->unpublished);
	buffer->unpublished = 0;
}

static void write_bytes(struct standin_ring *ring, const uint8_t *bytes, size_t size)
{
	struct buffer *buffer = ring->model_state;
	for (size_t i = 0; i < size; i++)
		ring->aux[buffer->written++ % ring->aux_size] = bytes ? bytes[i] : 0;
}

static void write_record(struct standin_event *event, const struct made_record *record)
{
	struct standin_ring *ring = event->ring;
	struct buffer *buffer = ring->model_state;
	uint8_t bytes[MADE_RECORD_MOST];
	size_t size = made_record_encode(record, ALIGNMENT, bytes);
	uint64_t tail = __atomic_load_n(&ring->page->aux_tail, __ATOMIC_ACQUIRE);
	if (tail > ring->page->aux_head)
		standin_log("misuse: the tail is past the head");

	size_t to_wrap = ring->aux_size - buffer->written % ring->aux_size;
	bool wraps = to_wrap < LARGEST_RECORD;
	write_bytes(ring, nullptr, -buffer->written % ALIGNMENT);
	if (ring->aux_size - (buffer->written - tail) < 3 * (size_t)LARGEST_RECORD) {
		/* Every other time, the hardware stops within the last packet of a record. */
		bool partial = buffer->truncations++ % 2 == 0 && !wraps && record->ticks &&
			       ring->aux_size - (buffer->written - tail) > LARGEST_RECORD;
		write_bytes(ring, bytes, partial ? size - 5 : 0);
		standin_log("%s %s", partial ? "partial" : "truncated", event->pmu);
		publish(event, PERF_AUX_FLAG_TRUNCATED | (partial ? PERF_AUX_FLAG_PARTIAL : 0));
		event->halted = true;
		return;
	}
	if (wraps)
		write_bytes(ring, nullptr, -buffer->written % ring->aux_size);
	if (buffer->written && buffer->written % ring->aux_size == 0)
		standin_log("wrapped %s", event->pmu);
	write_bytes(ring, bytes, size);
	buffer->unpublished++;
	if (buffer->written - ring->page->aux_head >=
	    (event->attr.aux_watermark ?: ring->aux_size / 2))
		publish(event, 0);
}

/* In turn: a load from L1, a load from a peer, a store, a branch, and SVE arithmetic. */
static struct made_record operation(uint64_t number, const struct tick *tick)
{
	static const struct made_record kinds[] = {
		{ .class = 1, .subclass = 0x00, .events = 0x16, .source = 0x0, .total = 9 },
		{ .class = 1, .subclass = 0x00, .events = 0x1e, .source = 0x9, .total = 120 },
		{ .class = 1,
		  .subclass = 0x01,
		  .events = 0x16,
		  .source = MADE_ABSENT,
		  .total = 40 },
		{ .class = 2, .subclass = 0x01, .events = 0x02, .source = MADE_ABSENT, .total = 5 },
		{ .class = 0, .subclass = 0x3c, .events = 0x02, .source = MADE_ABSENT, .total = 7 },
	};
	struct made_record record = kinds[number % (sizeof(kinds) / sizeof(*kinds))];
	record.pc = tick->ip;
	record.issue = 3;
	record.target = record.class == 2 ? tick->ip + 16 : 0;
	record.virtual = record.class == 1 ? 0x7000000000 + 64 * (uint64_t)tick->tid : 0;
	return record;
}

static bool passes_filters(const struct perf_event_attr *attr, const struct made_record *record)
{
	uint64_t types = attr->config & (BRANCHES | LOADS | STORES);
	uint64_t type = record->class == 2     ? BRANCHES
			: record->class == 0   ? 0
			: record->subclass & 1 ? STORES
					       : LOADS;
	return (!types || types & type) && record->total >= (attr->config2 & 0xfff) &&
	       (record->events & attr->config1) == attr->config1;
}

static void tick(struct standin_event *event, const struct tick *tick)
{
	struct standin_ring *ring = event->ring;
	if (!ring->aux) {
		standin_log("misuse: the event runs without a buffer");
		event->halted = true;
		return;
	}
	struct buffer *buffer = ring->model_state = ring->model_state ?: calloc(1, sizeof(*buffer));
	buffer->last = *tick;
	bool contexts = standin_privileged() && !getenv("STANDIN_NO_CONTEXT");
	for (int i = 0; i < OPERATIONS_PER_TICK && !event->halted; i++) {
		struct made_record record = operation(buffer->operations++, tick);
		record.context = contexts ? (int64_t)tick->tid : MADE_ABSENT;
		if (event->attr.config & TIMESTAMPS)
			record.ticks = (tick->time - NS_AT_CYCLE_0) / NS_PER_CYCLE;
		if (event->attr.config & PHYSICAL_ADDRESSES)
			record.physical = record.virtual >> 4;
		if (passes_filters(&event->attr, &record))
			write_record(event, &record);
	}
}

static void stop(struct standin_event *event)
{
	if (event->ring->model_state)
		publish(event, 0);
}

static const struct pmu_model spe = {
	.prefix = "arm_spe_",
	.has_aux = true,
	.exclusive = true,
	.check = check,
	.tick = tick,
	.stop = stop,
};
PMU_MODEL(spe);
