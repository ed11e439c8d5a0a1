/* The one kind of sample, whatever its source. Pointers last as long as the record's bytes. */
#pragma once

#include "util/base/cursor.h"
#include "util/data/event.h"

constexpr uint32_t SAMPLE_NO_ID = UINT32_MAX; /* for a pid, tid or cpu that was not recorded */

/* 64-bit words in the host's byte order, at any alignment. */
struct words {
	const uint8_t *bytes;
	uint32_t count;
};

static inline uint64_t words_get(struct words words, size_t index)
{
	return load_u64(words.bytes + index * sizeof(uint64_t));
}

struct sample_regs {
	uint64_t abi; /* PERF_SAMPLE_REGS_ABI_NONE if there are none */
	uint64_t mask;
	struct words values;
};

static inline bool sample_reg(const struct sample_regs *regs, unsigned int reg, uint64_t *ret)
{
	if (!regs->abi || reg >= 64 || !(regs->mask >> reg & 1))
		return false;
	*ret = words_get(regs->values, __builtin_popcountll(regs->mask & ((1ULL << reg) - 1)));
	return true;
}

/* Fields that the event does not record are zero, unless noted. */
struct sample {
	const struct event *event;
	uint64_t ip;
	uint32_t pid, tid, cpu; /* or SAMPLE_NO_ID */
	uint16_t misc;		/* of the record's header: the CPU mode, and EXACT_IP */
	uint64_t time;
	uint64_t period; /* else the attr's */
	uint64_t id, stream_id;
	uint64_t addr, phys_addr;
	uint64_t data_src; /* else "not available" in every field */
	uint64_t weight;   /* the low 32 bits of a WEIGHT_STRUCT */
	uint16_t insn_latency, retire_latency;
	uint64_t transaction, cgroup, data_page_size, code_page_size;
	struct words callchain; /* as recorded, with context markers */
	struct words branches;	/* three words each: from, to, flags */
	uint64_t branch_index;	/* hw_idx, if the event records it */
	struct words branch_counters;
	struct cursor aux;
	struct cursor read; /* laid out by attr.read_format */
	struct cursor raw;
	struct cursor stack; /* only the valid bytes; it starts at the user stack pointer */
	struct sample_regs user_regs, intr_regs;
	const struct operation *operation; /* arch/operation.h; null unless the source gives it */
	uint32_t fixed_size; /* of the event's records, up to the first field that varies in size */
};

static inline unsigned int sample_mode(const struct sample *sample)
{
	return sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

/* Sets every field to what it is when `event` does not record it. */
void sample_reset(struct sample *sample, const struct event *event);

/* The fields that come first in a record, one word each. */
#define SAMPLE_FIXED_FIELDS                                                                        \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |            \
	 PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |             \
	 PERF_SAMPLE_PERIOD)
constexpr uint64_t SAMPLE_KNOWN_FIELDS = (1ULL << 25) - 1;

/* In sample_regs.abi: vector registers follow the integer ones. */
#define SAMPLE_REGS_SIMD 4

/* The slow half of sample_decode(). */
bool sample_decode_rest(struct sample *sample, const uint8_t *bytes, size_t size);

static inline uint64_t sample_next_word(const uint8_t **at)
{
	*at += sizeof(uint64_t);
	return load_u64(*at - sizeof(uint64_t));
}

/*
 * Decodes a PERF_RECORD_SAMPLE into a sample that was reset for its event. It writes only the
 * fields that the event records, so one reset serves a run of records. False if malformed.
 */
static inline bool sample_decode(struct sample *sample, const uint8_t *record)
{
	uint64_t fields = sample->event->attr.sample_type;
	size_t size = load_u16(record + 6);
	if (size < sample->fixed_size)
		return false;

	const uint8_t *at = record + 8;
	sample->misc = load_u16(record + 4);
	if (fields & PERF_SAMPLE_IDENTIFIER)
		sample->id = sample_next_word(&at);
	if (fields & PERF_SAMPLE_IP)
		sample->ip = sample_next_word(&at);
	if (fields & PERF_SAMPLE_TID) {
		sample->pid = load_u32(at);
		sample->tid = load_u32(at + 4);
		at += 8;
	}
	if (fields & PERF_SAMPLE_TIME)
		sample->time = sample_next_word(&at);
	if (fields & PERF_SAMPLE_ADDR)
		sample->addr = sample_next_word(&at);
	if (fields & PERF_SAMPLE_ID)
		sample->id = sample_next_word(&at);
	if (fields & PERF_SAMPLE_STREAM_ID)
		sample->stream_id = sample_next_word(&at);
	if (fields & PERF_SAMPLE_CPU) {
		sample->cpu = load_u32(at);
		at += 8;
	}
	if (fields & PERF_SAMPLE_PERIOD)
		sample->period = sample_next_word(&at);
	return !(fields & ~(uint64_t)SAMPLE_FIXED_FIELDS) ||
	       sample_decode_rest(sample, at, size - sample->fixed_size);
}

/* One counter of a PERF_SAMPLE_READ field or a READ record. */
struct counter_value {
	uint64_t value, id, lost;
};

/* Steps through such a field. */
struct counter_values {
	struct cursor bytes;
	uint64_t format, left;
	uint64_t enabled, running;
};

struct counter_values counter_values_over(struct cursor bytes, uint64_t read_format);
bool counter_values_next(struct counter_values *values, struct counter_value *ret);
