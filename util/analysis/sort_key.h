/*
 * Sort keys work in two steps, so that nothing slow happens once per sample. A *facet* copies a few
 * raw words from each sample. After the scan, a key sees each *distinct* value of its facet once,
 * and says which values share a row and what the row is called. The map of values is sealed.
 */
#pragma once

#include "util/base/keymap.h"
#include "util/data/branch.h"
#include "util/profile/access.h"

/* One for each facet in use; the keys of a facet share it. */
struct key_context {
	struct profile *profile;
	void *state; /* the facet's own */
	const char
		*argument; /* the name that was asked for, if it matched through sort_key.claims */
};

struct facet {
	unsigned int words;
	/* Called on a worker for every sample. */
	void (*take)(const struct key_context *context, struct scanner *scanner,
		     const struct sample *sample, uint64_t *value);
	/* Optional. Refuses a recording that cannot answer, with what to record instead. */
	struct error *(*open)(struct key_context *context);
	void (*close)(struct key_context *context);
	/* Optional: a line for the report's footer, without "# ", given each value's period. */
	void (*describe_gaps)(const struct key_context *context, const struct keymap *values,
			      const uint64_t *periods, struct text *lines);
	bool prints_in_parallel; /* its keys may print on any thread */
};

/* Defines facet_NAME, of one word: an expression of `scanner` and `sample`. */
#define DEFINE_FACET(name, expression)                                                             \
	static void take_##name(const struct key_context *context, struct scanner *scanner,        \
				const struct sample *sample, uint64_t *value)                      \
	{                                                                                          \
		*value = (expression);                                                             \
	}                                                                                          \
	static const struct facet facet_##name = { 1, take_##name }

struct sort_key {
	const char *name, *alias;
	const char *header;
	const struct facet *facet;
	/*
	 * Optional, and the place for slow work, in parallel: gives each of the distinct values, by
	 * its id, a number that is equal for those that share a row. Without it, none share.
	 */
	void (*group)(const struct key_context *context, const struct keymap *values,
		      uint64_t *groups);
	/* Appends printable text, given any value of the row. */
	void (*print)(const struct key_context *context, const uint64_t *value, struct text *text);
	/* Optional: the key answers to names that depend on the recording, such as a field's. */
	bool (*claims)(const struct profile *profile, const char *name);
	uint8_t min_width;
	bool right_aligned;
	bool summed;	 /* a row shows its value, one word, times its samples */
	uint8_t name_at; /* filters match the text from this byte on */
};

enum {
	MODE_TAG_LENGTH = sizeof("[.] ") - 1,
};

/* "[k] " for the kernel, and so on. */
void text_add_mode_tag(struct text *text, unsigned int mode);
/* An address that has no name, in 18 columns. */
void text_add_address(struct text *text, uint64_t address);

/* The sampled ip, as a packed struct place. */
extern const struct facet facet_place;

/* Not for users to name: what a frame is called in a call graph, by function or by line. */
extern const struct sort_key key_call, key_call_line;

/* A number of each sample that a histogram sums for each row. */
struct measure {
	const char *header;
	/* False if the sample does not have it. */
	bool (*take)(const struct sample *sample, uint64_t *value);
	enum measure_form {
		MEASURE_OVERHEAD, /* the sum, as a share of the event's total period */
		MEASURE_MEAN,	  /* over the samples that have it */
		MEASURE_RATE,	  /* the same for a value of 0 or 1, as a percentage */
		MEASURE_SET,	  /* the values are sets of bits, and add up to their union */
	} form;
	void (*print_set)(uint64_t set, struct text *text);
};

static inline uint64_t measure_add(const struct measure *measure, uint64_t sum, uint64_t value)
{
	return measure->form == MEASURE_SET ? sum | value : sum + value;
}

/* The best that any of its events has. */
enum address_source profile_address_source(const struct profile *profile);

/* The branch that keys see: a branch report hands them one at a time. */
struct branch sort_key_branch(const struct sample *sample);
/* Whether the recording has branch stacks other than LBR call stacks. */
bool recording_has_branches(const struct recording *recording);
/* For facet.open. */
struct error *sort_key_needs_branches(struct key_context *context);

/* Every table of keys, then null. */
extern const struct sort_key *const sort_key_tables[];

/* Finds a key by its name, its alias or, as perf does, the start of its name. */
struct error *sort_key_find(const struct profile *profile, const char *name,
			    const struct sort_key **ret);
