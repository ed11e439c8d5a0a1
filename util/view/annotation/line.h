/* One line of an annotation as printable text, for the text view and the browser. */
#pragma once

#include "util/analysis/annotation.h"

enum percent_type {
	PERCENT_LOCAL_PERIOD, /* of the function */
	PERCENT_LOCAL_HITS,
	PERCENT_GLOBAL_PERIOD, /* of the event */
	PERCENT_GLOBAL_HITS,
};

/* "local period" and so on. */
const char *percent_type_name(enum percent_type type);
/* Reads "global-hits" and so on. */
struct error *percent_type_parse(const char *name, enum percent_type *ret);

/* All zeros is the default. */
struct annotation_style {
	enum percent_type percent_type;
	bool show_samples, show_period; /* in place of the percentage */
	bool show_bytes;
	bool show_lines; /* each sampled instruction's file and line, and a summary by line */
	bool full_paths;
};

double annotation_percent(const struct annotation *annotation, const struct annotation_style *style,
			  uint32_t event, struct code_cost cost);

/* The columns that one event's cost takes. */
int annotation_cost_width(const struct annotation_style *style);

/* Appends the cost for one event, in annotation_cost_width() columns; blanks for source. */
void annotation_add_cost(struct text *text, const struct annotation *annotation,
			 const struct annotation_style *style, const struct annotation_line *line,
			 uint32_t event);

/* Appends the rest, without a newline: numbered source, or address, instruction and data type. */
void annotation_add_line(struct text *text, const struct annotation *annotation,
			 const struct annotation_style *style, const struct annotation_line *line);

/* Appends "file.c:12". */
void annotation_add_position(struct text *text, const struct annotation_style *style,
			     const struct source_frame *source);
