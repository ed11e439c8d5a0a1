/* The ways into the browser. Each returns when the user quits. */
#pragma once

#include "util/view/browser/pages.h"
#include "util/view/hist/style.h"

struct display_options {
	bool stdio, tui;
	bool prefers_text; /* set by the command: only --tui opens the browser */
};

/* --stdio and --tui. */
extern const struct option_spec display_options[];

/*
 * Whether to browse. `printing` names an option that was given and that only text can obey, or is
 * null. Call it before the first scan: a browser needs a pipe to be kept.
 */
struct error *display_choose(const struct display_options *options, const char *printing,
			     struct profile *profile, bool *ret);

/* What the options point to must outlive the call. */
struct error *browse_table(struct browser_source *source, const struct hist_options *options,
			   const struct hist_style *style);
struct error *browse_memory(struct profile *profile, const struct mem_summary *summary);
struct error *browse_sharing(struct profile *profile, const struct sharing *sharing,
			     const struct sharing_style *style);
/* These need source->heat and source->hot. */
struct error *browse_types(struct browser_source *source, const struct heat_style *style);
struct error *browse_functions(struct browser_source *source, const hot_function_vec *functions);
