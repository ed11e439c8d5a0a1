/* How a histogram is shown: which fields, which rows, and what kind of call graph. */
#pragma once

#include "util/analysis/hist/calltree.h"

enum field_kind {
	FIELD_CHILDREN,
	FIELD_OVERHEAD,
	FIELD_SAMPLES,
	FIELD_PERIOD,
	FIELD_MEASURE,
	FIELD_KEY,
};

struct hist_field {
	enum field_kind kind;
	uint32_t index; /* of the measure or the key */
};

typedef VEC(struct hist_field) hist_field_vec;

enum graph_form {
	GRAPH_NONE,
	GRAPH_TREE,
	GRAPH_FRACTAL, /* a tree with shares of the parent */
	GRAPH_FLAT,
	GRAPH_FOLDED,
};

enum graph_value {
	VALUE_PERCENT,
	VALUE_PERIOD,
	VALUE_COUNT,
};

struct graph_style {
	enum graph_form form;
	enum call_order order;
	enum graph_value value;
	double threshold;     /* in percent */
	uint64_t most_chains; /* under one row; 0 for no limit */
};

struct hist_style {
	string_vec fields; /* names of numbers and keys that come first, in this order */
	bool show_samples, show_period;
	bool weighted;	       /* the periods are weights */
	bool quiet;	       /* rows only */
	const char *separator; /* null for aligned columns */
	u32_vec widths;	       /* of the first columns; 0 to fit the rows */
	bool hierarchy, color;
	double percent_limit;
	struct graph_style graph;
};

/* Whether a name in --fields or --sort is a number's and not a key's. */
bool hist_field_named(const char *name, enum field_kind *ret);

/* The fields of a finished histogram, left to right. A key that has one value is left out. */
void hist_style_fields(const struct hist_style *style, const struct hist *hist,
		       hist_field_vec *ret);
const char *hist_field_header(const struct hist *hist, struct hist_field field);
/* Appends a field of a row, unpadded. `event` counts within the row's table. */
void hist_field_print(const struct hist *hist, const struct hist_row *row, struct hist_field field,
		      uint32_t event, struct text *text);

static inline bool hist_field_is_per_event(struct hist_field field)
{
	return field.kind < FIELD_MEASURE;
}

static inline bool hist_column_is_fixed(const struct hist_column *column)
{
	return column->filter && column->filter->names.len == 1 && !column->filter->partial;
}

/* The rows of a table that pass the limit, with the call graphs of those that can show any. */
struct shown_rows {
	u32_vec rows;
	VEC(struct calltree) trees; /* of the first rows */
};

void shown_rows_find(struct shown_rows *shown, const struct hist *hist,
		     const struct hist_table *table, const struct hist_style *style);
void shown_rows_release(struct shown_rows *shown);

typedef void row_fn(const void *context, const struct hist_row *row, struct calltree *tree,
		    struct text *text);

/* Formats the rows in parallel, and writes them in order. `tree` may be null. */
void shown_rows_write(struct shown_rows *shown, const struct hist *hist, row_fn *format,
		      const void *context, FILE *out);
