/* Turns samples with copies of the stack into samples with call chains, a round at a time. */
#pragma once

#include "util/base/text.h"
#include "util/capture/stacks/opened_events.h"

struct live_unwinder;

/* `events` must outlive the unwinder. */
struct live_unwinder *live_unwinder_create(const struct opened_events *events);
void live_unwinder_destroy(struct live_unwinder *live);

/*
 * Notes a round's mappings and tasks. Rings are drained one after another, so a sample may need a
 * record from the round after its own: note that one before converting.
 */
void live_unwinder_note(struct live_unwinder *live, const struct text *round);
/* Appends the round's records, as the file stores them. Gives the number of samples dropped. */
uint64_t live_unwinder_convert(struct live_unwinder *live, const struct text *round,
			       struct text *out);
