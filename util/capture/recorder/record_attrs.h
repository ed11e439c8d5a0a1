/* Turns the options of a recording into the attrs of its events. */
#pragma once

#include "util/capture/recorder/recorder.h"

/* Adds the default event if there is none, and applies the options. Before configure(). */
struct error *record_attrs_apply_options(struct recorder *recorder);
/* Chooses the tracking event, and what all events must agree on. After configure(). */
struct error *record_attrs_complete(struct recorder *recorder);
/* The size of ring that suits the events. */
size_t record_attrs_ring_pages(const struct event_specs *specs);
