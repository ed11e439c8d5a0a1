/*
 * Records other than samples. A record is a pointer to its header: the reader has checked that
 * the whole of it is there, and has put it into the host's byte order.
 */
#pragma once

#include "util/base/cursor.h"
#include "util/data/build_id.h"
#include "util/data/event.h"

enum {
	EVENT_UPDATE_NAME = 2, /* the kind of EVENT_UPDATE that renames */
};

/* Types that the kernel's header may not have. */
enum record_type {
	RECORD_CALLCHAIN_DEFERRED = 22,
	RECORD_HEADER_ATTR = 64,
	RECORD_HEADER_EVENT_TYPE,
	RECORD_HEADER_TRACING_DATA,
	RECORD_HEADER_BUILD_ID,
	RECORD_FINISHED_ROUND,
	RECORD_ID_INDEX,
	RECORD_AUXTRACE_INFO,
	RECORD_AUXTRACE,
	RECORD_AUXTRACE_ERROR,
	RECORD_THREAD_MAP,
	RECORD_CPU_MAP,
	RECORD_STAT_CONFIG,
	RECORD_STAT,
	RECORD_STAT_ROUND,
	RECORD_EVENT_UPDATE,
	RECORD_TIME_CONV,
	RECORD_HEADER_FEATURE,
	RECORD_COMPRESSED,
	RECORD_FINISHED_INIT,
	RECORD_COMPRESSED2,
	RECORD_BPF_METADATA,
	RECORD_SCHEDSTAT_CPU,
	RECORD_SCHEDSTAT_DOMAIN,
	RECORD_TYPES,

	RECORD_SIMPLEPERF_KERNEL_SYMBOL = 32769,
	RECORD_SIMPLEPERF_DSO,
	RECORD_SIMPLEPERF_SYMBOL,
	RECORD_SIMPLEPERF_SPLIT,
	RECORD_SIMPLEPERF_SPLIT_END,
	RECORD_SIMPLEPERF_EVENT_ID,
	RECORD_SIMPLEPERF_CALLCHAIN,
	RECORD_SIMPLEPERF_UNWINDING_RESULT,
	RECORD_SIMPLEPERF_TRACING_DATA,
	RECORD_SIMPLEPERF_DEBUG,
};

static inline uint32_t record_type(const uint8_t *record)
{
	return load_u32(record);
}

static inline uint16_t record_misc(const uint8_t *record)
{
	return load_u16(record + 4);
}

static inline uint16_t record_size(const uint8_t *record)
{
	return load_u16(record + 6);
}

static inline struct cursor record_body(const uint8_t *record)
{
	return cursor_over(record + 8, record_size(record) - 8);
}

/* Declares `record` as each record in a run of whole ones. */
#define for_each_record(record, bytes, size)                                                       \
	for (const uint8_t *record = (const uint8_t *)(bytes), *record##_start = record;           \
	     (size_t)(record - record##_start) < (size); record += record_size(record))

#define RECORD_TRAILER_FIELDS                                                                      \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |             \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* The bytes that these one-word fields take. */
static inline uint32_t fields_size(uint64_t fields)
{
	return __builtin_popcountll(fields) * sizeof(uint64_t);
}

static inline uint32_t record_trailer_size(const struct perf_event_attr *attr)
{
	return attr->sample_id_all ? fields_size(attr->sample_type & RECORD_TRAILER_FIELDS) : 0;
}

/* The sample_id_all fields at the end of a kernel record. */
struct record_trailer {
	const struct event *event; /* the first event if the id is unknown */
	uint32_t pid, tid, cpu;	   /* or SAMPLE_NO_ID */
	uint64_t time, id;
};

void record_trailer_decode(const struct event *event, const uint8_t *record,
			   struct record_trailer *ret);

/* MMAP or MMAP2. */
struct mmap_record {
	uint32_t pid, tid;
	uint64_t start, length, pgoff;
	uint32_t major, minor;
	uint64_t inode, generation;
	struct build_id build_id;
	uint32_t prot, flags; /* for MMAP, prot follows from the misc bits */
	const char *path;
};

struct comm_record {
	uint32_t pid, tid;
	bool exec;
	const char *comm;
};

/* FORK or EXIT. */
struct task_record {
	uint32_t pid, ppid, tid, ptid;
	uint64_t time;
};

struct ksymbol_record {
	uint64_t start;
	uint32_t length;
	bool removed;
	const char *name;
};

/* Each gives false if the record is malformed. */
bool mmap_record_decode(const uint8_t *record, struct mmap_record *ret);
bool comm_record_decode(const uint8_t *record, struct comm_record *ret);
bool task_record_decode(const uint8_t *record, struct task_record *ret);
bool ksymbol_record_decode(const uint8_t *record, struct ksymbol_record *ret);

/* perf's name, such as "MMAP2"; null for an unknown type. */
const char *record_type_name(uint32_t type);
