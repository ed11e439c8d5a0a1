/* One event of a recording. */
#pragma once

#include <linux/perf_event.h>

#include "util/base/vec.h"

#define EVENT_INTERNAL_PREFIX "perch:"

struct event {
	struct perf_event_attr attr; /* fields that the file lacks are zero */
	char *name;		     /* never null: made from the attr if the file gives none */
	u64_vec ids;
	uint32_t index;	  /* among the recording's events */
	uint32_t leader;  /* the index of its group's leader; its own if it is in no group */
	uint32_t members; /* on a leader, the size of the group; else 1 */
	char *group_name; /* on a leader, or null */
	bool internal; /* its samples carry a stream of perch's, and are not part of the profile */
	bool branch_counters; /* its group asks for them, so they follow its branch stacks */
	uint64_t config4;     /* newer than struct perf_event_attr */
};

/* Events never move once they are added. */
typedef VEC(struct event *) event_vec;

/* An event in no group. Takes over `name`; if that is null, names the event from its attr. */
struct event *event_create(const struct perf_event_attr *attr, char *name, uint32_t index);
void event_destroy(struct event *event);
DEFINE_DROP(event, event_destroy)
/* Makes a group of `members` events from `leader` on. `name` may be null. */
void events_form_group(const event_vec *events, uint32_t leader, uint32_t members,
		       const char *name);
/* Takes over `name`. */
void event_rename(struct event *event, char *name);

/* The name that perf gives an attr, such as "cycles:ppH", for the caller to free. */
char *attr_name(const struct perf_event_attr *attr);
