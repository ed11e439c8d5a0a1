/*
 * Contended cache lines, as a result that every view draws. Strings are printable, and null where
 * they are unknown. Costs are percentages: of the sampled time for a timer, and of the sampled
 * load latency for hardware. The result must not outlive its profile.
 */
#pragma once

#include "util/analysis/sharing/counts.h"
#include "util/binary/types/type.h"
#include "util/profile/object.h"

enum sharing_source {
	SHARING_TIMER, /* or an imprecise counter: registers, and no counts */
	SHARING_PEBS,
	SHARING_IBS,
	SHARING_SPE,
};

enum verdict {
	VERDICT_UNKNOWN, /* hardware saw the line move, but not who took it away */
	VERDICT_FALSE,
	VERDICT_TRUE,
	VERDICT_BOTH,
};

/* "timer", "pebs", "ibs" or "spe"; "false-sharing", "true-sharing", "both" or "unknown". */
const char *sharing_source_name(enum sharing_source source);
const char *verdict_name(enum verdict verdict);

/* The data that an instruction touches. */
struct sharing_data {
	const struct data_type *type; /* the outermost that is known, and never an array */
	const char *type_name;
	const char *field; /* dotted when nested; it stops at an atomic or a lock */
	uint64_t offset;   /* in `type`; without one, in the line */
	/* The atomic or the lock that it is inside of, if any; in `type`. */
	uint64_t unit_offset, unit_size;
	bool in_array;	 /* `type` is known to be an array's element */
	bool is_element; /* of the global itself, which has several */
	bool is_indexed; /* it is in an array within `type`, at an unknown index */
	enum object_kind object;
	const char *object_name; /* of the variable or the file */
	uint64_t object_offset;	 /* in that */
};

/* Which element of a global array the data is in, counting through all dimensions. */
static inline bool sharing_data_index(const struct sharing_data *data, uint64_t *ret)
{
	if (data->object != OBJECT_GLOBAL || !data->is_element)
		return false;
	*ret = data->object_offset / data->type->size;
	return true;
}

struct sharing_code {
	struct place place;
	const char *binary, *function;
	const char *file; /* the user's own: where a library's atomic was inlined, if it was */
	uint32_t line;
};

/* Equal for one source line; failing that, for one function; failing that, for one instruction. */
static inline uint64_t sharing_code_id(const struct sharing_code *code)
{
	return code->function ? hash_mix(hash_mix(0, (uintptr_t)code->function), code->line)
			      : hash_mix(hash_mix(0, code->place.offset), code->place.dso);
}

/* What one thread does to some bytes, from one source line. */
struct sharing_access {
	uint32_t pid, tid;
	const char *comm;
	u32_vec cpus;	  /* sorted; empty if they were not recorded */
	uint64_t address; /* as that thread's process sees it */
	uint32_t line_offset;
	uint32_t size;	    /* 0 if it is unknown */
	bool in_worst_line; /* else it was seen only in the finding's other lines */
	bool reads, writes, atomic;
	bool overlaps; /* another thread uses these very bytes, and one of them writes */
	struct sharing_data data;
	struct sharing_code code;
	double cost;
	uint64_t samples;  /* that blame it */
	uint64_t evidence; /* timer samples that only show that it happens */
	struct memory_counts counts;
};

enum fix_kind {
	FIX_NONE,
	FIX_SEPARATE_FIELDS,
	FIX_PAD_ELEMENTS,
	FIX_ALIGN_OBJECTS,
	FIX_ALIGN_GLOBALS,
	FIX_SEPARATE_BYTES, /* with no types to name, or among the numbers of an array */
	FIX_SHARD,
};

/* "separate-fields" and so on. */
const char *fix_kind_name(enum fix_kind kind);

/* A declaration to put in place of the one that a member or a variable has. */
struct fix_edit {
	const char *name;
	const char *declaration; /* null for a variable, whose qualifiers are not known */
};

struct sharing_fix {
	enum fix_kind kind;
	const char *advice; /* a sentence without its full stop */
	VEC(struct fix_edit) edits;
	const char *caveat; /* what else the edits need */
};

