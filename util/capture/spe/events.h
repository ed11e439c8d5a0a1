/* What the SPE driver asks of an event, and what readers need to know of its PMUs. */
#pragma once

#include "arch/arm64/spe/info.h"
#include "util/capture/record_options.h"

bool spec_is_spe(const struct event_spec *spec);

/*
 * Fits the SPE events among `specs` to the driver and to this user's rights, with a notice for
 * whatever that gives up. A thread's ring serves one PMU, so with `per_thread` it drops the others.
 */
struct error *spe_events_configure(struct event_specs *specs, const struct record_options *options,
				   bool per_thread);

/* The metadata of a recording of `specs`, on a machine with these CPUs. */
void spe_events_describe(const struct event_specs *specs, const u32_vec *online,
			 struct spe_info *ret);
