/* The smaller things to ask for when the kernel refuses an event. */
#pragma once

#include "util/capture/events/event_spec.h"

/* Edits the event in answer to errno `code`. False if nothing is left to give up. */
bool fallback_weaken(struct event_spec *spec, int code);
/* Adds the modifier u to the event's name. */
void fallback_name_user_only(struct event_specs *specs, struct event_spec *spec);
/* Makes every event of a group its own leader. */
void fallback_split_group(struct event_specs *specs, uint32_t leader);
