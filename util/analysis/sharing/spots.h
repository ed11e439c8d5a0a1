/*
 * What the sources of samples hand to the rest of the sharing analysis. A *spot* is one instruction
 * touching one address, from one thread on one CPU.
 */
#pragma once

#include "util/analysis/sharing/meetings.h"
#include "util/analysis/sharing/sharing.h"
#include "util/profile/access.h"

#define FEW_SAMPLES 50

struct spot {
	struct memory_id line; /* zeros if it is of no interest, except as a lender's */
	struct access access;
	uint64_t data_src;
	uint32_t cpu;
	struct task task; /* of its first sample in the file */
	uint64_t position, stack_pointer;

	uint64_t samples, evidence, cycles;
	uint64_t cost;	      /* what contention can explain: nanoseconds, or cycles of latency */
	uint64_t from, until; /* when its thread contended for the line */
};

struct spots {
	struct keymap ids;
	VEC(struct spot) all;
};

/* Adds the spot if it is new. Counts nothing. */
uint32_t spots_find(struct spots *spots, const struct scanner *scanner, const struct sample *sample,
		    struct memory_id line, const struct access *access, uint64_t data_src);
/* Adds one worker's spots to `total`, and appends where each went to `ids`. */
void spots_merge(struct spots *total, const struct spots *part, u32_vec *ids);
/* Orders by line, then by thread, and appends each spot's new id to `ids`. No more can be added. */
void spots_sort(struct spots *spots, u32_vec *ids);
void spots_release(struct spots *spots);
/* For qsort(), on a struct ranked that has a time as its key and a spot as its value. */
int compare_spot_times(const void *left, const void *right);

static inline bool same_memory(struct memory_id a, struct memory_id b)
{
	return a.owner == b.owner && a.offset == b.offset;
}

struct contended_line {
	struct spot *spots;
	size_t spot_count;
	uint64_t cost;
	uint64_t exposure; /* timer: all time on it while another of its heavy users was running */
	struct meetings meetings;
};

/* Everything that a source found. */
struct contention {
	struct profile *profile;
	const struct sharing_options *options;
	struct sharing *result;
	VEC(bool) events; /* by index: whether its samples count */
	struct spots spots;
	VEC(struct contended_line) lines;
	uint64_t total_cost;
	bool proven;		  /* hardware saw each line move, so `meetings` is empty */
	struct keymap unresolved; /* from a packed place to its cost */
};

static inline bool contention_counts(const struct contention *contention,
				     const struct sample *sample)
{
	return sample->event->index < contention->events.len &&
	       contention->events.at[sample->event->index];
}

static inline double contention_percent(const struct contention *contention, uint64_t cost)
{
	return contention->total_cost ? 100.0 * (double)cost / (double)contention->total_cost : 0;
}

static inline struct memory_id contention_line(const struct contention *contention,
					       struct scanner *scanner, uint64_t address,
					       uint64_t physical)
{
	struct memory_id line = scanner_memory(scanner, address, physical);
	line.offset &= -(uint64_t)contention->result->span;
	return line;
}

/* Makes `lines` from the sorted spots. */
void contention_list_lines(struct contention *contention);

/* A copy of a name from the program that is safe to print. null stays null. */
const char *printable(struct sharing *sharing, const char *name);

void finding_release(struct sharing_finding *finding);

/* The sources. Each fills `spots`, `lines`, `total_cost` and its part of the result's basis. */
struct error *contention_from_timer(struct contention *contention);
struct error *contention_from_hardware(struct contention *contention);

/* Groups the lines into the result's findings, and names everything. */
void contention_conclude(struct contention *contention);
