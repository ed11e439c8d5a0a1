/*
 * The result model of annotate, in two steps. `hot_code` is the sampled functions by cost, and is
 * cheap. An `annotation` is one of them as lines of source and instructions. Both point into the
 * profile's binaries, and must not outlive them. Names are not escaped unless it says "printable".
 */
#pragma once

#include "util/analysis/data_types/attribution.h"
#include "util/binary/lines.h"

struct code_cost {
	uint64_t samples, period;
};

/* The samples of one event at one sampled offset. */
struct hot_spot {
	uint64_t offset;
	uint32_t event; /* in hot_code.events */
	bool steps_back;
	struct code_cost cost;
};

struct hot_function {
	uint32_t dso;
	const struct symbol *symbol; /* null if only an unwind entry gives its bounds */
	uint64_t start,
		size; /* as offsets; size 0 stands for all that cannot be read in a binary */
	struct code_cost *costs; /* for each of hot_code.events */
	double share;		 /* its greatest percentage of any event's period */
	VEC(struct hot_spot) spots;
};

struct hot_event {
	const char *name;
	struct code_cost total;
	bool steps_back; /* some of its samples do */
};

struct hot_code {
	const struct profile *profile;
	VEC(struct hot_event) events;	    /* those that have samples */
	VEC(struct hot_function) functions; /* hottest first */
	struct source_files *sources;
	struct arena arena;
};

/* Scans the recording. */
struct error *hot_code_scan(struct profile *profile, struct hot_code **ret);
/*
 * The same for one event, from counts whose keys start with a value of facet_access, and whose
 * values start with the samples and the period. `event_name` must outlive the result.
 */
struct hot_code *hot_code_from_counts(const struct profile *profile, const struct keymap *counts,
				      const char *event_name);
void hot_code_destroy(struct hot_code *hot);
DEFINE_DROP(hot_code, hot_code_destroy)

/* The function around a place, or null if it has no samples of its own. */
const struct hot_function *hot_code_find(const struct hot_code *hot, struct place place);
/* Appends the printable name; without a symbol, the offset. */
void hot_function_add_name(struct text *text, const struct hot_code *hot,
			   const struct hot_function *function);

/* Which functions are wanted. null lets all through. */
struct hot_filter {
	const char *dsos; /* short names or paths, with commas between */
	const char *symbol;
	double percent_limit;
};

typedef VEC(const struct hot_function *) hot_function_vec;

/* Hottest first. A name that matches nothing is an error that gives the nearest. */
struct error *hot_code_select(const struct hot_code *hot, const struct hot_filter *filter,
			      hot_function_vec *ret);

constexpr uint32_t ANNOTATION_NO_LINE = UINT32_MAX;

enum annotation_kind {
	ANNOTATION_SOURCE, /* heads the instructions that were made from it */
	ANNOTATION_INSN,
};

struct annotation_line {
	enum annotation_kind kind;
	/* Printable: the instruction, or the source with tabs expanded ("" if it is unreadable). */
	const char *text;
	const struct source_frame *source; /* the innermost; may be null for an instruction */

	/* The rest is for an instruction. */
	uint64_t offset, address; /* in the binary, and as it was linked */
	const uint8_t *bytes;
	uint8_t length;
	bool is_jump_target;
	uint32_t target; /* the line that it jumps to, or ANNOTATION_NO_LINE */
	/* Printable, or null: what it calls, jumps to or addresses, as "name" or "name+0x1c". */
	const char *target_name;
	uint64_t target_address;
	enum insn_flow flow;
	bool is_direct;			   /* control goes to the target itself */
	const struct typed_access *access; /* null if it touches no memory, or was not asked for */
	const struct code_cost *costs;	   /* for each of hot_code.events; null if it has none */
};

struct source_cost {
	const struct source_frame *source;
	struct code_cost *costs; /* for each of hot_code.events */
	double share;		 /* the greatest percentage of the function's */
};

struct annotation {
	const struct hot_code *hot;
	const struct hot_function *function;
	VEC(struct annotation_line) lines;
	uint64_t address;		   /* as it was linked */
	const char *file;		   /* that the function starts in, or null */
	VEC(struct source_cost) by_source; /* hottest first; only with sum_by_source */
	uint32_t hottest;		   /* a line */
	/* Printable lines, each with its newline: missing or newer sources, and stray samples. */
	struct text notes;
	struct arena arena;
};

struct annotation_options {
	bool no_source, no_types;
	bool sum_by_source;
	const char *prefix; /* replaces the first `prefix_strip` folders of source paths */
	uint64_t prefix_strip;
	bool as_sampled; /* leave the cost of a timer sample where the interrupt came, as perf does
			  */
	bool intel_syntax; /* for x86 */
};

/* Fails, with the cure, if the function's code cannot be read. May be called on any thread. */
struct error *annotation_create(const struct hot_code *hot, const struct hot_function *function,
				const struct annotation_options *options, struct annotation **ret);
void annotation_destroy(struct annotation *annotation);
DEFINE_DROP(annotation, annotation_destroy)

static inline struct code_cost annotation_cost(const struct annotation_line *line, uint32_t event)
{
	return line->costs ? line->costs[event] : (struct code_cost){};
}

static inline void cost_add(struct code_cost *sum, struct code_cost more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}

static inline double cost_percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

/* A line's percentage of its function's period. */
static inline double annotation_share(const struct annotation *annotation,
				      const struct annotation_line *line, uint32_t event)
{
	return cost_percent(annotation_cost(line, event).period,
			    annotation->function->costs[event].period);
}
