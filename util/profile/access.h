/*
 * A sample's memory access, whatever its source. Hardware gives the address of the very
 * instruction that it sampled. A timer or an imprecise counter interrupts *after* the slow
 * instruction, so the access is found by stepping back, and its address from the registers.
 */
#pragma once

#include "util/binary/code.h"
#include "util/profile/scan.h"

/* Where an event's samples get their data addresses. */
enum address_source {
	ADDRESSES_NONE,
	ADDRESSES_REGISTERS, /* no level, snoop or latency */
	ADDRESSES_FAULTS,    /* recorded by the kernel, with no level, snoop or latency */
	ADDRESSES_HARDWARE,
};

enum address_source event_address_source(const struct profile *profile, const struct event *event);

/* Whether the sample's period is in nanoseconds. */
static inline bool event_is_timer(const struct event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       (event->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
		event->attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

static inline bool event_counts_faults(const struct event *event)
{
	uint64_t config = event->attr.config;
	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       (config == PERF_COUNT_SW_PAGE_FAULTS || config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
		config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

/* Whether the cost belongs to the instruction before the sampled one. */
static inline bool sample_steps_back(const struct sample *sample)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	if (attr->type == PERF_TYPE_SOFTWARE)
		return event_is_timer(sample->event);
	return attr->type != PERF_TYPE_TRACEPOINT && !attr->precise_ip &&
	       !(sample->misc & PERF_RECORD_MISC_EXACT_IP) &&
	       !(sample->data_src & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE));
}

struct access {
	uint64_t address;   /* 0 if it is unknown */
	struct place place; /* of the instruction, or of the call of an outline atomic */
	uint16_t size;	    /* 0 if it is unknown */
	uint16_t flags;	    /* enum insn_access_flags */
};

/* A scanner's memory of what each sampled place decodes to. It is made when it is first needed. */
struct access_reader;
void access_reader_destroy(struct access_reader *reader);

enum access_outcome {
	ACCESS_FOUND,
	ACCESS_ABSENT,	    /* the time went to something else */
	ACCESS_UNDECODABLE, /* there are no bytes or no boundary for the sampled place */
};

/* The access that cost the sample's time. */
enum access_outcome access_read(struct scanner *scanner, const struct sample *sample,
				struct access *ret);

/* Only the address of that access, or 0. It decodes nothing if the sample has one recorded. */
uint64_t access_address(struct scanner *scanner, const struct sample *sample);

enum {
	EVIDENCE_MOST = 20,
};

/*
 * Accesses around a sample that steps back, whose addresses its registers prove. They cost nothing,
 * but show what the thread was touching: a plain store does not stall, and is seldom blamed.
 */
struct evidence {
	struct access accesses[EVIDENCE_MOST];
	unsigned int count;
	unsigned int near; /* those after the first `near` lie past the end of a running loop */
};

void access_evidence(struct scanner *scanner, const struct sample *sample, struct evidence *ret);
