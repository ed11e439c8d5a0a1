/* Which threads and CPUs were sampled, and when. */
#pragma once

#include "util/analysis/sharing/sharing.h"

/* All zeros is an empty one. */
struct census {
	uint64_t samples, addressed, first, last;
	struct keymap runners; /* by thread and CPU */
};

void census_add(struct census *census, const struct sample *sample, bool addressed);
/* Both release `part`. */
void census_merge(struct census *total, struct census *part);
void census_finish(struct census *total, struct sharing_basis *basis);
