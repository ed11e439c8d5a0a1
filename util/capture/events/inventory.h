/* Every event that this machine can open, for `list`. */
#pragma once

#include "util/base/arena.h"
#include "util/base/error.h"
#include "util/base/vec.h"

enum event_kind {
	KIND_HARDWARE,
	KIND_SOFTWARE,
	KIND_TOOL,
	KIND_CACHE,
	KIND_PMU,
	KIND_RAW, /* a PMU's terms: a pattern, and not a name */
	KIND_BREAKPOINT,
	KIND_TRACEPOINT,
	EVENT_KINDS,
};

struct listed_event {
	enum event_kind kind;
	const char *name;
	const char *alias, *pmu, *encoding; /* each may be null */
};

/* All zeros is an empty one. */
struct inventory {
	VEC(struct listed_event) events;
	struct error *no_tracepoints; /* why they could not be listed, or null */
	struct arena arena;
};

#define AUTO_INVENTORY AUTO(inventory_release)

/* Appends the events whose kind has its bit in `kinds`, and whose name or alias has the wildcard.
 */
void inventory_add(struct inventory *inventory, unsigned int kinds, const char *wildcard);
void inventory_release(struct inventory *inventory);
