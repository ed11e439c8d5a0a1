/*
 * Keeps the machine of a live recording from growing, and its JIT symbols fresh. Moments must be on
 * CLOCK_MONOTONIC. No worker may be running, and none may keep a layout's id across a call.
 */
#pragma once

#include "util/profile/machine.h"

/* All zeros is the first state. */
struct pruner {
	VEC(struct pruned_dso) dsos;
};

/* Forgets what no sample from `horizon` on can need. Dead threads keep their names a while. */
void pruner_trim_tasks(struct pruner *pruner, struct machine *machine, uint64_t horizon);
/*
 * Unloads the binaries that have long been unmapped, and JIT symbols whose files have grown. They
 * load again on demand. Nothing may point into a binary across the call.
 */
void pruner_unload_binaries(struct pruner *pruner, struct machine *machine, uint64_t horizon);
void pruner_release(struct pruner *pruner);
