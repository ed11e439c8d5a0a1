/* The records that frame a hardware trace. Each decoder gives false for a malformed record. */
#pragma once

#include "util/base/text.h"
#include "util/data/record.h"

/* AUXTRACE, as it is in the file. `size` bytes of trace follow it. */
struct auxtrace_record {
	struct perf_event_header header;
	uint64_t size;
	uint64_t offset; /* how much the ring had given before */
	uint64_t reference;
	uint32_t ring, tid,
		cpu; /* a ring belongs to a CPU or a thread; the other may be all ones */
	uint32_t reserved;
};

/* TIME_CONV, as it is in the file: how a hardware counter becomes perf's clock. */
struct time_conv_record {
	struct perf_event_header header;
	uint64_t shift, mult, zero;
	uint64_t cycles, mask;
	uint8_t has_zero, is_short;
	uint8_t reserved[6];
};

/* AUX: the kernel added to a ring. */
struct aux_record {
	uint64_t offset, size;
	uint64_t flags; /* PERF_AUX_FLAG_* */
};

/* What AUX records say was lost. */
struct aux_losses {
	uint64_t truncations, collisions;
};

static inline bool aux_record_decode(const uint8_t *record, struct aux_record *ret)
{
	struct cursor body = record_body(record);
	ret->offset = cursor_u64(&body);
	ret->size = cursor_u64(&body);
	ret->flags = cursor_u64(&body);
	return !body.overrun;
}

static inline void aux_losses_add(struct aux_losses *losses, const struct aux_record *aux)
{
	losses->truncations += (aux->flags & PERF_AUX_FLAG_TRUNCATED) != 0;
	losses->collisions += (aux->flags & PERF_AUX_FLAG_COLLISION) != 0;
}

/* Appends a line for each kind of loss, with its cure. */
void aux_losses_describe(const struct aux_losses *losses, struct text *lines);

/* `bytes` is a CHUNK_TRACE's. Also gives the trace. */
bool auxtrace_record_decode(struct cursor bytes, struct auxtrace_record *ret, struct cursor *trace);
bool time_conv_record_decode(const uint8_t *record, struct time_conv_record *ret);

/* All of the arithmetic wraps, as the kernel's does. */
static inline uint64_t time_conv_apply(const struct time_conv_record *conv, uint64_t ticks)
{
	if (conv->is_short)
		ticks = conv->cycles + ((ticks - conv->cycles) & conv->mask);
	uint64_t fraction = ticks & ((UINT64_C(1) << conv->shift) - 1);
	return conv->zero + (ticks >> conv->shift) * conv->mult +
	       (fraction * conv->mult >> conv->shift);
}
