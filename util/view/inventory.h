/* The events of this machine, in the layouts of `perf list`. */
#pragma once

#include "util/base/text.h"
#include "util/capture/events/inventory.h"
#include "util/capture/mem/survey.h"

/* With `details`, each event of a PMU also shows its terms. */
void inventory_add_text(const struct inventory *inventory, bool details, struct text *text);
/* Only the names that -e takes, on one line. */
void inventory_add_names(const struct inventory *inventory, struct text *text);
/* Each source of memory samples, and which of them `mem record` would use. */
void inventory_add_sources(const struct mem_survey *survey, struct text *text);
/* `survey` may be null. */
void inventory_print_json(const struct inventory *inventory, const struct mem_survey *survey,
			  FILE *out);
