/*
 * The code that running processes have mapped. A file in another mount namespace is reached through
 * a process that lives there, so one that could not be opened is tried again for each new process.
 */
#pragma once

#include "util/profile/code_map.h"

struct live_code {
	struct code_map map; /* for the task that was selected last */
	struct live_state *state;
};

struct live_code *live_code_create(void);
void live_code_destroy(struct live_code *code);

/* Takes MMAP, MMAP2, COMM and FORK records, in order. */
void live_code_apply(struct live_code *code, const uint8_t *record, uint64_t time);
/*
 * Forgets dead tasks, unloads binaries that have long been unmapped, and changes the ids of maps.
 * No unwinder may outlive the call. Times must be on CLOCK_MONOTONIC.
 */
void live_code_prune(struct live_code *code, uint64_t horizon);
/* Makes `map` that of the sample's task, which lasts until the next call. */
const struct task *live_code_select(struct live_code *code, const struct sample *sample);
