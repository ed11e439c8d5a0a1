/* The header features that describe this machine. */
#pragma once

#include "util/base/arena.h"
#include "util/base/error.h"
#include "util/data/event.h"
#include "util/data/features.h"

/*
 * Fills everything but the command line and the build ids: the topology, the PMUs, and the clock
 * and tracepoint formats that `events` use. What the machine does not tell stays zero. Release
 * the features as any others.
 */
struct error *host_features_collect(const event_vec *events, struct features *features);