/* The nearest of each that all of a finding's CPUs share. */
struct sharing_distance {
	u32_vec cpus;
	bool one_core;
	bool caches_known;
	const struct cpu_cache *cache; /* null if they share none */
	const char *domain;	       /* the scheduler's */
	u32_vec nodes;		       /* every NUMA node that they are in */
};

/* One line, or several with the same type and fields. */
struct sharing_finding {
	enum verdict verdict;
	uint64_t address; /* of the worst line */
	uint32_t line_count;
	double cost;	   /* for a timer, an upper bound on what a fix can save */
	double false_cost; /* the part that is false sharing */
	VEC(struct sharing_access) accesses; /* the worst line's first; by offset, then by thread */
	const struct sharing_access *subject; /* in the worst line: its data names the finding */
	struct sharing_distance distance;
	struct sharing_fix fix;
	struct memory_counts counts;
};

/* A hot access whose address could not be found, so that it may hide a finding. */
struct sharing_unresolved {
	struct sharing_data data;
	struct sharing_code code;
	double cost;
};

/* What the result rests on. */
struct sharing_basis {
	uint64_t samples;
	uint32_t threads, cpus;
	double seconds;	       /* from the first sample to the last */
	uint64_t addressed;    /* samples that gave an address */
	uint64_t shared_lines; /* timer: that threads share and write. Hardware: with transfers */
	double concurrent;     /* timer: percent of samples beside which another thread ran */
	double undecodable;    /* timer: percent of the time in code with no bytes to decode */
	double unresolved;     /* timer: percent of the time in accesses with no address */
	bool sees_transfers;   /* hardware: its samples say which cache served them */
	uint32_t minor, thin;  /* findings left out: too cheap, and with too few samples to judge */
	double minor_cost, thin_cost;
	const char *worst_undecodable; /* a binary */
};

struct sharing_options {
	unsigned int transfers; /* a bit for each enum transfer that counts; 0 for all */
	bool double_lines;	/* treat each aligned pair of lines as one */
	bool show_all;
	double percent_limit; /* 0 for the default */
	bool counts_only;     /* leave `findings` empty */
};

struct sharing {
	enum sharing_source source;
	string_vec events;
	uint32_t cacheline_size;
	uint32_t span; /* the bytes of one "line" here: twice the size, for double_lines */
	double percent_limit;
	double false_cost;		      /* of all the findings */
	VEC(struct sharing_finding) findings; /* worst first */
	VEC(struct sharing_unresolved) unresolved;
	struct sharing_basis basis;
	struct memory_counts counts,
		shared_counts; /* of all samples, and on lines with transfers */
	struct arena arena;
};

/* Scans twice: with a pipe, call profile_keep() before any earlier scan. */
struct error *sharing_find(struct profile *profile, const struct sharing_options *options,
			   struct sharing **ret);
void sharing_free(struct sharing *sharing);
DEFINE_DROP(sharing, sharing_free)

constexpr double LEAST_UNJUDGED_PERCENT = 1.0; /* that is worth a word */

enum sharing_doubt {
	DOUBT_NONE,
	DOUBT_UNJUDGED, /* what had too few samples is large enough for a finding */
	DOUBT_SELDOM_AT_ONCE,
	DOUBT_UNRESOLVED,
};

/* The first reason not to take the lack of findings for a lack of contention. */
enum sharing_doubt sharing_doubt(const struct sharing *sharing);

/* Adds a number to a sorted list of CPUs, nodes or threads, unless it is there. */
static inline void sorted_insert(u32_vec *sorted, uint32_t number)
{
	size_t at = PARTITION_POINT(sorted->len, i, sorted->at[i] < number);
	if (at < sorted->len && sorted->at[at] == number)
		return;
	vec_push(sorted, 0);
	memmove(sorted->at + at + 1, sorted->at + at, (sorted->len - 1 - at) * sizeof(number));
	sorted->at[at] = number;
}
