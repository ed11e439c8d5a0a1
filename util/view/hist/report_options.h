/* The options that shape a histogram and its display, for every command that shows one. */
#pragma once

#include "util/view/hist/style.h"

struct report_options {
	/* As the user gave them. */
	string_vec sort, fields, comms, dsos, symbols, filters;
	const char *call_graph;
	const char *percentage, *symbol_filter, *widths, *color;
	enum choice grouping, branches, children, inlines;
	bool inverted, cpu_utilization;
	uint64_t max_stack;
	bool self_by_default; /* set by the command: only --children adds callees' cost */

	/* What report_options_resolve() makes of them. A command may add to either beforehand. */
	struct hist_options hist;
	struct hist_style style;
	struct arena arena;
};

#define REPORT_MAX_STACK 1024
#define REPORT_DEFAULTS ((struct report_options){ .max_stack = REPORT_MAX_STACK })

/* Those that choose rows, and all of them. */
extern const struct option_spec row_options[], report_options[];

/* More of them, which `top` cannot obey. */
extern const struct option_spec report_only_options[];

/* Whether the user asked for what only a table can show, where --no-children is the default. */
bool report_options_given(const struct report_options *options);
/* An option that was given and that needs stacks, or null. */
const char *report_options_for_stacks(const struct report_options *options);

/* `default_sort` may be null, for what perf would choose for this recording. */
struct error *report_options_resolve(struct report_options *options, const char *default_sort,
				     const struct recording *recording);
/* Refuses an option of the profile that no key needs. In the browser, keys can still be chosen. */
struct error *report_options_fit_text(const struct report_options *options,
				      const struct profile *profile);
/* Refuses resolved options that only text can obey. */
struct error *report_options_fit_json(const struct report_options *options);
void report_options_release(struct report_options *options);

/* The option in the style that neither the browser nor JSON can obey, or null. */
const char *style_needs_text(const struct hist_style *style);
