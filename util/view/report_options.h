/* The options that shape a histogram and its display, for every command that shows one. */
#pragma once

#include "util/view/hist_style.h"

struct report_options {
	/* As the user gave them. */
	string_vec sort, fields, comms, dsos, symbols, filters;
	const char *call_graph;
	const char *percentage, *symbol_filter, *widths, *color;
	enum choice grouping, branches;
	bool children, inlines, inverted, cpu_utilization;
	uint64_t max_stack;

	/* What report_options_resolve() makes of them. A command may add to either beforehand. */
	struct hist_options hist;
	struct hist_style style;
	struct arena arena;
};

#define REPORT_MAX_STACK 1024
#define REPORT_DEFAULTS                                                                            \
	((struct report_options){                                                                  \
		.children = true, .inlines = true, .max_stack = REPORT_MAX_STACK })

/* Those that choose rows, and all of them. */
extern const struct option_spec row_options[], report_options[];

/* More of them, for `report` alone. They go before report_options in its table. */
extern const struct option_spec report_only_options[];

/* Whether the user asked for what only a table can show, where --no-children is the default. */
bool report_options_given(const struct report_options *options);

/* `default_sort` may be NULL, for what perf would choose for this recording. */
struct error *report_options_resolve(struct report_options *options, const char *default_sort,
				     const struct recording *recording);
void report_options_release(struct report_options *options);
