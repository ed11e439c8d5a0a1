/* One event of a recording. */
#pragma once

#include <linux/perf_event.h>

#include "util/base/vec.h"

struct event {
	struct perf_event_attr attr; /* fields that the file lacks are zero */
	char *name;		     /* never NULL: made from the attr if the file gives none */
	u64_vec ids;
	uint32_t index;	  /* among the recording's events */
	uint32_t leader;  /* the index of its group's leader; its own if it is in no group */
	uint32_t members; /* on a leader, the size of the group; else 1 */
	char *group_name; /* on a leader, or NULL */
	bool internal; /* its samples carry a stream of perch's, and are not part of the profile */
};

/* Events never move once they are added. */
typedef VEC(struct event *) event_vec;
