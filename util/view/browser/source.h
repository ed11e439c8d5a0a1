/* What a browser looks at, and the models of it that are found when a page first needs them. */
#pragma once

#include "util/analysis/annotation.h"
#include "util/analysis/data_types/heat.h"
#include "util/analysis/hist/hist.h"
#include "util/analysis/sharing/sharing.h"
#include "util/view/annotation/line.h"

/* All zeros is an empty one. */
struct browser_source {
	VEC(struct profile *) profiles; /* borrowed; a pipe must be kept */
	struct live_tally *live;	/* null unless the one profile is still being recorded */
	bool frozen;			/* tables are not kept up with it */
	struct hot_code *hot;
	struct heat_map *heat;
	struct sharing *sharing;
	struct annotation_options code_options;
	struct annotation_style code_style;
};

void browser_source_release(struct browser_source *source);

/* A finished histogram of all of it. */
struct error *browser_source_hist(struct browser_source *source, const struct hist_options *options,
				  struct hist **ret);
/* Each sets its member. Of live samples, `hot` is found anew each time. */
struct error *browser_source_find_code(struct browser_source *source, const char *event);
struct error *browser_source_find_heat(struct browser_source *source);
struct error *browser_source_find_sharing(struct browser_source *source);
/* Drops the live samples so far. */
struct error *browser_source_forget(struct browser_source *source);

/* Whether a name from a recording has this printable form. null stands for any. */
bool name_prints_as(const char *name, const char *printable);
