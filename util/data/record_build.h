/*
 * Builds the records that a recorder makes up itself: the reverse of record.h and sample.h. Each
 * function appends one record to `out`. A trailer is laid out as its `event` asks.
 */
#pragma once

#include "util/base/text.h"
#include "util/data/record.h"
#include "util/data/sample.h"

static inline void put_u16(struct text *out, uint16_t value)
{
	text_add(out, &value, sizeof(value));
}

static inline void put_u32(struct text *out, uint32_t value)
{
	text_add(out, &value, sizeof(value));
}

static inline void put_u64(struct text *out, uint64_t value)
{
	text_add(out, &value, sizeof(value));
}

/* Appends zeros until the bytes after `start` are a multiple of `alignment`. */
void put_padding(struct text *out, size_t start, size_t alignment);

/* For any other record: begin, append the body, end. The trailer is null for a tool's record. */
size_t record_begin(struct text *out, uint32_t type, uint16_t misc);
void record_end(struct text *out, size_t start, const struct record_trailer *trailer);
/* For the few types whose size need not be a multiple of 8. */
void record_end_unpadded(struct text *out, size_t start);

void record_add_comm(struct text *out, const struct comm_record *comm,
		     const struct record_trailer *trailer);
/* MMAP2, with the build id if there is one. `mode` is PERF_RECORD_MISC_USER or _KERNEL. */
void record_add_mmap(struct text *out, const struct mmap_record *mmap, uint16_t mode,
		     const struct record_trailer *trailer);
/* `type` is PERF_RECORD_FORK or PERF_RECORD_EXIT. */
void record_add_task(struct text *out, uint32_t type, uint16_t misc, const struct task_record *task,
		     const struct record_trailer *trailer);
void record_add_ksymbol(struct text *out, const struct ksymbol_record *ksymbol,
			const struct record_trailer *trailer);
void record_add_lost(struct text *out, uint64_t count, const struct record_trailer *trailer);
/* The fields that sample->event records. False, with nothing added, if they pass 64 KiB. */
bool record_add_sample(struct text *out, const struct sample *sample);

/* Which ring, CPU and thread an id belongs to. */
struct id_place {
	uint64_t id, ring, cpu, tid;
};

/* ID_INDEX, in as many records as it takes. */
void record_add_id_index(struct text *out, const struct id_place *places, size_t count);
