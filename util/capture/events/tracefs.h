/* The kernel's tracepoints, as tracefs lists them. */
#pragma once

#include "util/base/arena.h"
#include "util/base/error.h"
#include "util/base/text.h"

struct tracepoint {
	const char *system, *name;
};
typedef VEC(struct tracepoint) tracepoint_vec;

/* The mount point: TRACEFS_PATH, as for perf, or its usual places. The error has the cure. */
struct error *tracefs_find(struct arena *arena, const char **ret);
/* Appends the tracepoints that match two wildcards, in order of name. */
void tracefs_match(const char *root, struct tracepoint pattern, struct arena *arena,
		   tracepoint_vec *matches);
/* Its attr.config, or -1. */
int64_t tracefs_id(const char *root, struct tracepoint tracepoint);
