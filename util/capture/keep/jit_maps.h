/*
 * A JIT in a container writes /tmp/perf-PID.map in its own /tmp, under its own pid. These are
 * copied to where a report on the host looks for them.
 */
#pragma once

#include <sys/types.h>

#include "util/base/error.h"
#include "util/base/vec.h"

struct jit_map {
	pid_t pid;
	int fd;
};

/* All zeros is an empty set. */
struct jit_maps {
	VEC(struct jit_map) held;
};

/* Opens the process's map if it is out of sight. False if it may yet appear. */
bool jit_maps_hold(struct jit_maps *maps, pid_t pid);
struct error *jit_maps_copy(const struct jit_maps *maps);
void jit_maps_release(struct jit_maps *maps);
