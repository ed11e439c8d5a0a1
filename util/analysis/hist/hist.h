/*
 * The histogram: the result model behind report, its browser, top, diff and the exports. It holds
 * its own text, so it can outlive its recordings and take in several.
 *
 *	hist_create(&options, &hist);
 *	hist_add_profile(hist, profile);	once for each recording
 *	hist_finish(hist);
 */
#pragma once

#include "util/analysis/hist/tally.h"
#include "util/base/strtab.h"

/* Keeps the rows whose cell for `key` is one of `names`. The totals still count the rest. */
struct hist_filter {
	const char *key;
	string_vec names;
	bool partial; /* a name may be any part of the cell */
};

enum hist_grouping {
	GROUP_AS_RECORDED, /* the events of a group share a table */
	GROUP_ALL,
	GROUP_NONE,
	GROUP_MERGED, /* all events count as one */
};

/* Numbers put the largest row first, and keys go by their text. */
struct hist_order {
	enum {
		ORDER_BY_KEY,
		ORDER_BY_CHILDREN,
		ORDER_BY_PERIOD,
		ORDER_BY_SAMPLES,
	} by;
	const char *key;
};

/* What these point to must outlive the histogram. */
struct hist_options {
	string_vec keys;
	VEC(struct hist_filter) filters;
	VEC(struct hist_order) order; /* comes before the usual order, which is by cost */
	VEC(const struct measure *) measures;
	uint64_t (*weigh)(const struct sample *sample); /* null for the period */
	enum hist_grouping grouping;
	bool by_branch;	 /* each branch of a branch stack is a sample */
	bool named_only; /* samples and frames with no symbol do not count */
	bool relative;	 /* the totals count only what the filters keep */

	uint32_t max_stack; /* 0 for no stacks */
	bool children;	    /* a row for every function on a stack; needs stacks */
	bool inlines;
	bool calls_by_line;

	/* For several recordings: equal text is one cell, whatever is behind it. */
	bool by_name;
	bool inputs_apart; /* each recording gets tables of its own, instead of adding up */
};

struct hist_cell {
	const char *text;      /* printable */
	const uint64_t *value; /* one of the facet's values that it stands for */
	uint32_t rank;	       /* of the text in its column, for a sort key once finished */
	uint32_t input : 31;   /* which recording `value` is from, counting from 0 */
	bool rejected : 1;     /* by a filter */
};

struct hist_column {
	const struct sort_key *key;
	const char *name; /* as it was asked for */
	const char *header;
	const struct hist_filter *filter; /* or null */
	VEC(struct hist_cell) cells;
	struct strtab cell_names; /* for options.by_name: ids are those of `cells` */
};

struct hist_counts {
	uint64_t samples, period;
	uint64_t children; /* the period with that of the callees; each sample once */
};

struct hist_sum {
	uint64_t sum, samples;
};

struct hist_row {
	const uint32_t *cells;	    /* for each of the hist's keys */
	struct hist_counts *counts; /* for each of the table's events */
	struct hist_sum *sums;	    /* for each measure */
	uint32_t table;
	uint32_t depth; /* of the deepest chain of callees; it puts callers first among equals */
	uint32_t last_path;
};

struct hist_event {
	const char *name;
	bool is_time;		  /* its periods are nanoseconds */
	uint64_t samples, period; /* the totals that shares are taken of */
};

struct hist_table {
	const char *title; /* the event's name, or the group's with its members */
	uint32_t input;
	VEC(struct hist_event) events;
	u32_vec rows; /* once finished, in order */
};

/*
 * The samples that agree in everything, the stack included. A *site* is a place as the keys see it:
 * one cell for each key of facet_place. A *context* is a table, and a cell for each other key.
 */
struct hist_path {
	uint32_t context, event; /* the event is counted within the table */
	uint32_t site;		 /* of the sampled instruction */
	uint32_t stack;		 /* in `stacks`: sites, innermost first */
	uint64_t samples, period;
};

/* The texts and values of the cells that one worker has named. */
struct cell_store {
	struct arena arena;
	WORKER_PADDING;
};

constexpr uint32_t HIST_NO_ROW = UINT32_MAX;

enum {
	HIST_MOST_COLUMNS = 40,
};

struct hist {
	struct hist_options options;
	/* The sort keys, then those that only filter, then that of calls if there are stacks. */
	VEC(struct hist_column) columns;
	uint32_t keys;
	VEC(struct hist_table) tables; /* some may have no samples */
	VEC(struct hist_row) rows;
	bool has_stacks;
	uint64_t lost;
	struct text gaps; /* the footer: a line for each thing that is known to be missing */

	VEC(struct hist_path) paths; /* only if there are stacks */
	struct id_lists stacks;
	struct id_lists sites,
		contexts;  /* each has an entry for every column; 0 where it has no say */
	u32_vec calls;	   /* by site: its cell in the last column */
	uint32_t cut_site; /* stands for the frames that a cut stack lacks; it has no row */
	struct id_lists row_ids;
	VEC(struct site_row) first_rows; /* by site: in the first context that it was seen in */
	struct keymap other_rows;	 /* by context and site */
	uint32_t inputs;
	struct arena arena;
	VEC(struct cell_store) cell_stores; /* by worker */
};

struct hist *hist_create(const struct hist_options *options);
void hist_destroy(struct hist *hist);
DEFINE_DROP(hist, hist_destroy)

/* Scans a recording and adds its samples. */
struct error *hist_add_profile(struct hist *hist, struct profile *profile);

/* The same for several histograms, in one scan. */
struct error *hists_add_profile(struct hist *const *hists, size_t count, struct profile *profile);

/* The two halves of that, for a live view. A tally may go into any hist with the same options. */
struct error *hist_prepare(struct hist *hist, struct profile *profile, struct tally *tally);
struct error *hist_add_tally(struct hist *hist, struct tally *tally);

/* Adds the callers' rows, and sorts. */
void hist_finish(struct hist *hist);

static inline const struct hist_cell *hist_row_cell(const struct hist *hist,
						    const struct hist_row *row, uint32_t key)
{
	return &hist->columns.at[key].cells.at[row->cells[key]];
}

/* A cell's text without the tag or the padding before the name. */
static inline const char *hist_cell_name(const struct hist_column *column, const char *text)
{
	text += strnlen(text, column->key->name_at);
	return text + strspn(text, " ");
}

/* The sums over a table's events. */
struct hist_event hist_table_total(const struct hist_table *table);

static inline double hist_share(const struct hist_event *event, uint64_t period)
{
	return event->period ? 100.0 * (double)period / (double)event->period : 0;
}

static inline bool hist_has_children(const struct hist *hist)
{
	return hist->has_stacks && hist->options.children;
}

/* The share that rows are sorted and limited by: the first event's, with children if counted. */
double hist_row_share(const struct hist *hist, const struct hist_row *row);

/* A measure of a row, in its form. False if none of the row's samples has it. */
bool hist_row_measure(const struct hist *hist, const struct hist_row *row, uint32_t measure,
		      double *ret);

/* What a frame of a path's stack is called. Equal calls have one address. */
static inline const struct hist_cell *hist_call(const struct hist *hist, uint32_t site)
{
	return &vec_last(&hist->columns)->cells.at[hist->calls.at[site]];
}

/* For input.c. */

/* Finds the keys, unless an earlier recording has. */
struct error *hist_choose_columns(struct hist *hist, const struct profile *profile);

static inline const char *hist_column_argument(const struct hist_column *column)
{
	return column->key->claims ? column->name : nullptr;
}

/* The row of a site in a context, which is added if it is new; HIST_NO_ROW if it is filtered. */
uint32_t hist_row_at(struct hist *hist, uint32_t context, uint32_t site);
/* The same without adding, for any thread. */
uint32_t hist_find_row(const struct hist *hist, uint32_t context, uint32_t site);
